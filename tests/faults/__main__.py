"""The long fault run."""

import argparse
import sys
from pathlib import Path
from tempfile import mkdtemp

from tests.faults.ordeal import SETUPS, run

parser = argparse.ArgumentParser(prog="scripts/faults")
parser.add_argument("setups", nargs="*", default=list(SETUPS), metavar="team|embedded")
parser.add_argument("--faults", type=int, default=100)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

broken = False
for setup in options.setups:
    folder = Path(mkdtemp(prefix="tilewise-faults-"))
    print(f"{setup}, with its data and log in {folder}", flush=True)
    outcome = run(setup, folder, faults=options.faults, seed=options.seed)
    print(outcome, flush=True)
    broken |= bool(outcome.violations)
sys.exit(broken)
