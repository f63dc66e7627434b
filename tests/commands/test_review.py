"""Review and the audit log, from the command line."""

import re
from functools import partial

from tests.support.imagery import TILE, add_pair


def test_shares_are_set_and_agreement_throughput_and_the_log_are_shown(tilewise, embedded, tmp_path):
    as_admin = partial(tilewise, TILEWISE_URL=embedded.url, TILEWISE_TOKEN=embedded.admin.token)
    project = embedded.admin.new_project(tile_size=TILE, total=0)
    add_pair(project, tmp_path)
    project.settled()
    name, first, second = project.get()["name"], *map(project.member, embedded.people[:2])

    assert re.search(
        r"review_share +0.5", as_admin("review", "status", name, "--share", "0.5", "--second-opinions", "1")
    )
    for tile, answer in zip(project.every("/tiles"), ["changed", "unchanged"], strict=False):
        first.label(tile, answer, seconds=18)
        second.label(second.leased_tiles()[0], answer)

    assert re.search(r"\(everyone\) +2 +2 +1.000", as_admin("review", "agreement", name))
    work = as_admin("review", "throughput", name, "--since", "2020-01-31")
    assert re.search(rf"{first.name} +2 .* 18.000 +200.000", work)
    assert "review_share: 0.0 -> 0.5" in as_admin("audit", name, "--action", "change_project")
