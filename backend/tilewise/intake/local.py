"""Files on the user's own machine, where a VRT may be followed and a link may lead anywhere."""

import glob
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import rasterio
import rasterio.shutil
from rasterio._err import CPLE_BaseError
from rasterio.errors import RasterioError

from tilewise.errors import InvalidInputError
from tilewise.intake.pair_list import read_pair_list
from tilewise.intake.pairing import Stated
from tilewise.intake.planning import Intake
from tilewise.intake.schemas import ImportOptions, LeftOut, PlanOut
from tilewise.intake.walking import files_under, shown
from tilewise.projects.terms import Kind
from tilewise.raster.delivery import Delivery
from tilewise.raster.naming import IMAGE_SUFFIXES, sidecar_names
from tilewise.raster.source import DRIVERS, Source

_VRT = ("VRT",)


def plan_paths(
    paths: Sequence[Path],
    *,
    kind: Kind,
    before: Sequence[Path] = (),
    after: Sequence[Path] = (),
    pair_list: Path | None = None,
    options: ImportOptions | None = None,
    resolution: float | None = None,
) -> tuple[Intake, PlanOut]:
    """Each path is a file, a folder with all under it, or a pattern. A raster brings its sidecars."""
    found = {file: None for path in paths for file, _ in _expanded(path)} | {
        file: Stated(side, within)
        for side, given in ((-1, before), (1, after))
        for path in given
        for file, within in _expanded(path)
    }
    if pair_list:
        pair_list = _absolute(pair_list)
        found = (found or dict.fromkeys(_named_in(pair_list))) | {pair_list: None}
    if not found:
        raise InvalidInputError("There are no files to import. Give rasters, or folders that hold them.")
    found |= {sidecar: found.get(sidecar) or found[raster] for sidecar, raster in _sidecars_of(list(found))}
    # One folder above what they share, which may be all that names a pair.
    base = Path(os.path.commonpath([file.parent for file in found])).parent
    paths_of = {file: shown(file.relative_to(base)) for file in found}
    gathered = {part: file for file in found if _is_vrt(file) for part in _gathered_by(file) if part in found}
    intake = Intake(
        files={
            path: Source(file, path, _VRT if _is_vrt(file) else DRIVERS)
            for file, path in paths_of.items()
            if file not in gathered
        },
        options=options or ImportOptions(),
        stated={paths_of[file]: stated for file, stated in found.items() if stated},
        pair_list=paths_of[pair_list] if pair_list else None,
    )
    plan = intake.plan(kind, resolution=resolution)
    plan.left_out += [
        LeftOut(path=paths_of[part], reason=f"It is part of {paths_of[vrt]}.")
        for part, vrt in gathered.items()
    ]
    return intake, plan


def one_date(path: Path, *, crs: str | None = None, bands: list[int] | None = None) -> Delivery:
    """A raster with its sidecars, a VRT or a vendor's folder, as `ingest_scene` takes it."""
    options = ImportOptions(crs=crs, bands=[bands] if bands else [])
    intake, plan = plan_paths([path], kind="objects", options=options)
    if failure := next((entry for entry in plan.left_out if entry.failed), None):
        raise InvalidInputError(failure.reason)
    if not plan.scenes and path.is_file():
        return Delivery((Source(path, str(path)),))  # opening it says what is wrong with it
    if len(plan.scenes) != 1:
        raise InvalidInputError(f"{path} holds {len(plan.scenes)} scenes. Give one raster, or one delivery.")
    return intake.deliveries(plan.scenes[0])[0]


def sendable(source: Source, scratch: Path) -> Path:
    """The file itself or, for a VRT, a GeoTIFF with its pixels, mask, control points and RPCs."""
    if source.drivers != _VRT:
        return source.path
    layout = {"tiled": True, "compress": "zstd", "zstd_level": 1, "bigtiff": "if_safer"}
    try:
        with rasterio.Env(GDAL_TIFF_INTERNAL_MASK="YES", GDAL_PAM_ENABLED="YES"):
            rasterio.shutil.copy(source.path, scratch, driver="GTiff", **layout)
            with rasterio.open(source.path, driver="VRT") as vrt, rasterio.open(scratch, "r+") as copy:
                # A VRT may have a transform and control points, each with its CRS. GDAL's copy mixes them.
                if vrt.gcps[0] and vrt.transform.is_identity:
                    copy.gcps = vrt.gcps[0], vrt.gcps[1] or rasterio.CRS()
                elif vrt.gcps[0]:
                    copy.transform, copy.crs = vrt.transform, vrt.crs or rasterio.CRS()
    except (RasterioError, CPLE_BaseError) as error:
        raise InvalidInputError(
            f"{source.name} cannot be made a GeoTIFF ({error}). Check the files that it points at."
        ) from error
    return scratch


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.expanduser().absolute()))


def _expanded(given: Path) -> Iterator[tuple[Path, str]]:
    """Each file, and its path within what was given."""
    path = _absolute(given)
    # Windows leaves patterns to the program, and a quoted one gets past any shell's limit.
    pattern = str(given.expanduser())
    matches = [path] if path.exists() else [_absolute(Path(m)) for m in glob.glob(pattern, recursive=True)]  # noqa: PTH207
    if not matches:
        raise InvalidInputError(f"{given} is no file or folder, and matches none. Check its spelling.")
    for match in matches:
        if match.is_dir():
            yield from ((file, shown(file.relative_to(match))) for file in files_under(match))
        else:
            yield match, shown(Path(match.name))


def _sidecars_of(files: Sequence[Path]) -> list[tuple[Path, Path]]:
    """Each with a raster that it is named for."""
    rasters = [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
    wanted = {(file.parent, name): file for file in rasters for name in sidecar_names(file.name)}
    beside = (other for folder in {file.parent for file in rasters} for other in folder.iterdir())
    return [(other, raster) for other in beside if (raster := wanted.get((other.parent, other.name.lower())))]


def _named_in(pair_list: Path) -> list[Path]:
    """With no other paths, the files are where the list says, from its own folder."""
    rows = read_pair_list(Source(pair_list, pair_list.name))
    cells = (row.cells[column].replace("\\", "/") for row in rows for column in ("before", "after"))
    named = [_absolute(pair_list.parent / cell) for cell in cells]
    found = [path for path in named if os.path.isfile(path)]  # noqa: PTH113
    return found if len(found) == len(named) else [*found, *files_under(pair_list.parent)]


def _is_vrt(file: Path) -> bool:
    return file.suffix.lower() == ".vrt"


def _gathered_by(vrt: Path) -> list[Path]:
    """The files that a VRT mosaics or stacks. One that only dresses a single file leaves that a scene."""
    try:
        with rasterio.open(vrt, driver="VRT") as dataset:
            parts = [_absolute(Path(file)) for file in dataset.files[1:]]
    except RasterioError:
        return []
    return parts if len(parts) > 1 else []
