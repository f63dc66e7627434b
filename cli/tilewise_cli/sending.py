"""Sending a plan's files, but none that the server has already."""

import hashlib
import threading
from collections import Counter, defaultdict, deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tilewise.client import ProjectClient
from tilewise.errors import ForbiddenError, NotSignedInError, TilewiseError, UnavailableError
from tilewise.imagery.identity import content_hash
from tilewise.imagery.schemas import SceneChange, SceneOut, dates_of
from tilewise.intake.local import sendable
from tilewise.intake.planning import Intake
from tilewise.intake.schemas import Collected, PlannedScene, PlanOut
from tilewise_cli.progress import tracked

SCENES_AT_ONCE = 4


def send(client: ProjectClient, intake: Intake, plan: PlanOut) -> Collected:
    found = Collected(plan=plan, added=[], known=0, failures=plan.failures)
    scenes = [scene for scene in plan.scenes if scene.refusal is None]
    uses = Counter(path for scene in scenes for path in scene.files)
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(SCENES_AT_ONCE) as threads:
        sender = _Sender(client, intake, Path(scratch))
        # Files go in parallel but scenes are made in order, so that the same folder gives the same rounds.
        sending: deque[Future[SceneOut | None]] = deque(threads.submit(sender.prepare, s) for s in scenes)
        try:
            for scene in tracked(scenes, "Sending", len(scenes)):
                uses.subtract(scene.files)
                try:
                    there = sending.popleft().result()
                    stored = sender.add(scene, there, keep=[path for path in scene.files if uses[path]])
                except (UnavailableError, NotSignedInError, ForbiddenError):
                    raise
                except (TilewiseError, OSError) as error:
                    found.failures.append(
                        str(error) if scene.name in str(error) else f"{scene.name}: {error}"
                    )
                    continue
                if stored.state == "ingesting" and stored.job_id not in found.added:
                    found.added.append(stored.job_id)
                else:
                    found.known += 1
        finally:
            threads.shutdown(cancel_futures=True)
    return found


class _Sender:
    def __init__(self, client: ProjectClient, intake: Intake, scratch: Path) -> None:
        self._client, self._intake, self._scratch = client, intake, scratch
        self._scenes = {scene.content_hash: scene for scene in client.scenes.all() if scene.state != "failed"}
        self._unused = defaultdict(list)
        for upload in client.scenes.unused_uploads():
            self._unused[upload.name, upload.sha256].append(upload.id)
        self._paths = list(intake.files)
        self._numbers = {path: number for number, path in enumerate(self._paths, start=1)}
        self._turns = {path: threading.Lock() for path in intake.files}
        self._read: dict[str, tuple[Path, str]] = {}
        self._uploads: dict[str, int] = {}

    def prepare(self, scene: PlannedScene) -> SceneOut | None:
        """The server's scene of this content; or else None, once it has all the files."""
        dates = dates_of(self._intake.request(scene, self._numbers.__getitem__).uploads)
        if there := self._scenes.get(content_hash(dates, lambda n: self._content(self._paths[n - 1])[1])):
            return there
        for path in scene.files:
            file, sha256 = self._content(path)
            name = self._intake.files[path].file_name[-200:]
            with self._turns[path]:
                if path not in self._uploads:
                    sent = self._unused[name, sha256]
                    self._uploads[path] = sent.pop() if sent else self._client.upload(file, name=name)
        return None

    def add(self, scene: PlannedScene, there: SceneOut | None, *, keep: list[str]) -> SceneOut:
        options = self._intake.options
        if there is None:
            request = self._intake.request(scene, self._uploads.__getitem__)
            request.keep = [self._uploads[path] for path in keep]
            return self._client.scenes.add(request)
        role, site = options.role if options.role == "evaluation" else None, scene.site or options.site
        return (
            self._client.scenes.change(there.id, SceneChange(role=role, site=site)) if role or site else there
        )

    def _content(self, path: str) -> tuple[Path, str]:
        """The file to send, and its hash."""
        with self._turns[path]:
            if path not in self._read:
                file = sendable(self._intake.files[path], self._scratch / f"{self._numbers[path]}.tif")
                with file.open("rb") as content:
                    self._read[path] = file, hashlib.file_digest(content, "sha256").hexdigest()
            return self._read[path]
