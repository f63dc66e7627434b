"""Celery, which wakes workers and carries prompts. No message matters enough that losing it does harm."""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery import Celery
from kombu.exceptions import OperationalError

from tilewise.errors import UnavailableError
from tilewise.files import PARTIAL
from tilewise.jobs.terms import Queue
from tilewise.settings import Settings

WAKE_TASK = "tilewise.wake"
MESSAGE_SECONDS = 60
ANSWER_POLL_SECONDS = 0.01

log = logging.getLogger(__name__)


class Broker:
    def __init__(self, settings: Settings) -> None:
        self.celery = Celery("tilewise", set_as_current=False)
        self.celery.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            result_expires=MESSAGE_SECONDS,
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
        self.tell(queue, WAKE_TASK, queue, seconds=MESSAGE_SECONDS)

    def tell(self, queue: Queue, task: str, *arguments: Any, seconds: int) -> None:
        """Returns at once: no request waits for the broker, or fails with it."""
        self._sender.submit(self._send, queue, task, arguments, seconds)

    def ask(self, task: str, *arguments: Any, seconds: int) -> Any:
        """The interactive worker's answer, or None if none comes in time."""
        try:
            result = self.celery.send_task(task, arguments, queue="interactive", expires=seconds)
            answer = result.get(timeout=seconds, interval=ANSWER_POLL_SECONDS, disable_sync_subtasks=False)
            result.forget()
        except Exception as error:
            log.warning("No interactive worker answered: %r", error)
            return None
        return answer

    def check(self) -> None:
        try:
            with self.celery.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except OperationalError as error:
            raise UnavailableError(f"The broker does not answer: {error}") from error

    def _send(self, queue: Queue, task: str, arguments: tuple[Any, ...], seconds: int) -> None:
        try:
            self.celery.send_task(task, arguments, queue=queue, expires=seconds, ignore_result=True)
        except Exception as error:
            log.warning("The broker took no message (%s). The scheduler wakes workers again.", error)


def _transport(settings: Settings) -> dict[str, Any]:
    if settings.broker_url:
        timeouts = {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0}
        return {
            "broker_url": settings.broker_url,
            # An acknowledgement that fails after Redis has restarted leaves a worker deaf for good.
            "broker_transport_options": {**timeouts, "ack_emulation": False},
            "result_backend": settings.broker_url,
            "result_backend_transport_options": {"retry_policy": {"max_retries": 0}},
            "redis_socket_connect_timeout": timeouts["socket_connect_timeout"],
        }
    # The file store clears out the answers that nobody stayed for.
    folder, answers = settings.data / "broker", settings.data / "files" / PARTIAL / "answers"
    for needed in (folder, answers):
        needed.mkdir(parents=True, exist_ok=True)
    folders = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(folder))
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "tilewise.jobs.folder_transport:Transport",
        "broker_transport_options": {**folders, "polling_interval": 0.05},
        "result_backend": "file:///" + answers.as_posix().lstrip("/"),
    }
