"""What is known of a raster or an ingested scene besides its pixels. Stored and sent as JSON."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field, computed_field

Colour = tuple[int, int, int]
Tones = tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...]]
"""For each of red, green and blue, what each of the 256 levels becomes."""

LEAST_SHIFT = 0.5
"""In pixels. Dates that are closer than this are aligned."""
PLAIN_TO_SEE = 6.0
"""In pixels. Leaning roofs and relief alone put well-aligned dates a few apart."""
_TOLERATED_SHARE = 0.15


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class ControlPoint(_Frozen):
    column: float
    row: float
    x: float
    y: float
    z: float


class Georeferencing(_Frozen):
    """As the file states it. A transform outranks control points, which outrank RPCs."""

    crs: str | None = None
    """WKT, for the transform or the control points."""
    transform: tuple[float, float, float, float, float, float] | None = None
    """x = a·column + b·row + c and y = d·column + e·row + f."""
    gcps: tuple[ControlPoint, ...] = ()
    rpcs: dict[str, str] | None = None
    """GDAL's RPC metadata."""


class Stretch(_Frozen):
    """shown = 255 · ((value − low) / (high − low)) ^ gamma, for each of red, green and blue."""

    low: tuple[float, float, float]
    high: tuple[float, float, float]
    gamma: float


class DateDescription(_Frozen):
    """How one stored raster becomes 8-bit RGB. With no stretch and no palette, it already is."""

    bands: int
    rgb_bands: tuple[int, int, int]
    """Numbered from 1; one band three times for grey or a palette."""
    stretch: Stretch | None = None
    palette: tuple[Colour, ...] | None = None
    grey: bool = False
    """Whether its colours are averaged, since the other date has none."""
    tones: Tones | None = None
    """Applied last, to match the other date."""
    masked: bool = False
    """Whether any pixel holds no data."""
    acquired: datetime | None = None


class Original(_Frozen):
    """The grid of the user's own raster, or a pair's after raster, where the scene's is another."""

    width: int
    height: int
    to_scene: tuple[float, float, float, float, float, float] | None
    """From its pixels to the scene's, as a transform. None if none fits."""


class Registration(_Frozen):
    """How far apart a pair's dates lay on their common grid."""

    corrected: bool = Field(description="Whether the before date was moved onto the after date.")
    median: float = Field(description="The shift in pixels, over the cells where it could be measured.")
    largest: float
    cells: tuple[str, ...] = Field(
        description="Rows of cells over the scene: = left in place, + moved, ! still apart, "
        "? not measurable, space no data."
    )

    def _share(self, mark: str) -> float:
        marks = "".join(self.cells).replace(" ", "") or "?"
        return marks.count(mark) / len(marks)

    @computed_field(description="Whether someone should look at how the dates line up.")  # type: ignore[prop-decorator]
    @property
    def flagged(self) -> bool:
        return self._share("!") > _TOLERATED_SHARE or self._share("?") > 1 - _TOLERATED_SHARE

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        unsure, apart = self._share("?"), self._share("!")
        if unsure == 1:
            return "The shift between the dates could not be measured anywhere. Check that they line up."
        shift = f"{self.median:.1f} px, up to {self.largest:.1f}"
        if self.corrected:
            found = f"A shift of {shift}, was corrected."
        else:
            found = "The dates line up." if self.median < LEAST_SHIFT else f"A shift of {shift}, was left."
        found += f" {apart:.0%} of the scene is still {PLAIN_TO_SEE:g} px or more apart." * (apart >= 0.01)
        return found + (f" {unsure:.0%} of the scene could not be checked." if unsure >= 0.01 else "")


class SceneDescription(_Frozen):
    width: int
    height: int
    georeferenced: bool
    """Whether pixels can be put in longitude and latitude."""
    metres_per_pixel: float | None
    acquired: datetime | None
    """From the metadata; for a pair, that of the later raster."""
    georeferencing: Georeferencing
    lonlat: list[list[list[float]]] | None
    """Longitude and latitude on a square lattice from corner to corner, row by row."""
    dates: tuple[DateDescription, ...]
    """One, or before and after."""
    original: Original | None = None
    registration: Registration | None = None


class RasterSummary(BaseModel):
    driver: str
    width: int
    height: int
    bands: int
    dtype: str
    crs: str | None
    """An authority's code, such as EPSG:32631, or else a PROJ string."""
    georeferenced: bool
    lacks_crs: bool
    """Whether it has a transform, as from a world file, that a CRS would place."""
    metres_per_pixel: float | None
    rgb_bands: list[int]
    """The bands shown as red, green and blue, numbered from 1."""
    nodata: float | None
    """The declared value, if it is a finite number."""
    acquired: datetime | None
    footprint: list[list[float]] | None
    """A ring of longitudes and latitudes, in one piece even past ±180°."""
    notes: list[str]
