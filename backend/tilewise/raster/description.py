"""What is known of a raster or an ingested scene besides its pixels. Stored and sent as JSON."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict

Colour = tuple[int, int, int]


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
    masked: bool = False
    """Whether any pixel holds no data."""
    acquired: datetime | None = None


class Original(_Frozen):
    """The grid that a scene had before it was brought to a working resolution."""

    width: int
    height: int
    to_scene: tuple[float, float, float, float, float, float] | None
    """From its pixels to the scene's, as a transform. None if it was warped."""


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


class RasterSummary(BaseModel):
    driver: str
    width: int
    height: int
    bands: int
    dtype: str
    crs: str | None
    """An authority's code, such as EPSG:32631, or else a PROJ string."""
    georeferenced: bool
    metres_per_pixel: float | None
    rgb_bands: tuple[int, int, int]
    """The bands shown as red, green and blue, numbered from 1."""
    nodata: float | None
    """The declared value, if it is a finite number."""
    acquired: datetime | None
    notes: list[str]
