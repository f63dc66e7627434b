"""Background work."""

from itertools import islice
from typing import Annotated

from pydantic import TypeAdapter
from typer import Option, Typer

from tilewise.jobs.schemas import JobOut
from tilewise.jobs.terms import JobState
from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName
from tilewise_cli.output import AsJson, print_rows

app = Typer(help="Watch, retry and cancel background work.", no_args_is_help=True)


@app.command("list")
def list_jobs(
    project: ProjectName,
    state: Annotated[list[str] | None, Option(help="Such as running or failed. Repeatable.")] = None,
    limit: Annotated[int, Option(min=1)] = 20,
    as_json: AsJson = False,
) -> None:
    """List the newest jobs."""
    states = TypeAdapter(list[JobState]).validate_python(state or [])
    jobs = islice(credentials.project(project).jobs.all(states=states), limit)
    rows = jobs if as_json else (dict(job, outcome=outcome_of(job)) for job in jobs)
    print_rows(rows, "id kind subject state outcome", as_json=as_json)


@app.command()
def retry(project: ProjectName, job_id: int) -> None:
    """Run a failed or cancelled job again."""
    credentials.project(project).jobs.retry(job_id)


@app.command()
def cancel(project: ProjectName, job_id: int) -> None:
    """Stop a queued or running job."""
    credentials.project(project).jobs.cancel(job_id)


def outcome_of(job: JobOut) -> str | None:
    running = f"{job.stage} {job.progress:.0%}" if job.stage else None
    return job.error or (job.result["summary"] if job.result else running)
