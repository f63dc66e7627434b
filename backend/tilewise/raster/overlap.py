"""Which ground two scenes share."""

import numpy as np
import shapely
from numpy.typing import NDArray

from tilewise.raster.description import SceneDescription
from tilewise.raster.grid import geocentric, near_longitude, pixels_to_lonlat

Windows = NDArray[np.int64]
"""(windows, 4): x, y, width and height."""

_POINTS_PER_EDGE = 16


def whole(scene: SceneDescription) -> Windows:
    return np.array([[0, 0, scene.width, scene.height]])


def widen(windows: Windows, margin: int) -> Windows:
    return np.asarray(windows + margin * np.array([-1, -1, 2, 2]))


def boxes(windows: Windows) -> NDArray[np.object_]:
    x, y, width, height = windows.T
    return np.asarray(shapely.box(x, y, x + width, y + height))


def bounding_ball(scene: SceneDescription, *, margin: int) -> tuple[NDArray[np.float64], float]:
    """A centre and a radius, in metres from the centre of the Earth, that hold a georeferenced scene."""
    edge = geocentric(shapely.get_coordinates(_on_ground(widen(whole(scene), margin), scene, curved=True)))
    centre = edge.mean(axis=0)
    return centre, float(np.linalg.norm(edge - centre, axis=1).max())


def shared_share(first: SceneDescription, second: SceneDescription) -> float:
    """The intersection over union of two georeferenced scenes' footprints."""
    one = _on_ground(whole(first), first, curved=True)[0]
    other = _on_ground(whole(second), second, curved=True, longitude=one.bounds[0])[0]
    return float((one & other).area / (one | other).area)


def touching_in_pixels(windows: Windows, others: Windows) -> NDArray[np.bool_]:
    """Which of a scene's windows share a pixel with any of some others."""
    found = np.zeros(len(windows), np.bool_)
    corners, ends = windows[:, :2], windows[:, :2] + windows[:, 2:]
    for other in others:
        found |= ((corners < other[:2] + other[2:]) & (ends > other[:2])).all(axis=1)
    return found


def touching_on_ground(
    windows: Windows, scene: SceneDescription, others: Windows, other_scene: SceneDescription
) -> NDArray[np.bool_]:
    """Which of a scene's windows meet any window of another scene. Both are georeferenced."""
    ground = shapely.union_all(_on_ground(others, other_scene, curved=True))
    shapely.prepare(ground)
    return np.asarray(shapely.intersects(ground, _on_ground(windows, scene, longitude=ground.bounds[0])))


def _on_ground(
    windows: Windows, scene: SceneDescription, *, curved: bool = False, longitude: float | None = None
) -> NDArray[np.object_]:
    """In longitude and latitude, all within 180° of one longitude. Only large windows need curved edges."""

    def place(pixels: NDArray[np.float64]) -> NDArray[np.float64]:
        lonlat = pixels_to_lonlat(pixels, scene.georeferencing)
        return near_longitude(lonlat, lonlat[0, 0] if longitude is None else longitude)

    outlines = boxes(windows)
    if curved:
        outlines = shapely.segmentize(outlines, windows[:, 2:].max() / _POINTS_PER_EDGE)
    return np.asarray(shapely.make_valid(shapely.transform(outlines, place)))
