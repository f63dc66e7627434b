from shapely import MultiPolygon
from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from tilewise.areas.terms import AreaKind
from tilewise.database import StoredOutline
from tilewise.projects.tables import ProjectRow


class Area(ProjectRow):
    __tablename__ = "areas"
    __table_args__ = (UniqueConstraint("project_id", "name"),)

    name: Mapped[str]
    kind: Mapped[AreaKind]
    # Only for an area on a scene with no georeferencing, which is kept in that scene's pixels.
    scene_id: Mapped[int | None] = mapped_column(ForeignKey("scenes.id"))
    # Otherwise in longitude and latitude.
    outline: Mapped[MultiPolygon] = mapped_column(StoredOutline)
