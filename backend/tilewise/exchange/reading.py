"""What one import has met so far: its formats, its categories, and all that it leaves out."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from tilewise.errors import InvalidInputError
from tilewise.exchange.schemas import Category, Problem
from tilewise.projects.terms import Kind

MOST_LISTED = 1000
NAMES_SHOWN = 5


class Reading:
    def __init__(self, *, kind: Kind, classes: Sequence[str], renamed: Mapping[str, str]) -> None:
        self.kind, self.classes = kind, list(classes)
        self.formats: set[str] = set()
        self.notes: list[str] = []
        self.left_out = 0
        self._renamed = renamed
        self._class_by_key = {_key(name): name for name in classes}
        self._class_by_key |= {_key(old): new for old, new in renamed.items()}
        self._categories: dict[str, Category] = {}
        self._problems: dict[str, Problem] = {}

    def class_of(self, category: str, *, count: int = 1, unnamed: bool = False) -> str | None:
        """Counts a category. That of `unnamed` things is a stand-in, and fits a project's only class."""
        key = _key(category)
        if key not in self._categories:
            only = self.classes[0] if unnamed and len(self.classes) == 1 else None
            name = self._class_by_key.get(key, only)
            self._categories[key] = Category(name=category, count=0, class_name=name)
        self._categories[key].count += count
        return self._categories[key].class_name

    def is_class(self, category: str) -> bool:
        return _key(category) in self._class_by_key

    def classes_of(self, categories: Iterable[str], *, unnamed: bool = False) -> dict[str, str]:
        """Counts each time that a category comes. Those with no class are not in the answer."""
        counted = Counter(categories).items()
        found = {name: self.class_of(name, count=count, unnamed=unnamed) for name, count in counted}
        return {category: name for category, name in found.items() if name}

    def classes_in(self, listed: object) -> set[str]:
        """Takes categories as a list, as JSON text, or with commas or semicolons between them."""
        with suppress(ValueError, RecursionError):
            listed = json.loads(listed) if isinstance(listed, str) else listed
        names = listed if isinstance(listed, list) else [listed, *re.split("[,;|]", str(listed))]
        return {self._class_by_key[key] for name in names if (key := _key(str(name))) in self._class_by_key}

    def check_categories(self) -> None:
        listed = ", ".join(category.name for category in self.categories[:50])
        if misspelt := [name for name in self._renamed if listed and _key(name) not in self._categories]:
            raise InvalidInputError(f"There is no category {misspelt[0]}. The categories are {listed}.")
        if listed and not any(category.class_name for category in self._categories.values()):
            raise InvalidInputError(
                f"No category ({listed}) is named as a class ({', '.join(self.classes)}). "
                "Say which category is which class."
            )

    def leave_out(self, name: str, cause: object) -> None:
        self.left_out += 1
        if str(cause) not in self._problems and len(self._problems) < MOST_LISTED:
            self._problems[str(cause)] = Problem(cause=str(cause), count=0, names=[])
        if problem := self._problems.get(str(cause)):
            problem.count += 1
            problem.names += [name] if len(problem.names) < NAMES_SHOWN else []

    def note(self, text: str) -> None:
        if len(self.notes) < MOST_LISTED and text not in self.notes:
            self.notes.append(text)

    @property
    def categories(self) -> list[Category]:
        return list(self._categories.values())[:MOST_LISTED]

    @property
    def problems(self) -> list[Problem]:
        return list(self._problems.values())


def _key(category: str) -> str:
    return category.strip().casefold()
