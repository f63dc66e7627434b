"""Background work."""

from typing import Annotated

from typer import Option, Typer

from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName
from tilewise_cli.output import AsJson, print_rows

app = Typer(help="Watch, retry and cancel background work.", no_args_is_help=True)


@app.command("list")
def list_jobs(
    project: ProjectName,
    state: Annotated[list[str] | None, Option(help="Such as running or failed. Repeatable.")] = None,
    limit: int = 20,
    as_json: AsJson = False,
) -> None:
    """List the newest jobs."""
    jobs = credentials.project(project).get("/jobs", state=state, limit=limit)["items"]
    for job in [] if as_json else jobs:
        running = f"{job['stage']} {job['progress']:.0%}" if job["stage"] else None
        job["outcome"] = job["error"] or (job["result"]["summary"] if job["result"] else running)
    print_rows(jobs, "id kind subject state outcome", as_json=as_json)


@app.command()
def retry(project: ProjectName, job_id: int) -> None:
    """Run a failed or cancelled job again."""
    credentials.project(project).send("POST", f"/jobs/{job_id}/retry")


@app.command()
def cancel(project: ProjectName, job_id: int) -> None:
    """Stop a queued or running job."""
    credentials.project(project).send("POST", f"/jobs/{job_id}/cancel")
