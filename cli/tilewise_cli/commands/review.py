"""The quality of labels, and the audit log."""

from datetime import datetime
from itertools import islice
from typing import Annotated, Any

from pydantic_core import to_json
from typer import Argument, Option, Typer, echo

from tilewise.audit.schemas import AuditEntryOut, AuditFilter
from tilewise.projects.schemas import ProjectChange
from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName
from tilewise_cli.options import given
from tilewise_cli.output import AsJson, print_facts, print_json, print_rows

app = Typer()
review = Typer(help="Reviews, second opinions and each analyst's work.", no_args_is_help=True)
app.add_typer(review, name="review")

_MOMENTS = ["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"]
Since = Annotated[
    datetime | None, Option(formats=_MOMENTS, metavar="DATE", help="Local time, such as 2027-01-31.")
]
Until = Annotated[datetime | None, Option(formats=_MOMENTS, metavar="DATE", help="Up to, but not including.")]


@review.command()
def status(
    project: ProjectName,
    share: Annotated[
        float | None, Option(min=0, max=1, help="Review this share of analysts' labels.")
    ] = None,
    second_opinions: Annotated[
        float | None, Option(min=0, max=1, help="Ask another analyst, blind, for this share of new labels.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what waits for review, or change how much does."""
    client = credentials.project(project)
    changes = given(review_share=share, second_opinion_share=second_opinions)
    settings = client.change(ProjectChange(**changes)) if changes else client.settings()
    shares = settings.model_dump(include={"review_share", "second_opinion_share"})
    backlog = client.reviews.quality().backlog
    if as_json:
        print_json(shares | {"backlog": backlog})
    else:
        print_facts(shares | {f"waiting: {name}": count for name, count in backlog})


@review.command("list")
def list_reviews(
    project: ProjectName,
    tile: Annotated[int | None, Option(help="Only this tile's.")] = None,
    as_json: AsJson = False,
) -> None:
    """List reviewers' verdicts, newest first."""
    reviews = credentials.project(project).reviews.all(tile_id=tile)
    print_rows(reviews, "created_at tile_id user_name verdict applied comment", as_json=as_json)


@review.command()
def agreement(project: ProjectName, as_json: AsJson = False) -> None:
    """Show how far blind second opinions agree with the first, overall and for each analyst."""
    quality = credentials.project(project).reviews.quality()
    if as_json:
        print_json(quality.model_dump(exclude={"backlog"}))
    elif quality.analysts:
        rows = [{"user_name": "(everyone)", **dict(quality.agreement)}, *map(dict, quality.analysts)]
        print_rows(rows, "user_name tiles agreed kappa f1 in_first in_second in_both", as_json=False)
    else:
        echo(
            "No tile has a second opinion yet. Ask for some with `tilewise review status --second-opinions`."
        )


@review.command()
def throughput(
    project: ProjectName, since: Since = None, until: Until = None, as_json: AsJson = False
) -> None:
    """Show each person's work, and what reviewers made of it."""
    rows = credentials.project(project).reviews.throughput(**_period(since, until))
    columns = (
        "labels skips second_opinions reviews hours median_seconds per_hour accepted corrected sent_back"
    )
    print_rows(rows, f"user_name {columns}", as_json=as_json)


@app.command()
def audit(
    project: Annotated[str | None, Argument(help="Its name or id.", show_default="the whole service")] = None,
    action: Annotated[str | None, Option(help="Such as set_budget or export_labels.")] = None,
    user: str | None = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int, Option(min=0, help="How many entries at most; 0 for all.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Show who changed what and who exported, newest first."""
    wanted = AuditFilter.model_validate({"action": action, "user": user, **_period(since, until)})
    source = credentials.project(project) if project else credentials.server()
    entries = islice(source.audit.all(wanted), limit or None)
    columns = f"created_at user_name {'' if project else 'project_name'} action subject change"
    print_rows(entries if as_json else map(_with_change, entries), columns, as_json=as_json)


def _period(since: datetime | None, until: datetime | None) -> dict[str, datetime | None]:
    return {"since": since and since.astimezone(), "until": until and until.astimezone()}


def _with_change(entry: AuditEntryOut) -> dict[str, Any]:
    def spelled(name: str) -> str:
        sides = [side[name] for side in (entry.old, entry.new) if name in side]
        return f"{name}: {' -> '.join(to_json(value).decode() for value in sides)}"

    return {**dict(entry), "change": "; ".join(map(spelled, entry.old | entry.new))}
