"""Times what users wait for, beside the peers. Exits with 1 if a target is missed or cannot be measured."""

import argparse
import os
import pkgutil
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import speed
from benchmarks.figures import Figure, megabytes

GROUPS = [module.name for module in pkgutil.iter_modules(speed.__path__)]
COLUMNS = ("", "measured", "beside", "ratio", "peak memory", "target", "")


def row_of(figure: Figure) -> str:
    cells = (
        figure.what,
        figure.measured,
        figure.beside,
        f"{figure.ratio:,.{1 if figure.ratio >= 2 else 2}f}×" if figure.ratio else "",
        megabytes(figure.peak) if figure.peak else "",
        figure.target,
        "" if figure.met is None else "met" if figure.met else "**missed**",
    )
    return f"| {' | '.join(cells)} |"


def run(group: str) -> list[Figure]:
    """Prints a Markdown table, row by row."""
    module, figures, start = import_module(f"{speed.__name__}.{group}"), [], time.monotonic()
    print(
        f"\n## {group}\n\n{module.__doc__}\n\n| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|", flush=True
    )
    with TemporaryDirectory(prefix="tilewise-bench-") as folder:
        try:
            for figure in module.measure(Path(folder)):
                figures.append(figure)
                print(row_of(figure), flush=True)
        except Exception as error:
            traceback.print_exc()
            figures.append(Figure(f"the rest of {group}", f"not measured: {type(error).__name__}", met=False))
            print(row_of(figures[-1]))
    print(f"\nThat took {time.monotonic() - start:,.0f} s.", flush=True)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"all by default: {', '.join(GROUPS)}")
    groups = parser.parse_args().groups or GROUPS
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"there is no group called {min(unknown)}. Choose from {', '.join(GROUPS)}.")
    print(f"On {os.cpu_count()} cores.")
    verdicts = [figure.met for group in groups for figure in run(group) if figure.met is not None]
    print(f"\n{sum(verdicts)} of {len(verdicts)} targets met.")
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
