"""Opening a GeoPackage or a Shapefile, so that no other driver gets it and nothing in it is followed."""

import re
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.exchange.repair import Geometries
from tilewise.raster.screening import names_a_file
from tilewise.raster.source import Source
from tilewise.spreadsheets import read_text

MAX_FEATURES = 2_000_000
SHAPEFILE_PARTS = {".shp", ".shx", ".dbf", ".prj", ".cpg", ".qpj", ".qix", ".sbn", ".sbx", ".qmd"}

_SHAPEFILE_START = b"\x00\x00\x27\x0a"
_GEOPACKAGE_IDS = (b"GPKG", b"GP10", b"GP11")
_MOST_PRJ_BYTES = 2**16
_VIRTUAL = {"virtual", "table", "using"}
_SPATIAL_INDEX = re.compile(
    r'CREATE VIRTUAL TABLE ("([^"]|"")+"|\w+) USING rtree ?\([\w, ]+\)', re.IGNORECASE
)
_NO_CRS = re.compile(r'(LOCAL_CS|ENGCRS)\[|\w+\["Undefined', re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    name: str
    crs: str | None
    geometries: Geometries
    properties: list[dict[str, Any]]


def read_geopackage(source: Source) -> list[Table]:
    with _blaming(source, "GeoPackage"), TemporaryDirectory() as folder:
        if _start_of(source)[68:72] not in _GEOPACKAGE_IDS:
            raise DataSourceError
        path = Path(shutil.copyfile(source.path, Path(folder, "layers.gpkg")))
        _check_schema(path, source.name)
        return [_read(path, name, source) for name, shape in pyogrio.list_layers(path) if shape]


def read_shapefile(parts: Mapping[str, Source]) -> Table:
    """Takes the files of one name, by their suffixes."""
    if missing := [suffix for suffix in (".shp", ".shx", ".dbf") if suffix not in parts]:
        raise InvalidInputError(
            f"{next(iter(parts.values())).name} is part of a Shapefile whose {' and '.join(missing)} did not "
            "come with it. Give all its files, or a zip archive of them."
        )
    source = parts[".shp"]
    with _blaming(source, "Shapefile"), TemporaryDirectory() as folder:
        if not _start_of(source).startswith(_SHAPEFILE_START):
            raise DataSourceError
        for suffix in parts.keys() & {".shp", ".shx", ".dbf", ".cpg"}:
            shutil.copyfile(parts[suffix].path, Path(folder, f"layer{suffix}"))
        table = _read(Path(folder, "layer.shp"), "layer", source)
    prj = parts.get(".prj")
    crs = read_text(prj.path, name=prj.name, most_bytes=_MOST_PRJ_BYTES) if prj else None
    return Table("", _stated(crs), table.geometries, table.properties)


def _start_of(source: Source) -> bytes:
    """Both formats have a NUL in their first bytes, where drivers that search a header for text stop."""
    with source.path.open("rb") as file:
        return file.read(100)


def _check_schema(path: Path, name: str) -> None:
    """A virtual table can read any file, and a view can run for ever."""
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        schema = db.execute(
            "SELECT lower(name), lower(type), coalesce(sql, '') FROM sqlite_master"
        ).fetchall()
        views = {table for table, kind, _ in schema if kind == "view"}
        if not (
            any(_is_virtual(sql) for *_, sql in schema)
            or any(view.startswith("gpkg") for view in views)
            or views & {table for (table,) in db.execute("SELECT lower(table_name) FROM gpkg_contents")}
        ):
            # GDAL parses these as it opens the file.
            if any(
                names_a_file(str(cell))
                for row in db.execute("SELECT * FROM gpkg_spatial_ref_sys")
                for cell in row
            ):
                raise InvalidInputError(
                    f"A CRS in {name} points at another file. Export it with an EPSG code."
                )
            return
    raise InvalidInputError(f"{name} holds a view or a virtual table. Export its layers to a new GeoPackage.")


def _is_virtual(sql: str) -> bool:
    return _VIRTUAL.issubset(re.findall(r"\w+", sql.lower())) and not _SPATIAL_INDEX.fullmatch(sql)


def _read(path: Path, layer: str, source: Source) -> Table:
    about, _, shapes, columns = pyogrio.raw.read(
        path, layer=layer, force_2d=True, datetime_as_string=True, max_features=MAX_FEATURES + 1
    )
    if len(shapes) > MAX_FEATURES:
        raise TooLargeError(f"{source.name} has more than the limit of {MAX_FEATURES:,} features. Split it.")
    fields = {field: column.tolist() for field, column in zip(about["fields"], columns, strict=True)}
    properties = [{field: values[row] for field, values in fields.items()} for row in range(len(shapes))]
    return Table(layer, _stated(about["crs"]), shapely.from_wkb(shapes, on_invalid="fix"), properties)


def _stated(crs: str | None) -> str | None:
    return crs if crs and crs.strip() and not _NO_CRS.match(crs) else None


@contextmanager
def _blaming(source: Source, form: str) -> Iterator[None]:
    """GDAL's text is left out: it names the server's path."""
    try:
        yield
    except (DataSourceError, DataLayerError, sqlite3.Error, ValueError, NotImplementedError) as error:
        raise InvalidInputError(f"{source.name} is damaged, or is not a {form}. Export it again.") from error
