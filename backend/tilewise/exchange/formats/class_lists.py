"""The files that name the numbers in YOLO labels and masks."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

import yaml

from tilewise.errors import InvalidInputError
from tilewise.exchange.names import suffix_of
from tilewise.raster.source import Source
from tilewise.spreadsheets import read_text

MAX_BYTES = 2**20


def is_class_list(name: str) -> bool:
    return (
        suffix_of(name) in (".yaml", ".yml", ".names") or PureWindowsPath(name).name.lower() == "classes.txt"
    )


def read_class_list(sources: Sequence[Source]) -> dict[int, str]:
    """Names by number, from 0; empty if no file gives any."""
    lists = [(source.name, names) for source in sources if (names := _names_in(source))]
    for name, names in lists:
        if names != lists[0][1]:
            raise InvalidInputError(f"{lists[0][0]} and {name} list different classes. Import them apart.")
    return lists[0][1] if lists else {}


def _names_in(source: Source) -> dict[int, str]:
    text = read_text(source.path, name=source.name, most_bytes=MAX_BYTES)
    if suffix_of(source.name) not in (".yaml", ".yml"):
        return dict(enumerate(filter(None, (line.strip() for line in text.splitlines()))))
    refusal = InvalidInputError(f"{source.name} is not YAML with a list of classes under `names`. Mend it.")
    try:
        content = yaml.load(text, yaml.BaseLoader)  # builds only text, so a class called `no` keeps its name
        names = content.get("names", []) if isinstance(content, dict) else []
        numbered = {
            int(number): name
            for number, name in (names.items() if isinstance(names, dict) else enumerate(names))
        }
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise refusal from error
    if isinstance(names, str) or not all(isinstance(name, str) for name in numbered.values()):
        raise refusal
    return numbered
