"""Celery, used only to wake workers. A message names a queue, so a lost or doubled one does no harm."""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery import Celery
from kombu.exceptions import OperationalError

from tilewise.errors import UnavailableError
from tilewise.jobs.tables import Queue
from tilewise.settings import Settings

WAKE_TASK = "tilewise.wake"
MESSAGE_SECONDS = 60

log = logging.getLogger(__name__)


class Broker:
    def __init__(self, settings: Settings) -> None:
        self.celery = Celery("tilewise", set_as_current=False)
        self.celery.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            task_publish_retry=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_redirect_stdouts=False,
            **_transport(settings),
        )
        self._sender = ThreadPoolExecutor(max_workers=1, thread_name_prefix="wake")

    def wake(self, queue: Queue) -> None:
        """Returns at once: no request waits for the broker, or fails with it."""
        self._sender.submit(self._send, queue)

    def check(self) -> None:
        try:
            with self.celery.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except OperationalError as error:
            raise UnavailableError(f"The broker does not answer: {error}") from error

    def _send(self, queue: Queue) -> None:
        try:
            self.celery.send_task(WAKE_TASK, args=[queue], queue=queue, expires=MESSAGE_SECONDS)
        except Exception as error:
            log.warning("The broker took no message (%s). The scheduler will send it again.", error)


def _transport(settings: Settings) -> dict[str, Any]:
    if settings.broker_url:
        timeouts = {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0}
        return {"broker_url": settings.broker_url, "broker_transport_options": timeouts}
    folder = settings.data / "broker"
    folder.mkdir(exist_ok=True)
    folders = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(folder))
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "tilewise.jobs.folder_transport:Transport",
        "broker_transport_options": {**folders, "polling_interval": 0.05},
    }
