"""The labels as they stand, with their pictures. A tile that has only partial labels shows the latest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqlalchemy import Integer, Select, and_, case, cast, exists, func, or_, select, text
from sqlalchemy.orm import Session, aliased, defer

from tilewise.accounts.tables import User
from tilewise.browsing.schemas import GalleryFilter, GalleryItem
from tilewise.browsing.tile_lists import is_in_scene
from tilewise.imagery import pictures
from tilewise.imagery.schemas import TileOut
from tilewise.imagery.tables import Scene, Tile
from tilewise.labelling import objects
from tilewise.labelling.schemas import ObjectOut
from tilewise.labelling.tables import Label, SceneObject
from tilewise.projects.tables import Project

FEW = 1000

_IN_TILE = objects.reaches_into(Tile.scene_id, Tile.x, Tile.y, Tile.x + Tile.width, Tile.y + Tile.height)


def matching(db: Session, project: Project, wanted: GalleryFilter) -> Select[Label]:
    """Labels are searched from the newest, unless the filter names few enough tiles to start from."""
    if db.get_bind().dialect.name == "postgresql":
        db.execute(text("SET LOCAL jit = off"))  # compiling this search takes longer than running it
    later = aliased(Label)
    latest = select(func.max(later.id)).where(later.tile_id == Tile.id).scalar_subquery()
    of_tile = [Tile.role == wanted.role] if wanted.role else []
    if wanted.class_name:
        of_tile.append(exists().where(SceneObject.class_name == wanted.class_name, _IN_TILE))
    of_tile.append(or_(Label.revision == Tile.revision, and_(Tile.revision == 0, Label.id == latest)))
    # Not a join, which Postgres expects so few rows of that it finds them all before it takes a page.
    fits = select(case((and_(*of_tile), True))).where(Tile.id == Label.tile_id).correlate(Label)
    tiles = _few_tiles(db, project, wanted)
    within = Label.project_id == project.id if tiles is None else Label.tile_id.in_(tiles)
    of_label = wanted.model_dump(include={"answer", "source", "user_id", "round_id"}, exclude_none=True)
    return select(Label).filter_by(**of_label).where(within, fits.scalar_subquery())


def _few_tiles(db: Session, project: Project, wanted: GalleryFilter) -> Select[int] | None:
    def are_few(rows: Select[int]) -> bool:
        return db.scalar(rows.offset(FEW).limit(1)) is None

    if wanted.scene_id:
        return select(Tile.id).where(is_in_scene(project.id, wanted.scene_id))
    if wanted.class_name:
        scenes = select(Scene.id).filter_by(project_id=project.id)
        of_class = (SceneObject.scene_id.in_(scenes), SceneObject.class_name == wanted.class_name)
        if are_few(select(SceneObject.scene_id).where(*of_class)):
            near = Tile.y > cast(SceneObject.top, Integer) - project.tile_size - 1
            return select(Tile.id).join(SceneObject, _IN_TILE).where(*of_class, near)
    of_role = select(Tile.id).filter_by(project_id=project.id, role=wanted.role)
    return of_role if wanted.role and are_few(of_role.order_by(Tile.state, Tile.id)) else None


def describe(db: Session, labels: Sequence[Label]) -> Iterator[GalleryItem]:
    shown = select(Tile, Scene).join(Scene).where(Tile.id.in_([label.tile_id for label in labels]))
    places = {tile.id: (tile, scene) for tile, scene in db.execute(shown.options(defer(Scene.description)))}
    authors = select(User.id, User.name).where(User.id.in_({label.user_id for label in labels}))
    names = dict(db.execute(authors).all())
    outlined = [label.tile_id for label in labels if label.answer in ("outlined", "partial")]
    in_tiles = select(Tile.id, SceneObject).join(SceneObject, _IN_TILE).where(Tile.id.in_(outlined))
    drawn = defaultdict(list)
    for tile_id, one in db.execute(in_tiles.order_by(SceneObject.id)):
        drawn[tile_id].append(ObjectOut.model_validate(one))
    for label in labels:
        tile, scene = places[label.tile_id]
        yield GalleryItem(
            id=label.id,
            tile=TileOut.model_validate(tile),
            scene_name=scene.name,
            round_id=label.round_id,
            user_id=label.user_id,
            user_name=names[label.user_id] if label.user_id else None,
            source=label.source,
            answer=label.answer,
            skip_reason=label.skip_reason,
            created_at=label.created_at,
            images=pictures.crop_addresses(scene, pictures.Window(tile.x, tile.y, tile.width, tile.height)),
            objects=drawn[tile.id],
        )
