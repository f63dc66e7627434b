"""Registering tiles and labelling them, beside Label Studio 1.23 with four gunicorn workers on one Postgres.

Registering is timed from the upload of a scene's files until its last tile is listed. So it includes the
upload, the wait for a worker, and storing every pixel with overviews. The imagery is flat and grey. The peer
imports as many tasks in one request, and is sent only the addresses of their images. The target is held to
a single raster; most of a pair's time goes on measuring the shift between its dates, however it is tiled.

Eight analysts then label without a pause, over HTTP, with durable commits, and fetch no images. Ours hold
four leases, as the workbench does, from a queue of up to 20,000 that `random` chose; the background scan is
cancelled. A label for objects has one outline of 24 points. Every acknowledged label must be stored once.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.analysts import Shift, work
from benchmarks.figures import LEEWAY, Figure, duration, faster, growth, within
from benchmarks.label_studio import label_studio
from benchmarks.measuring import Usage
from benchmarks.tilewise_at_work import ANALYSTS, OUTLINE, SECONDS, Pool, Tilewise
from tests.support.deployments import Embedded, Team
from tests.support.servers import Postgres, postgres_server
from tilewise.projects.lifecycle import TILE_SIZES

PEER = "Label Studio"
TIMES = 10
SMALL, USUAL, LARGE = 10_000, 100_000, 1_000_000
LONGEST_P95 = 0.1
CHANGE, OBJECTS = Pool("change", USUAL), Pool("objects", USUAL)
SMALL_CHANGE, LARGE_CHANGE = Pool("change", SMALL), Pool("change", LARGE)


def measure(folder: Path) -> Iterator[Figure]:
    for name in ("team", "embedded"):
        (folder / name).mkdir()
    with postgres_server() as postgres:
        imports, shifts = _peer(folder, postgres)
        with Team(folder / "team", postgres) as team:
            yield from _on_postgres(Tilewise(team, folder), imports, shifts)
    with Embedded(folder / "embedded") as embedded:
        yield from _on_sqlite(Tilewise(embedded, folder))


def _peer(folder: Path, postgres: Postgres) -> tuple[dict[Pool, Usage], dict[Pool, Shift]]:
    imports, shifts = {}, {}
    with label_studio(folder, postgres, users=ANALYSTS) as peer:
        for pool in (SMALL_CHANGE, CHANGE, OBJECTS):
            project, imports[pool] = peer.new_project(pool.kind, tasks=pool.tiles)
            outline = (100 * OUTLINE).tolist() if pool.kind == "objects" else None
            analysts = [peer.analyst(number, project, outline=outline) for number in range(ANALYSTS)]
            shifts[pool] = work(analysts, seconds=SECONDS, warm_up=2)
            shifts[pool].check(stored=peer.stored_labels(project))
    return imports, shifts


def _on_postgres(ours: Tilewise, imports: dict[Pool, Usage], peer: dict[Pool, Shift]) -> Iterator[Figure]:
    for pool, times in ((OBJECTS, TIMES), (CHANGE, None)):
        usual, beside = ours.register(pool), imports[pool].seconds
        what = f"register: {pool} of {TILE_SIZES[pool.kind].smallest} px, Postgres"
        yield faster(what, usual.seconds, peer=PEER, peer_seconds=beside, times=times, peak=usual.peak)
        large = ours.register(larger := pool._replace(tiles=LARGE))
        yield growth(f"register: {larger}", usual=usual.seconds, large=large.seconds, peak=large.peak)
    ours.register(SMALL_CHANGE)

    shifts = {}
    for pool in (SMALL_CHANGE, CHANGE, OBJECTS):
        shifts[pool], peak = ours.label(pool)
        ratio = shifts[pool].rate / peer[pool].rate
        target = (f"≥ {TIMES}×", ratio >= TIMES) if pool.tiles == USUAL else ("", None)
        yield Figure(
            f"label: {pool}, Postgres", str(shifts[pool]), f"{PEER}: {peer[pool]}", ratio, peak, *target
        )
    shift, peak = ours.label(LARGE_CHANGE)
    ratio, usually = shift.rate / shifts[CHANGE].rate, f"at 1/10 the size: {shifts[CHANGE]}"
    yield Figure(f"label: {LARGE_CHANGE}", str(shift), usually, ratio, peak, "the same", ratio * LEEWAY >= 1)
    shift, peak = ours.label_while_training(OBJECTS)
    target = f"p95 ≤ {duration(LONGEST_P95)}", shift.p95 <= LONGEST_P95
    yield Figure(f"label while a model trains: {OBJECTS}", str(shift), "", None, peak, *target)

    ordinary = ours.register(CHANGE, tile_size=TILE_SIZES["change"].default)
    yield within(f"register: {CHANGE} of 64 px, the default", ordinary.seconds, peak=ordinary.peak)


def _on_sqlite(ours: Tilewise) -> Iterator[Figure]:
    usual = ours.register(CHANGE)
    yield within(f"register: {CHANGE} of 16 px, SQLite", usual.seconds, peak=usual.peak)
    large = ours.register(LARGE_CHANGE)
    yield growth(
        f"register: {LARGE_CHANGE}, SQLite", usual=usual.seconds, large=large.seconds, peak=large.peak
    )
    ours.register(OBJECTS)
    for pool in (CHANGE, OBJECTS):
        shift, peak = ours.label(pool)
        yield Figure(f"label: {pool}, SQLite", str(shift), peak=peak)
