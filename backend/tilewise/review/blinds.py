"""What is kept from someone who has been asked for a second opinion, until one is given.

It outlasts their lease, since they give that back on the way to the scene's map and are then asked again.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError
from tilewise.imagery.tables import Tile
from tilewise.labelling.tables import SceneObject
from tilewise.projects.tables import Project
from tilewise.review.opinions import STILL_ASKED
from tilewise.review.tables import SecondOpinion


def hidden_tiles(
    db: Session, *, project: Project, user_id: int | None, among: ColumnElement[bool]
) -> list[Tile]:
    if user_id is None or project.second_opinion_share == 0:
        return []
    asked = db.execute(select(Tile.id, SecondOpinion.handed_to).join(SecondOpinion).where(among, STILL_ASKED))
    return [db.get_one(Tile, tile_id) for tile_id, handed_to in asked.all() if user_id in handed_to]


def refuse_if_hidden(db: Session, *, project: Project, user_id: int | None, tile: Tile) -> None:
    if hidden_tiles(db, project=project, user_id=user_id, among=Tile.id == tile.id):
        raise ConflictError(
            f"You were asked for a second opinion on tile {tile.id}, so its label is hidden. "
            "Answer it when it comes in your queue."
        )


def visible(
    drawn: Sequence[SceneObject], hidden: Sequence[Tile], *, on: Tile | None = None
) -> list[SceneObject]:
    """One that reaches into the tile `on` screen stays, or it would be drawn twice."""
    return [
        one for one in drawn if (on and _reaches(one, on)) or not any(_reaches(one, tile) for tile in hidden)
    ]


def _reaches(one: SceneObject, tile: Tile) -> bool:
    across = one.right > tile.x and one.left < tile.x + tile.width
    return across and one.bottom > tile.y and one.top < tile.y + tile.height
