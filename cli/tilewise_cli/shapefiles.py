"""A Shapefile is several files, of which a user names one."""

from pathlib import Path


def with_parts(file: Path) -> list[Path]:
    from tilewise.exchange.ogr import SHAPEFILE_PARTS

    if file.suffix.lower() != ".shp":
        return [file]
    return [
        one
        for one in file.parent.iterdir()
        if one.stem == file.stem and one.suffix.lower() in SHAPEFILE_PARTS
    ]
