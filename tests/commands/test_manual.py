import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from typer.main import get_command

from tilewise.settings import Settings
from tilewise_cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def commands(group, words=()):
    """Each command's name, with the spellings of each of its options."""
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            shown = (one for one in command.params if one.param_type_name == "option" and not one.hidden)
            yield " ".join((*words, name)), [{*one.opts, *one.secondary_opts} for one in shown]


COMMANDS = dict(commands(get_command(app)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in map(urlsplit, re.findall(r"\]\(([^)]+)\)", prose(page))):
        if not link.scheme:
            target = page.parent / link.path if link.path else page
            assert target.exists(), link.path
            assert not link.fragment or link.fragment in anchors(target), link.geturl()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_use_real_commands_and_options(page):
    for example in re.findall(
        r"(?:^|`)tilewise ([a-z][^`#|\n]*)", page.read_text().replace("\\\n", ""), re.M
    ):
        options = [one for name, own in COMMANDS.items() if _begins_alike(example, name) for one in own]
        assert any(_begins_alike(example, name) for name in COMMANDS), example
        assert set(re.findall(r"--[\w-]+", example)) <= set().union(*options), example


def _begins_alike(example, name):
    """A group's name alone stands for all of its commands."""
    return all(word == own for word, own in zip(example.split(), name.split(), strict=False))


def test_the_reference_has_every_command_option_and_setting():
    reference = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("commands", "simulate"))
    mentioned = set(re.findall(r"--[\w-]+", reference))
    for name, options in COMMANDS.items():
        assert re.search(rf"(`|tilewise ){name}\b", reference), name
        assert all(spellings & mentioned for spellings in options), name
    settings = re.findall(r"^\| `TILEWISE_(\w+)`", (ROOT / "docs/deployment.md").read_text(), re.MULTILINE)
    assert {name.lower() for name in settings} == set(Settings.model_fields)
