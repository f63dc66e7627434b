"""The labels as they stand, with their pictures. A tile that has only partial labels shows the latest."""

from sqlalchemy import Select, and_, exists, func, or_, select
from sqlalchemy.orm import Session, aliased

from tilewise.accounts.tables import User
from tilewise.browsing.schemas import GalleryFilter, GalleryItem
from tilewise.imagery import pictures
from tilewise.imagery.schemas import TileOut
from tilewise.imagery.tables import Scene, Tile
from tilewise.labelling import objects
from tilewise.labelling.labels import IS_CURRENT
from tilewise.labelling.schemas import ObjectOut
from tilewise.labelling.tables import Label, SceneObject


def matching(project_id: int, wanted: GalleryFilter) -> Select[Label]:
    of_label = wanted.model_dump(include={"answer", "source", "user_id", "round_id"}, exclude_none=True)
    of_tile = wanted.model_dump(include={"scene_id", "role"}, exclude_none=True)
    rows = select(Label).filter_by(project_id=project_id, **of_label).join(Tile)
    later = aliased(Label)
    latest = select(func.max(later.id)).where(later.tile_id == Tile.id).scalar_subquery()
    rows = rows.where(or_(IS_CURRENT, and_(Tile.revision == 0, Label.id == latest)))
    rows = rows.where(*(getattr(Tile, name) == value for name, value in of_tile.items()))
    if wanted.class_name:
        in_tile = objects.reaches_into(
            Tile.scene_id, Tile.x, Tile.y, Tile.x + Tile.width, Tile.y + Tile.height
        )
        rows = rows.where(exists().where(in_tile, SceneObject.class_name == wanted.class_name))
    return rows


def describe(db: Session, label: Label) -> GalleryItem:
    tile = db.get_one(Tile, label.tile_id)
    scene = db.get_one(Scene, tile.scene_id)
    drawn = objects.around(db, tile=tile, margin=0) if label.answer in ("outlined", "partial") else []
    return GalleryItem(
        id=label.id,
        tile=TileOut.model_validate(tile),
        scene_name=scene.name,
        round_id=label.round_id,
        user_id=label.user_id,
        user_name=db.get_one(User, label.user_id).name if label.user_id else None,
        source=label.source,
        answer=label.answer,
        skip_reason=label.skip_reason,
        created_at=label.created_at,
        images=pictures.crop_addresses(scene, pictures.Window(tile.x, tile.y, tile.width, tile.height)),
        objects=[ObjectOut.model_validate(one) for one in drawn],
    )
