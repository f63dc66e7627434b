"""Looking at a raster without a server."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, echo

from tilewise_cli.options import Crs
from tilewise_cli.output import AsJson, print_facts, print_json

app = Typer()


@app.command()
def inspect(
    file: Annotated[Path, Argument(help="A raster, or the folder of one delivery.")],
    tile_size: Annotated[int, Option(min=1)] = 512,
    crs: Crs = None,
    as_json: AsJson = False,
) -> None:
    """Say what ingest would make of a raster. Reads every pixel, and exits 1 if ingest would refuse it."""
    from tilewise.intake.local import one_date
    from tilewise.raster.ingest import check_raster

    check = check_raster(one_date(file, crs=crs), tile_size=tile_size)
    raster = check.summary
    if as_json:
        print_json(raster.model_dump(mode="json") | {"tile_size": tile_size, "tiles": check.tile_count})
        return
    ground = f" ({raster.metres_per_pixel * tile_size:,.0f} m)" if raster.metres_per_pixel else ""
    print_facts(
        {
            "format": raster.driver,
            "size": f"{raster.width:,} x {raster.height:,} px",
            "bands": f"{raster.bands} of {raster.dtype}",
            "shown as RGB": list(raster.rgb_bands),
            "nodata": None if raster.nodata is None else f"{raster.nodata:g}",
            "CRS": raster.crs,
            "pixel": raster.metres_per_pixel and f"{raster.metres_per_pixel:,.3f} m",
            "acquired": raster.acquired,
            "tiles": f"{check.tile_count:,} of {tile_size} px{ground}",
        }
    )
    for note in raster.notes:
        echo(note)
