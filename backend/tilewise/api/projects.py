from fastapi import APIRouter

from tilewise.api.access import AsAdmin, AsAnalyst, SignedIn, SiteAdmin, TheService
from tilewise.audit import log
from tilewise.imagery import scenes
from tilewise.loop import status
from tilewise.loop.advance import advance
from tilewise.loop.schemas import BudgetOut, StatusOut
from tilewise.operations import removal
from tilewise.projects import lifecycle, members, schedules
from tilewise.projects.schemas import BudgetIn, ProjectChange, ProjectIn, ProjectOut, ScheduleIn, ScheduleOut
from tilewise.review import doubts

router = APIRouter(prefix="/projects", tags=["projects"])

_BUDGET = ("budget", "batch", "target_f1")
_SCHEDULE = ("cron", "timezone")


@router.post("", status_code=201)
def create_project(request: ProjectIn, admin: SiteAdmin, service: TheService) -> ProjectOut:
    with service.transaction() as db:
        project = lifecycle.create(db, request=request)
        settings = log.values(project, "kind", "classes", "tile_size", "strategy", "network", *_BUDGET)
        log.record(db, "create_project", user_id=admin.id, project=project, new=settings)
        return lifecycle.describe(project, role="admin")


@router.get("")
def list_projects(user: SignedIn, service: TheService) -> list[ProjectOut]:
    """Those that the caller has a role in."""
    with service.database.reading() as db:
        return [
            lifecycle.describe(project, role=role)
            for project, role in members.visible_projects(db, user=user)
        ]


@router.get("/{project_id}")
def get_project(access: AsAnalyst) -> ProjectOut:
    with access.reading() as (_, project):
        return lifecycle.describe(project, role=access.role)


@router.patch("/{project_id}")
def change_project(access: AsAdmin, request: ProjectChange) -> ProjectOut:
    with access.changing() as (db, project):
        old = log.values(project, *ProjectChange.model_fields)
        lifecycle.change(db, project=project, request=request, has_scenes=scenes.any_in(db, project=project))
        access.audit(db, "change_project", old=old, new=log.values(project, *old))
        doubts.request(db, project=project)
    return lifecycle.describe(project, role=access.role)


@router.delete("/{project_id}", status_code=204)
def delete_project(access: AsAdmin) -> None:
    """Only while it has no ingested scene, so no label can be lost this way."""
    with access.locked() as (db, project):
        access.audit(db, "delete_project")
        keys = removal.remove(db, project=project)
    for key in keys:
        access.service.files.delete(key)


@router.get("/{project_id}/status")
def get_status(access: AsAnalyst) -> StatusOut:
    """What the loop is doing, with the budget, the open round and the live model."""
    with access.reading() as (db, project):
        return status.status(db, project=project)


@router.put("/{project_id}/budget")
def set_budget(access: AsAdmin, budget: BudgetIn) -> BudgetOut:
    """Set how many tiles may be labelled, and how many make a round."""
    with access.locked() as (db, project):
        old = log.values(project, *_BUDGET)
        lifecycle.set_budget(project, budget=budget)
        access.audit(db, "set_budget", old=old, new=log.values(project, *old))
        return status.budget(db, project, leased=advance(db, project).situation.leased)


@router.put("/{project_id}/schedule")
def set_schedule(access: AsAdmin, schedule: ScheduleIn) -> ScheduleOut:
    """Retrain by the clock, as well as after each round."""
    with access.changing() as (db, project):
        old = log.values(project, *_SCHEDULE)
        schedules.set_schedule(project, schedule=schedule)
        access.audit(db, "set_schedule", old=old, new=log.values(project, *old))
    return ScheduleOut.model_validate(project)


@router.delete("/{project_id}/schedule", status_code=204)
def clear_schedule(access: AsAdmin) -> None:
    with access.changing() as (db, project):
        old = log.values(project, *_SCHEDULE)
        schedules.clear_schedule(project)
        access.audit(db, "clear_schedule", old=old, new=log.values(project, *old))
