"""The scenes that some files will make. The command, import folders and the console all ask here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from tilewise.errors import InvalidInputError
from tilewise.imagery.schemas import DateIn, SceneIn
from tilewise.intake import names
from tilewise.intake.grouping import Files, group
from tilewise.intake.pair_list import is_pair_list, listed_pairs
from tilewise.intake.pairing import Pairing, Stated, unpaired
from tilewise.intake.schemas import Corrections, ImportOptions, LeftOut, PlannedDate, PlannedScene, PlanOut
from tilewise.projects.terms import Kind
from tilewise.raster.delivery import Delivery
from tilewise.raster.inspection import inspect_raster, plan_scene
from tilewise.raster.source import Source
from tilewise.raster.systems import parse_crs

_LONGEST_NAME = 200


@dataclass(frozen=True)
class Intake:
    files: Mapping[str, Source]
    """By their paths as the user knows them, between forward slashes."""
    options: ImportOptions = field(default_factory=ImportOptions)
    stated: Mapping[str, Stated] = field(default_factory=dict)
    pair_list: str | None = None
    """Which of the files lists the pairs, whatever its name."""
    corrections: Corrections = field(default_factory=Corrections)

    def plan(self, kind: Kind, *, resolution: float | None = None) -> PlanOut:
        """Reads only names, headers and sidecars."""
        if kind == "objects" and (self.stated or self.pair_list or len(self.options.bands) > 1):
            raise InvalidInputError(
                "A scene of an objects project has one date. Pairs are for change projects."
            )
        if self.options.crs:
            parse_crs(self.options.crs)
        lists = (
            [self.pair_list] if self.pair_list else [*filter(is_pair_list, self.files)] * (kind == "change")
        )
        dates, left_out = self._grouped(self.files.keys() - lists)
        if kind == "objects":
            scenes = [PlannedScene(name="", dates=[date]) for date in dates]
        else:
            scenes = self._corrected(
                self._listed(lists, dates, left_out) if lists else self._found(dates), dates
            )
        _name(scenes)
        for scene in scenes:
            try:
                scene.dates = [self._as_asked(date, index) for index, date in enumerate(scene.dates)]
                plan_scene(self.deliveries(scene), resolution=resolution)
            except InvalidInputError as error:
                scene.refusal = str(error)
        used = {date.parts[0] for scene in scenes for date in scene.dates}
        return PlanOut(
            scenes=sorted(scenes, key=lambda scene: names.natural(scene.name)),
            unpaired=[date for date in dates if date.parts[0] not in used],
            left_out=left_out,
        )

    def deliveries(self, scene: PlannedScene) -> list[Delivery]:
        """As `ingest_scene` takes them."""
        return [
            self._delivery(Files(date.parts, date.pan, date.sidecars), self.options.bands_of(index))
            for index, date in enumerate(scene.dates)
        ]

    def request(self, scene: PlannedScene, upload_of: Callable[[str], int]) -> SceneIn:
        return SceneIn(
            uploads=[
                DateIn(
                    parts=[*map(upload_of, date.parts)],
                    pan=[*map(upload_of, date.pan)],
                    sidecars=[*map(upload_of, date.sidecars)],
                    crs=date.crs,
                    bands=self.options.bands_of(index),
                )
                for index, date in enumerate(scene.dates)
            ],
            name=scene.name,
            role=self.options.role,
            site=scene.site or self.options.site,
            acquired_at=self.options.acquired_at,
        )

    def _grouped(self, paths: Iterable[str]) -> tuple[list[PlannedDate], list[LeftOut]]:
        """What the user gave as before is never merged with what they gave as after."""
        sides = defaultdict(list)
        for path in paths:
            sides[self.stated[path].side if path in self.stated else 0].append(path)
        dates, left_out = [], []
        for side in sorted(sides):
            found, others = group(sides[side], lambda files: inspect_raster(self._delivery(files, None)))
            dates += found
            left_out += others
        return dates, left_out

    def _delivery(self, files: Files, bands: Sequence[int] | None) -> Delivery:
        parts, pan, sidecars = (
            tuple(self.files[path] for path in paths) for paths in (files.parts, files.pan, files.sidecars)
        )
        return Delivery(parts, pan, sidecars, self.options.crs, tuple(bands) if bands else None)

    def _as_asked(self, date: PlannedDate, index: int) -> PlannedDate:
        """A CRS that a date has no use for must not make it another scene than it was without."""
        delivery = self._delivery(Files(date.parts, date.pan, date.sidecars), self.options.bands_of(index))
        raster, crs = inspect_raster(delivery), self.options.crs
        with suppress(InvalidInputError):
            crs = None if inspect_raster(replace(delivery, crs=None)) == raster else crs
        return date.model_copy(update={"raster": raster, "crs": crs})

    def _listed(
        self, lists: Sequence[str], dates: Sequence[PlannedDate], left_out: list[LeftOut]
    ) -> list[PlannedScene]:
        scenes: list[PlannedScene] = []
        for path in lists:
            try:
                listed, faults = listed_pairs(self.files[path], path, dates)
            except InvalidInputError as error:
                listed, faults = [], [LeftOut(path=path, reason=str(error), failed=True)]
            scenes += listed
            left_out += faults
        return scenes

    def _found(self, dates: Sequence[PlannedDate]) -> list[PlannedScene]:
        pairing = Pairing(self.stated)
        named = pairing.by_name(dates)
        placed = pairing.by_footprint(dates, wanting=unpaired(dates, named))
        return [
            *(PlannedScene(name="", dates=list(pair), paired_by="name") for pair in named),
            *(PlannedScene(name="", dates=list(pair), paired_by="footprint") for pair in placed),
        ]

    def _corrected(self, scenes: list[PlannedScene], dates: Sequence[PlannedDate]) -> list[PlannedScene]:
        by_path = {date.path: date for date in dates}
        by_dates = {frozenset(date.path for date in scene.dates): scene for scene in scenes}
        for paths in self.corrections.parted:
            by_dates.pop(frozenset(paths), None)
        for paths in self.corrections.joined:
            if len(by_path.keys() & paths) == 2:
                pair = Pairing(self.stated).in_order([by_path[path] for path in paths])
                by_dates[frozenset(paths)] = PlannedScene(name="", dates=pair, paired_by="hand")
        for paths in self.corrections.swapped:
            if scene := by_dates.get(frozenset(paths)):
                scene.dates.reverse()
        return list(by_dates.values())


def _name(scenes: Sequence[PlannedScene]) -> None:
    """Scenes of one name, such as two years of a site, are told apart by their folders or their before."""

    def choices(scene: PlannedScene) -> list[str]:
        first, last = scene.dates[0].path, scene.dates[-1].path
        own = scene.name or (names.pair_name(last) if len(scene.dates) == 2 else names.file_name(last))
        longer = [names.in_folders(last, depth) for depth in range(1, last.count("/") + 1)]
        return [own, *longer, *([f"{last} since {first}"] if len(scene.dates) == 2 else [])]

    left = [choices(scene) for scene in scenes]
    while True:
        uses = Counter(options[0] for options in left)
        shared = [options for options in left if uses[options[0]] > 1 and len(options) > 1]
        if not shared:
            break
        for options in shared:
            del options[0]
    for scene, options in zip(scenes, left, strict=True):
        scene.name = options[0][-_LONGEST_NAME:]
