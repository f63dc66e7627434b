"""Retraining by the clock."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from tilewise.database import now
from tilewise.errors import InvalidInputError
from tilewise.projects.schemas import ScheduleIn
from tilewise.projects.tables import Project


def set_schedule(project: Project, *, schedule: ScheduleIn) -> None:
    if schedule.timezone not in available_timezones():
        raise InvalidInputError(
            f"{schedule.timezone} is not a time zone. Use a name such as Europe/Paris or UTC."
        )
    try:
        first_run = next_run(schedule.cron, schedule.timezone, after=now())
    except CronSimError as error:
        raise InvalidInputError(
            f"'{schedule.cron}' is not a cron expression ({error}). Try '0 2 * * *'."
        ) from error
    if first_run is None:
        raise InvalidInputError(f"'{schedule.cron}' names no moment that will ever come.")
    project.cron, project.timezone, project.next_run_at = schedule.cron, schedule.timezone, first_run


def clear_schedule(project: Project) -> None:
    project.cron = project.timezone = project.next_run_at = None


def take_due_slot(project: Project) -> bool:
    """Under the project's lock, so a slot fires once however many schedulers run, and once after downtime."""
    if not (project.cron and project.timezone and project.next_run_at and project.next_run_at <= now()):
        return False
    project.next_run_at = next_run(project.cron, project.timezone, after=now())
    return True


def next_run(cron: str, timezone: str, *, after: datetime) -> datetime | None:
    """A time that the clocks skip runs as they jump, and one that they repeat runs the first time."""
    # In the repeated hour, a time of day that is still to come may be one that has already run.
    moments = (moment.astimezone(UTC) for moment in CronSim(cron, after.astimezone(ZoneInfo(timezone))))
    return next((moment for moment in moments if moment > after), None)
