import re
from html.parser import HTMLParser

import pytest

from tests.simulation.invoking import invoke
from tilewise.errors import TilewiseError
from tilewise_cli.simulation import results
from tilewise_cli.simulation.charts import labels_axis, linear_axis
from tilewise_cli.simulation.summary import precision_recall


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.source = path.read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += f"{data}|"


def run_in(folder, curves, *, kind="change", classes="change"):
    """Two seeds, 0.01 either side of each F1."""
    folder.mkdir()
    results.begin(folder, results.Run(kind=kind, settings={"Classes": classes}))
    for strategy, curve in curves.items():
        for labels, f1 in curve.items():
            for seed in (0, 1):
                key = {"strategy": strategy, "seed": seed, "labels": labels, "round": labels // 40}
                results.append(folder / results.CURVES, [key | {"f1": f1 + 0.02 * seed - 0.01, "error": 0.1}])
                outcome = {"logit": 0, "hits": 2 + 4 * seed, "false_alarms": 4, "misses": 1}
                results.append(folder / results.OUTCOMES, [key | outcome])
    return folder


def report(tmp_path, *runs):
    invoke("report", *runs, "--out", tmp_path / "report.html")
    return Page(tmp_path / "report.html")


@pytest.mark.parametrize(
    ("f1", "needs"),
    [
        (0.75, "+0.550|100 to 400|2.5× to 10.0×"),
        (0.9, "+0.700|more than 400|more than 10.0×"),
        (0.3, "+0.100|at most 40|at most 1.0×"),
    ],
)
def test_what_random_needs_is_bracketed_and_never_extrapolated(f1, needs, tmp_path):
    short = run_in(tmp_path / "short", {"auto": {20: 0.2, 40: f1}, "random": {40: 0.5}})
    long = run_in(tmp_path / "long", {"random": {40: 0.5, 100: 0.7, 400: 0.8}})
    page = report(tmp_path, short, long)
    assert f"auto|40|2|{f1:.3f} ({f1 - 0.01:.3f}–{f1 + 0.01:.3f})|0.100 (0.100–0.100)|{needs}|" in page.text
    assert re.search(r"random\|40\|2\|0\.500.*random\|400\|2\|0\.800.*Learning curves", page.text)


def test_the_report_loads_nothing_and_keeps_text_as_text(tmp_path):
    name = "</title><script>alert('&')</script>"
    page = report(tmp_path, run_in(tmp_path / "run", {name: {10: 0.5}}, classes=f"<img>{name}"))
    assert f"<img>{name}" in page.text
    assert not {"script", "img", "link"} & set(page.tags)
    assert not re.search(r"https?:|url\(|src=|href=", page.source)
    assert page.tags.count("figure") == 3


def test_precision_and_recall_pool_the_seeds(tmp_path):
    outcomes = results.read_results([run_in(tmp_path / "run", {"auto": {10: 0.5, 20: 0.6}})]).outcomes
    assert precision_recall(outcomes, "auto", 20) == [(8 / 10, 8 / 16)]


@pytest.mark.parametrize("values", [[0, 0], [1, 1], [0.5, 0.5], [0.83, 0.975], [0, 1]])
def test_an_axis_of_shares_holds_its_values_and_stays_within_0_and_1(values):
    ticks = linear_axis("F1", values).ticks
    assert 0 <= ticks[0] <= values[0] <= values[1] <= ticks[-1] <= 1
    assert 2 <= len(ticks) <= 9


def test_a_long_run_of_random_makes_the_axis_logarithmic():
    assert labels_axis([21, 2100]).ticks == [20, 50, 100, 200, 500, 1000, 2000, 5000]
    assert not labels_axis([21, 210]).logarithmic


def test_a_report_needs_runs_of_one_kind(tmp_path):
    change = run_in(tmp_path / "change", {"auto": {10: 0.5}})
    with pytest.raises(TilewiseError, match=r"does not hold run\.json"):
        report(tmp_path, tmp_path)
    with pytest.raises(TilewiseError, match="mix objects and change"):
        report(tmp_path, change, run_in(tmp_path / "objects", {"auto": {10: 0.5}}, kind="objects"))
