"""One call or one command does what a schedule does, and waits."""

from tests.support.deployments import Embedded
from tests.support.imagery import TILE, pair, true_answer


def test_a_run_takes_new_scenes_and_labels_and_is_skipped_when_there_are_none(tmp_path, tilewise):
    for date in ("before", "after"):
        (tmp_path / "inbox" / date).mkdir(parents=True)
    with Embedded(tmp_path, import_folders=tmp_path / "inbox", watch_seconds=3600) as server:
        project = server.admin.new_project(tile_size=TILE, batch=20)
        project.post("/folders", {"path": str(tmp_path / "inbox"), "watch": True})
        project.settled()
        made = pair(tmp_path, "town")
        made.before.rename(tmp_path / "inbox/before/town.tif")
        made.after.rename(tmp_path / "inbox/after/town.tif")

        first = project.post("/runs", wait=200)
        assert (first["outcome"], first["status"]["round"]["ranked"]) == ("done", True)
        for tile in project.every("/tiles")[:8]:
            project.label(tile, true_answer(tile))
        login = {"TILEWISE_URL": server.url, "TILEWISE_TOKEN": project.token}
        second, third = (tilewise("run", project.id, **login) for _ in range(2))

        assert all(words in second for words in ("Model 1 is live", "rank (round 1)", "Run done."))
        assert all(words in third for words in ("Skipped: no label has changed", "Run skipped."))
        server.lose_network(project)
        assert "no network called" in tilewise("run", project.id, status=1, **login)
