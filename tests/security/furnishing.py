"""A project that has a real row of every kind. What a request can use up is made anew each time."""

import json
from functools import cached_property
from itertools import count
from uuid import uuid4

from tests.raster.samples import utm
from tests.support.api import drawing
from tests.support.imagery import add_pair, raster, true_answer

TRIANGLE = [[[[4, 0], [4.1, 0], [4, 0.1], [4, 0]]]]
"""Far from every scene."""
ROLES = ("analyst", "reviewer", "admin")

_seeds = count(100)


class Furnished:
    """Each public method gives the id of such a row."""

    def __init__(self, site, kind):
        self.site, self.folder, self._leases = site, site.folder, []
        site.cancel_waiting_jobs()
        self.api = site.admin.new_project(kind, **_SETTINGS[kind])
        self._analyst = site.people[0].project(self._with_members(self.api).id)
        self._scene = self._add_pairs() if kind == "change" else self._add_field()
        self._export = self.api.post("/exports", {"format": "geojson"})["id"]
        site.work(["data"])

    def project(self):
        return self.api.id

    def empty_project(self):
        return self._with_members(self.site.admin.new_project()).id

    def scene(self):
        return self._scene

    def tile(self):
        return self._tile["id"]

    def round(self):
        return self.api.get("/rounds")["items"][0]["id"]

    def model(self):
        return self.api.get("/models")["items"][0]["id"]

    def job(self):
        return self._export

    def waiting_job(self):
        return self.api.post("/exports", {"format": "geojson"})["id"]

    def cancelled_job(self):
        return self.api.post(f"/jobs/{self.waiting_job()}/cancel")["id"]

    def lease(self):
        """Or the last one, if the queue has run dry."""
        self._leases += self.api.lease()
        return self._leases[-1]["id"]

    def area(self):
        return self.api.post("/areas", {"name": uuid4().hex, "kind": "exclusion", "outline": TRIANGLE})["id"]

    def import_folder(self):
        self.api.post("/folders", {"path": uuid4().hex})
        return self.api.get("/folders")["folders"][-1]["id"]

    def raster(self):
        return self.api.upload(raster(self.folder, seed=next(_seeds), size=32, **utm(x=9000)))

    def polygons(self):
        return self._upload(
            f"{uuid4().hex}.geojson", json.dumps({"type": "MultiPolygon", "coordinates": TRIANGLE})
        )

    def model_file(self):
        return self._upload("model.zip", self._model_zip)

    def user(self):
        """A member here whom no test signs in as."""
        return self.api.post("/members", {"name": self._spare.name})["user_id"]

    def spare_token(self):
        """Of someone whom no test signs in as."""
        return self.site.people[5].post("/tokens", {"name": "spare"})["id"]

    @cached_property
    def _spare(self):
        return self.site.admin.new_user()

    @cached_property
    def _tile(self):
        return self.api.every("/tiles", scene_id=self._scene)[0]

    @cached_property
    def _model_zip(self):
        return self.api.raw("GET", f"/models/{self.model()}/file").content

    def _upload(self, name, content):
        return self.api.call("POST", "/uploads", params={"name": name}, content=content)["id"]

    def _with_members(self, project):
        for user, role in zip(self.site.people, ROLES, strict=False):
            project.member(user, role)
        return project

    def _add_pairs(self):
        """And completes a round, so that there is a model."""
        pool = add_pair(self.api, self.folder, size=64)["id"]
        held = add_pair(self.api, self.folder, "held", seed=1, size=32, role="evaluation")["id"]
        self.site.work()
        for tile in self.api.every("/tiles", scene_id=held):
            self.api.label(tile, true_answer(tile, 32))
        for tile in self.api.every("/tiles", scene_id=pool)[3::-1]:
            self._analyst.label(tile, true_answer(tile, 64))
        self.api.post(
            "/reviews", {"id": str(uuid4()), "tile_id": tile["id"], "based_on": 1, "verdict": "accepted"}
        )
        self.site.work()
        self.lease()
        return pool

    def _add_field(self):
        scene = self.api.add_scene(raster(self.folder, "field.tif", size=1024, **utm()))["id"]
        self.site.work(["data"])
        tile = self.api.every("/tiles", scene_id=scene)[0]
        self._analyst.label(tile, "outlined", edits=[drawing(5, 5, 20, 20)])
        (unfinished := self.folder / "field.txt").write_text(
            "".join(f"0 .{n} .{n} .02 .02\n" for n in range(1, 10))
        )
        self.api.import_labels(unfinished, complete=False)
        return scene


_SETTINGS = {"change": {"tile_size": 16}, "objects": {"tile_size": 128, "total": 0}}
