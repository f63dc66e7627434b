"""Scripted analysts, and an admin who keeps the budget just ahead of them."""

import random
import threading
import time
from contextlib import contextmanager

import httpx

from tests.support.api import label_for
from tests.support.imagery import true_answer

ANALYSTS = 16
BATCH = 48
RAISE = 80
"""Not a whole number of rounds, so that the budget runs out in the middle of one."""
SCENE_SIZE = 512


class Crew:
    def __init__(self, project, *, seed):
        self._project, self._seed = project, seed
        self._analysts = [project.member() for _ in range(ANALYSTS)]
        self._stop, self._lock = threading.Event(), threading.Lock()
        self.budget = project.get("/status")["budget"]["total"]
        self.acknowledged, self.leased, self.violations = {}, set(), []
        self.last_acknowledged_at = 0
        self.resent = 0

    @contextmanager
    def working(self):
        threads = [threading.Thread(target=self._guarded, args=[self._keep_budget_ahead], daemon=True)]
        threads += [
            threading.Thread(target=self._guarded, args=[self._label, number], daemon=True)
            for number in range(ANALYSTS)
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stop.set()
        for thread in threads:
            thread.join()

    def _guarded(self, work, *arguments):
        try:
            work(*arguments)
        except Exception as error:
            self.violations.append(f"A script stopped: {error!r}")

    def _label(self, number):
        analyst, chance = self._analysts[number], random.Random(f"{self._seed} {number}")
        while not self._stop.wait(chance.uniform(0.2, 1.5)):
            for lease in self._insist(analyst, "POST", "/leases", {"count": 1})["leases"]:
                tile = lease["tile"]
                with self._lock:
                    self.leased.add(tile["id"])
                    if len(self.leased) > self.budget:
                        self.violations.append(
                            f"{len(self.leased)} tiles went out on a budget of {self.budget}."
                        )
                time.sleep(chance.uniform(0, 0.3))
                label = label_for(tile, true_answer(tile, SCENE_SIZE))
                for _ in range(chance.choice([1, 1, 1, 2])):  # as if the first answer had been lost
                    stored = self._insist(analyst, "POST", "/labels", label)["label"]
                    self.acknowledged[label["id"]] = stored
                self.last_acknowledged_at = time.monotonic()

    def _keep_budget_ahead(self):
        while not self._stop.wait(0.5):
            if self._insist(self._project, "GET", "/status")["budget"]["remaining"] == 0:
                self.budget += RAISE
                self._insist(self._project, "PUT", "/budget", {"total": self.budget, "batch": BATCH})

    def _insist(self, caller, method, path, body=None):
        """As the pages do: until the server answers, with the same body."""
        for _ in range(600):
            try:
                answer = caller.raw(method, path, body)
            except httpx.TransportError:
                pass
            else:
                if answer.is_success:
                    return answer.json()
                if answer.status_code not in (503, 507):
                    self.violations.append(f"{method} {path} answered {answer.status_code}: {answer.text}")
            self.resent += path == "/labels"
            time.sleep(0.5)
        raise TimeoutError(f"{method} {path} was never answered.")
