import subprocess
import sys

from tests.learning.quick import object_learner
from tests.simulation.invoking import column, simulate
from tilewise_cli.simulation import running


def test_the_change_model_learns_from_simulated_labels(towns, tmp_path):
    rows = simulate(towns, tmp_path, strategy="auto", start=10, batch=40, budget=90)
    assert column(rows, "labels") == [10, 50, 90]
    assert column(rows, "f1")[-1] > 0.4
    assert column(rows, "error")[-1] < 0.2


def test_the_object_model_learns_from_simulated_labels(airfields, monkeypatch, tmp_path):
    monkeypatch.setattr(running, "make_learner", lambda *_, **__: object_learner(steps=40))
    rows = simulate(
        airfields, tmp_path, strategy="dropout-variance", start_positive=5, budget=14, score_from=14
    )
    assert column(rows, "f1")[-1] > 0.5


def test_the_command_loads_without_the_worker():
    code = "import sys, tilewise_cli.simulation.command; assert 'tilewise_worker' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
