from uuid import uuid4

from tests.support.imagery import TILE, add_pair, raster


class Team:
    """Analysts `a` and `b` and reviewers `r` and `s`, on 64 tiles of change or 4 of objects."""

    def __init__(self, admin, people, folder, kind, *, total=0, batch=100, **shares):
        self.admin = admin.new_project(
            kind, tile_size=TILE if kind == "change" else 64, total=total, batch=batch
        )
        add_pair(self.admin, folder) if kind == "change" else self.admin.add_scene(raster(folder))
        self.admin.call("PATCH", "", shares)
        roles = ["analyst", "analyst", "reviewer", "reviewer"]
        self.a, self.b, self.r, self.s = map(self.admin.member, people, roles)
        self.tiles = self.admin.every("/tiles")

    def view(self, tile):
        return self.admin.get(f"/tiles/{tile['id']}")

    def backlog(self):
        return {name: count for name, count in self.admin.get("/quality")["backlog"].items() if count}

    def outlines(self, tile):
        """The left edge of each object."""
        return sorted(min(x for x, _ in one["outline"][0][0]) for one in self.view(tile)["objects"])


def cases(reviewer, count=1):
    return reviewer.post("/reviews/leases", {"count": count})["leases"]


def verdict_on(lease, verdict, **more):
    tile, rival = lease["tile"], (lease.get("case") or {}).get("rival")
    about = {"id": str(uuid4()), "tile_id": tile["id"], "based_on": tile["revision"]}
    return about | {"verdict": verdict, "rival": rival and rival["id"]} | more


def review(reviewer, lease, verdict, **more):
    return reviewer.post("/reviews", verdict_on(lease, verdict, **more))
