"""A worker goes on hearing the broker after it has restarted."""

import subprocess
import sys
import time

from tests.support.servers import Redis
from tests.support.waiting import eventually
from tilewise.jobs.broker import Broker
from tilewise.settings import Settings

WORKER = """
import pathlib, sys, time
from tilewise.jobs.broker import Broker
from tilewise.settings import Settings

def slow(name):
    pathlib.Path(name).touch()
    time.sleep(1)

celery = Broker(Settings(data=".", broker_url=sys.argv[1])).celery
celery.task(slow, name="slow")
alone = dict.fromkeys(["without_gossip", "without_mingle", "without_heartbeat"], True)
celery.Worker(pool_cls="solo", concurrency=1, queues=["model"], quiet=True, **alone).start()
"""


def test_redis_may_restart_in_the_middle_of_a_task(tmp_path):
    redis = Redis(tmp_path)
    redis.start()
    broker = Broker(Settings(data=tmp_path, broker_url=redis.url))
    with subprocess.Popen([sys.executable, "-c", WORKER, redis.url], cwd=tmp_path) as worker:
        try:
            for turn in "abc":
                broker.tell("model", "slow", turn, seconds=600)
                eventually((tmp_path / turn).exists, seconds=60)
                redis.stop()
                time.sleep(2)
                redis.start()
        finally:
            worker.kill()
            redis.stop()
