"""A model's pass over a scene on this computer: the service's own ingest and prediction, with no database."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import Progress

from tilewise.areas import reach
from tilewise.areas.tables import Area
from tilewise.areas.terms import AreaKind
from tilewise.errors import InvalidInputError
from tilewise.exchange.area_files import areas_in
from tilewise.exports.stems import scene_stems
from tilewise.files import FileStore
from tilewise.intake.local import one_date
from tilewise.intake.schemas import ImportOptions
from tilewise.models import portable
from tilewise.predictions import bundle
from tilewise.predictions.ground import Subject
from tilewise.raster.ingest import ingest_scene
from tilewise.raster.reader import SceneReader
from tilewise.raster.source import Source
from tilewise.settings import Settings
from tilewise_cli.shapefiles import with_parts
from tilewise_worker.learning.interface import Checkpoint, Predictor, Scene
from tilewise_worker.tasks.array_cache import StoredArrays
from tilewise_worker.tasks.mapping import task_for


def predict(
    model_path: Path,
    paths: Sequence[Path],
    folder: Path,
    *,
    options: ImportOptions,
    area_files: dict[AreaKind, Path | None],
) -> bundle.Outcome:
    model = portable.read(model_path, name=str(model_path))
    about, name = model.description, paths[-1].resolve().name
    if len(paths) != (2 if about.kind == "change" else 1):
        wanted = "two rasters: before, then after" if about.kind == "change" else "one raster"
        raise InvalidInputError(f"{model_path} is a model for {about.kind}. Give {wanted}.")
    areas = list(_areas(area_files))
    dates = [one_date(path, crs=options.crs, bands=options.bands_of(n)) for n, path in enumerate(paths)]

    console = Console(stderr=True)
    bars = Progress(console=console, transient=True, disable=not console.is_terminal)
    with bars, TemporaryDirectory(dir=folder) as scratch:
        reading, predicting = (bars.add_task(stage, total=1) for stage in ("Reading", "Predicting"))
        stored = [Path(scratch, f"{date}.tif") for date in range(len(paths))]
        scene = ingest_scene(
            dates,
            stored,
            tile_size=about.tile_size,
            resolution=about.resolution,
            progress=lambda share: bars.update(reading, completed=share),
        )
        raster, windows = scene.description, scene.tiles.windows
        if areas and not raster.georeferenced:
            raise InvalidInputError(f"{name} has no georeferencing, so no area can be laid on it. Give none.")
        if raster.registration and raster.registration.flagged:
            console.print(raster.registration.summary, markup=False)
        within = reach.Atlas(areas).reach(raster)
        subject = Subject(name, None, raster.acquired, raster, stored, about.tile_size, windows, within)
        with SceneReader(stored, raster) as imagery:
            task = task_for(
                subject,
                Scene(0, imagery, windows, StoredArrays(FileStore(Path(scratch)), "arrays")),
                stem=scene_stems([name])[0],
                predictor=_predictor(model),
                classes=about.classes,
                progress=lambda share: bars.update(predicting, completed=share),
            )
            return bundle.write(
                folder,
                [task],
                title=about.origin,
                kind=about.kind,
                classes=about.classes,
                areas=areas,
                on_earth=raster.georeferenced,
            )


def _areas(files: dict[AreaKind, Path | None]) -> Iterator[Area]:
    for kind, file in files.items():
        if file:
            yield from areas_in([Source(part, part.name) for part in with_parts(file)], kind=kind)


def _predictor(model: portable.Portable) -> Predictor:
    """Loads torch, which waits until the input is known to be good."""
    from tilewise_worker.learning.learners import make_learner

    about, settings = model.description, Settings()
    learner = make_learner(
        about.kind,
        classes=len(about.classes),
        network=about.network,
        weights_folder=settings.weights,
        device=settings.device,
    )
    return learner.predictor(Checkpoint(model.weights, about.checkpoint.model_dump(exclude_unset=True)))
