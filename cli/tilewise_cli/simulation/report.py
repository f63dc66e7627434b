"""report.html: one page that loads nothing and runs no script."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from tilewise.errors import InvalidInputError
from tilewise_cli.simulation.charts import Line, chart, labels_axis, legend, linear_axis
from tilewise_cli.simulation.markup import tag
from tilewise_cli.simulation.plan import RANDOM, UNLIMITED
from tilewise_cli.simulation.results import Results, read_results
from tilewise_cli.simulation.summary import Match, Point, learning_curves, match, precision_recall

MEASURES = {
    "objects": {
        "f1": (
            "F1",
            "The metric of Goupilleau et al.: touching an object finds it. The threshold is the best on the "
            "test scenes, which flatters.",
        ),
        "f1_iou50": ("F1 at IoU 0.5", "Objects matched one to one, at the model's own threshold."),
    },
    "change": {
        "f1": ("F1", "Of the changed class, at the model's own threshold."),
        "error": ("Error", "The share of tiles answered wrongly. It is low wherever change is rare."),
    },
}
COLOURS = ("#1f7fc4", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8e6bd1")
GREY = "#7d8792"
CORNER_MARGIN = 0.15

Curves = Mapping[str, Sequence[Point]]
Styles = Mapping[str, tuple[str, str]]
"""Each strategy's colour and dashes."""


def write_report(folders: Sequence[Path], path: Path) -> None:
    page = "<!doctype html>\n" + tostring(_page(read_results(folders)), encoding="unicode", method="html")
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be written ({error.strerror}). Give another file.") from error


def _page(results: Results) -> Element:
    kind = results.runs[0].kind
    curves = {measure: learning_curves(results.curves, measure) for measure in MEASURES[kind]}
    styles = _styles(curves["f1"])
    title = f"Tilewise simulation: {kind}"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", (files(__package__) / "report.css").read_text(encoding="utf-8")),
    )
    figures = [_learning(curves[measure], styles, *words) for measure, words in MEASURES[kind].items()]
    body = tag(
        "body",
        tag("h1", title),
        tag("h2", "What the labels bought"),
        tag(
            "p",
            "Means over seeds, with the lowest and highest. The gain is since the start set. The labels that "
            "random needs for the same mean F1 lie between counts at which it was measured, and are never "
            "extrapolated.",
        ),
        _final_table(results, curves, kind),
        tag("h2", "Learning curves"),
        tag("p", "Lines are means over seeds. Bands reach from the lowest seed to the highest."),
        legend([Line(name, *style, ()) for name, style in styles.items()]),
        tag("div", *figures, class_="charts"),
        tag("h2", "Precision and recall"),
        _precision_recall(results, curves["f1"], styles),
        tag("h2", "Settings"),
        _settings_table(results),
        tag("details", tag("summary", "Every round"), _rounds_table(curves, kind)),
    )
    return tag("html", head, body, lang="en")


def _styles(strategies: Iterable[str]) -> Styles:
    looks = cycle([(colour, dashes) for dashes in ("none", "8 3") for colour in COLOURS])
    return {name: (GREY, "3 3") if name == RANDOM else next(looks) for name in strategies}


def _learning(curves: Curves, styles: Styles, title: str, caption: str) -> Element:
    lines = [
        Line(
            name,
            *styles[name],
            places=[(point.labels, point.mean) for point in points],
            band=[(p.labels, p.lowest) for p in points] + [(p.labels, p.highest) for p in reversed(points)],
        )
        for name, points in curves.items()
    ]
    across = labels_axis([labels for line in lines for labels, _ in line.places])
    up = linear_axis(title, [value for line in lines for _, value in line.band])
    return tag("figure", chart(lines, across, up, dots=True), tag("figcaption", caption))


def _at_budget(curves: Curves) -> dict[str, int]:
    """Each strategy's row to compare: its last, unless random went beyond the others' budget."""
    ends = {points[-1].labels for name, points in curves.items() if name not in (RANDOM, UNLIMITED)}
    rows = {name: len(points) - 1 for name, points in curves.items()}
    if shared := [row for row, point in enumerate(curves.get(RANDOM, ())) if point.labels in ends]:
        rows[RANDOM] = shared[-1]
    return rows


def _precision_recall(results: Results, curves: Curves, styles: Styles) -> Element:
    compared = {name: curves[name][row] for name, row in _at_budget(curves).items()}
    lines = [
        Line(
            f"{name}, {point.labels:,} labels",
            *styles[name],
            precision_recall(results.outcomes, name, point.labels),
        )
        for name, point in compared.items()
    ]

    def figure(least: float, caption: str) -> Element:
        axes = linear_axis("Recall", [least, 1]), linear_axis("Precision", [least, 1])
        return tag("figure", chart(lines, *axes, dots=False), tag("figcaption", caption))

    figures = [figure(0, "Over the thresholds, with the counts of all seeds pooled.")]
    if (corner := min(point.mean for point in compared.values()) - CORNER_MARGIN) >= 0.5:
        figures.append(figure(corner, "The top right corner, enlarged."))
    return tag("div", legend(lines), tag("div", *figures, class_="charts"))


def _final_table(results: Results, curves: Mapping[str, Curves], kind: str) -> Element:
    starts = learning_curves([row for row in results.curves if row.round == 0], "f1")
    random = curves["f1"].get(RANDOM)
    rows = []
    for name, at_budget in _at_budget(curves["f1"]).items():
        points = curves["f1"][name]
        for row in sorted({at_budget, len(points) - 1}):
            point = points[row]
            gain = f"{point.mean - starts[name][0].mean:+.3f}" if name in starts else ""
            needs = _needs(match(random, point.mean), point.labels) if random and name != RANDOM else ["", ""]
            rows.append([*_cells(curves, name, row), gain, *needs])
    return _table([*_headings(kind), "F1 gained", "Random needs", "As a multiple"], rows)


def _needs(found: Match, labels: int) -> list[str]:
    short, reached = found.short_at, found.reached_at
    if short and reached:
        return [f"{short:,} to {reached:,}", f"{short / labels:.1f}× to {reached / labels:.1f}×"]
    words, count = ("at most", reached) if reached else ("more than", short or 0)
    return [f"{words} {count:,}", f"{words} {count / labels:.1f}×"]


def _rounds_table(curves: Mapping[str, Curves], kind: str) -> Element:
    rows = [_cells(curves, name, row) for name, points in curves["f1"].items() for row in range(len(points))]
    return _table(_headings(kind), rows)


def _headings(kind: str) -> list[str]:
    return ["Strategy", "Labels", "Seeds", *(title for title, _ in MEASURES[kind].values())]


def _cells(curves: Mapping[str, Curves], strategy: str, row: int) -> list[str]:
    points = [each[strategy][row] for each in curves.values()]
    spreads = [f"{p.mean:.3f} ({p.lowest:.3f}–{p.highest:.3f})" for p in points]
    return [strategy, f"{points[0].labels:,}", str(points[0].seeds), *spreads]


def _settings_table(results: Results) -> Element:
    """Settings in which runs differ show each value."""
    values: dict[str, dict[str, None]] = {}
    for run in results.runs:
        for name, value in run.settings.items():
            values.setdefault(name, {})[value] = None
    return _table(["Setting", "Value"], [[name, " | ".join(each)] for name, each in values.items()])


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Element:
    head = tag("thead", tag("tr", *(tag("th", heading, scope="col") for heading in headings)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), class_="table")
