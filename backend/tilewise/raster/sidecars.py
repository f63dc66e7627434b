"""What the files beside a raster say of it.

They are parsed here and never shown to GDAL, which would open any file or URL that they name.
"""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from xml.etree import ElementTree

from affine import Affine
from rasterio.crs import CRS
from rasterio.rpc import RPC

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.raster.acquisition import time_in_metadata, time_in_tags
from tilewise.raster.description import ControlPoint
from tilewise.raster.naming import SidecarKind, sidecar_names
from tilewise.raster.source import Source
from tilewise.raster.systems import parse_crs

MAX_SIDECAR_BYTES = 16 * 2**20

_RPB_AXES = {"line": "LINE", "samp": "SAMP", "lat": "LAT", "long": "LONG", "height": "HEIGHT"}
_RPB_TERMS = {"offset": "OFF", "scale": "SCALE", "numcoef": "NUM_COEFF", "dencoef": "DEN_COEFF"}


@dataclass(frozen=True)
class Sidecars:
    transform: Affine | None = None
    """From an .aux.xml, which corrects the raster's own."""
    world: Affine | None = None
    """From a world file, which counts only if the raster has none."""
    crs: CRS | None = None
    prj: CRS | None = None
    gcps: tuple[ControlPoint, ...] = ()
    rpcs: dict[str, str] | None = None
    nodata: float | None = None
    band_names: dict[int, str] = field(default_factory=dict)
    acquired: datetime | None = None
    mask: Source | None = None


def read_sidecars(raster: Source, offered: Iterable[Source]) -> Sidecars:
    """Those of the files offered that are named for this raster."""
    by_name = {source.file_name.lower(): source for source in offered}
    stated: dict[str, Any] = {}
    for name, kind in sidecar_names(raster.file_name).items():
        if source := by_name.get(name):
            found = {"mask": source} if kind == "mask" else _read(source, kind)
            stated = {key: value for key, value in found.items() if value is not None} | stated
    return Sidecars(**stated)


def _read(source: Source, kind: SidecarKind) -> dict[str, Any]:
    if source.path.stat().st_size > MAX_SIDECAR_BYTES:
        raise TooLargeError(
            f"{source.name} is past the limit of {MAX_SIDECAR_BYTES:,} bytes for a sidecar. Leave it out."
        )
    try:
        return _PARSERS[kind](source.path.read_text(encoding="utf-8-sig", errors="replace"))
    except (ValueError, ElementTree.ParseError, InvalidInputError) as error:
        cause = str(error).rstrip(".")
        raise InvalidInputError(
            f"{source.name} cannot be read: {cause}. Mend it, or leave it out."
        ) from error


def _xml(text: str) -> ElementTree.Element:
    if "<!DOCTYPE" in text:  # its entities can swell a hundredfold
        raise ValueError("it declares a document type")
    return ElementTree.fromstring(text.strip())


def _number(text: str | None) -> float:
    # Some locales write decimal commas, and no writer of these files groups thousands.
    spelled = (text or "").strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", spelled) and math.isfinite(float(spelled)):
        return float(spelled)
    raise ValueError(f"{(text or '').strip()[:40]!r} is not a number")


def _six_numbers(words: list[str]) -> list[float]:
    numbers = [_number(word) for word in words]
    if len(numbers) != 6:
        raise ValueError(f"it has {len(numbers)} numbers, where a transform has six")
    return numbers


def _placing(transform: Affine) -> Affine:
    if transform.is_degenerate:
        raise ValueError("its pixels have no size")
    return transform


def _world(text: str) -> dict[str, Any]:
    a, d, b, e, x, y = _six_numbers(text.replace("\x1a", "").split())
    # It places the centre of the first pixel.
    return {"world": _placing(Affine(a, b, x, d, e, y) @ Affine.translation(-0.5, -0.5))}


def _rpcs(text: str) -> dict[str, Any]:
    """An .RPB's `lineOffset = 1;` and `lineNumCoef = (…);`, an _RPC.TXT's `LINE_OFF: 1 pixels`, or XML."""
    if text.lstrip().startswith("<"):
        return _airbus_rpcs(_xml(text))
    values: dict[str, list[str]] = {}
    for key, _, value in sorted(
        re.findall(r"^ *\t*([A-Z]+_(?:OFF|SCALE|(?:NUM|DEN)_COEFF))(?:_(\d+))?:\s*(\S+)", text, re.MULTILINE),
        key=lambda line: int(line[1] or 0),
    ):
        values.setdefault(key, []).append(value)
    pattern = rf"\b({'|'.join(_RPB_AXES)})({'|'.join(_RPB_TERMS)})\s*=\s*\(?([^;)=]*)"
    for axis, term, listed in re.findall(pattern, text.lower()):
        values[f"{_RPB_AXES[axis]}_{_RPB_TERMS[term]}"] = listed.split(",")
    return {"rpcs": _whole_rpcs(values)}


def _airbus_rpcs(root: ElementTree.Element) -> dict[str, Any]:
    """Pléiades and SPOT count pixels from 1. Pléiades Neo, which names its model otherwise, counts from 0."""
    counts_from_one = root.findall(".//Global_RFM/Inverse_Model/*")
    terms = counts_from_one or root.findall(".//Global_RFM/GroundtoImage_Values/*")
    lines = (f"{field.tag}: {field.text}" for field in terms + root.findall(".//Global_RFM/RFM_Validity/*"))
    rpcs = _rpcs("\n".join(lines))["rpcs"]
    return {
        "rpcs": rpcs
        | {key: str(float(rpcs[key]) - bool(counts_from_one)) for key in ("LINE_OFF", "SAMP_OFF")}
    }


def _whole_rpcs(values: dict[str, list[str]]) -> dict[str, str]:
    lengths = {f"{axis}_{term}": 1 for axis in _RPB_AXES.values() for term in ("OFF", "SCALE")}
    lengths |= {f"{axis}_{term}_COEFF": 20 for axis in ("LINE", "SAMP") for term in ("NUM", "DEN")}
    for key, length in lengths.items():
        if len(values.get(key, [])) != length:
            raise ValueError(f"its RPCs lack all or part of {key}")
    numbers = {key: " ".join(str(_number(word)) for word in values[key]) for key in lengths}
    return dict(RPC.from_gdal(numbers).to_gdal())


def _aux(text: str) -> dict[str, Any]:
    root = _xml(text)

    def items(domain: str) -> dict[str, str]:
        groups = (group for group in root.findall("Metadata") if group.get("domain", "") == domain)
        return {item.get("key", ""): item.text or "" for group in groups for item in group.findall("MDI")}

    points, listed = root.find("GCPList"), root.findtext("GeoTransform")
    wkt = root.findtext("SRS") or root.findtext("Metadata//WKT")  # the latter is ArcGIS's
    wkt = points.get("Projection") if points is not None and not listed else wkt
    bands = {int(band.get("band", 0)): band for band in root.findall("PAMRasterBand")}
    nodata, rpcs = root.findtext("PAMRasterBand/NoDataValue"), items("RPC")
    axes = {"column": "Pixel", "row": "Line", "x": "X", "y": "Y", "z": "Z"}
    return {
        "transform": _placing(Affine.from_gdal(*_six_numbers(listed.split(",")))) if listed else None,
        "crs": parse_crs(wkt) if wkt else None,
        "gcps": tuple(
            ControlPoint(**{axis: _number(point.get(key, "0")) for axis, key in axes.items()})
            for point in root.findall("GCPList/GCP")
        ),
        "rpcs": _whole_rpcs({key: value.split() for key, value in rpcs.items()}) if rpcs else None,
        "nodata": float(nodata) if nodata else None,
        "band_names": {
            number: name
            for number, band in bands.items()
            if (name := band.findtext("Description") or band.findtext("ColorInterp"))
        },
        "acquired": time_in_tags(items("") | items("IMAGERY")),
    }


_PARSERS: dict[SidecarKind, Callable[[str], dict[str, Any]]] = {
    "world": _world,
    "prj": lambda text: {"prj": parse_crs(text)},
    "aux": _aux,
    "rpc": _rpcs,
    "metadata": lambda text: {"acquired": time_in_metadata(text)},
}
