"""The labels that would bring a scene in line with its files. The same files again change nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from shapely import MultiPolygon
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.exchange.certificates import Certified, Ledger, Stored
from tilewise.exchange.frames import Target
from tilewise.exchange.replacing import homes_of, object_changes
from tilewise.exchange.schemas import ImportIn
from tilewise.exchange.truth import Truth
from tilewise.imagery.tables import Tile
from tilewise.imagery.tiles import TileArrays
from tilewise.labelling.batches import Change
from tilewise.labelling.labels import IS_CURRENT
from tilewise.labelling.precedence import outranks
from tilewise.labelling.tables import Label
from tilewise.labelling.terms import Answer
from tilewise.projects.tables import Project


@dataclass(frozen=True)
class Planned:
    tile_id: int
    answer: Answer
    classes: list[str]
    changes: list[Change]
    takes_back: bool = False
    """It returns its tile to unlabelled."""


@dataclass(frozen=True)
class Plan:
    labels: list[Planned]
    """Those with changes first, so that no tile is complete before its neighbours' objects are in."""
    certificates: dict[str, Stored]
    """Those that change."""
    counts: Counter[str]
    withheld: Counter[str]
    """Objects that go with no label, by cause."""


def plan(
    db: Session,
    *,
    project: Project,
    scene_id: int,
    tiles: TileArrays,
    target: Target,
    truth: Truth,
    request: ImportIn,
    files: str,
) -> Plan:
    """`files` is their fingerprint."""
    standing = select(Label.tile_id, Label.source, Label.answer, Label.classes).join(Tile, IS_CURRENT)
    by_id = {one.tile_id: one for one in db.execute(standing.where(Tile.scene_id == scene_id, Tile.answered))}
    current = [by_id.get(tile_id) for tile_id in tiles.ids.tolist()]
    wanted = tiles.roles == request.only if request.only else tiles.roles != "archived"
    kept = wanted & np.array([one is not None and outranks(one.source, "import") for one in current])
    covered = truth.asked(target, project.classes, complete=request.complete is not None) & wanted[:, None]
    asked = covered.copy()
    if request.complete is False:
        asked &= truth.asked(target, project.classes, complete=False)

    changes: dict[int, list[Change]] = defaultdict(list)
    withheld = +Counter({"on the same object from another file": truth.repeated})
    if project.kind == "change":
        changed = truth.changed(target) & wanted
        asked |= changed[:, None]
        spoken = asked.any(axis=1)
        answers: list[Answer] = ["changed" if one else "unchanged" for one in changed]
        pairs = zip(current, answers, strict=True)
        contradicted = np.array([[one is not None and one.answer != answer] for one, answer in pairs])
    else:
        marks = [mark._replace(is_box=True) for mark in truth.marks] if request.as_boxes else truth.marks
        by_class = dict(zip(project.classes, asked.T, strict=True))
        listed = list(object_changes(db, scene_id, marks, target, by_class))
        homes = homes_of([outline for _, outline in listed], target, wanted)
        for (change, _), row in zip(listed, homes.tolist(), strict=True):
            if row >= 0 and not kept[row]:
                changes[row].append(change)
            elif change.outline is not None:
                withheld[
                    "in tiles that analysts labelled" if row >= 0 else "in no tile that is imported"
                ] += 1
        spoken = asked.any(axis=1) | np.isin(np.arange(len(kept)), homes)
        answers, contradicted = ["outlined"] * len(kept), _emptied(listed, target, project.classes)
        # A box teaches nothing, so a pool tile that has one still needs its label.
        boxed = target.areas_under([mark.outline for mark in marks if mark.is_box]) > 0
        asked[boxed & (tiles.roles != "evaluation")] = False

    ledger = Ledger(db, scene_id=scene_id, files=files, tile_ids=tiles.ids, classes=project.classes)
    lapsed, certificates = ledger.revise(spoken=covered, certified=asked, contradicted=contradicted)
    names = np.array(project.classes, object)
    rows = np.flatnonzero((spoken | lapsed.any(axis=1)) & ~kept).tolist()
    labels = []
    for row in sorted(rows, key=lambda row: row not in changes):
        before, own, tile_id = current[row], changes.get(row, []), int(tiles.ids[row])
        earlier = before.classes if before and before.source == "import" else []
        lasting = [name for name in earlier if name not in names[lapsed[row]]]
        classes = list(dict.fromkeys([*lasting, *names[asked[row]]]))
        if classes and (asked[row].any() or lasting != earlier):
            if own or classes != earlier or (before and before.answer != answers[row]):
                labels.append(Planned(tile_id, answers[row], classes, own))
        elif own or lasting != earlier:
            labels.append(Planned(tile_id, "partial", [], own, takes_back=lasting != earlier))
    return Plan(labels, certificates, _counts(labels, by_id, kept=int((kept & spoken).sum())), withheld)


def _emptied(listed: Sequence[tuple[Change, MultiPolygon]], target: Target, classes: list[str]) -> Certified:
    """Where objects are removed."""
    removed = [(change.class_name, outline) for change, outline in listed if change.outline is None]
    return np.column_stack(
        [target.areas_under([outline for own, outline in removed if own == name]) > 0 for name in classes]
    )


def _counts(labels: list[Planned], current: dict[int, Any], *, kept: int) -> Counter[str]:
    added = [change for label in labels for change in label.changes if change.outline is not None]
    return Counter(
        labels=sum(label.answer != "partial" for label in labels),
        objects=len(added),
        boxes=sum(change.is_box for change in added),
        removed=sum(len(label.changes) for label in labels) - len(added),
        unfinished=sum(label.answer == "partial" and label.tile_id not in current for label in labels),
        taken_back=sum(label.takes_back for label in labels),
        kept=kept,
    )
