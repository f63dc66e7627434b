from typing import Annotated

from fastapi import APIRouter, Depends

from tilewise.api.access import AsAdmin, SiteAdmin, TheService
from tilewise.api.paging import Paging
from tilewise.audit import log
from tilewise.audit.schemas import AuditEntryOut, AuditFilter
from tilewise.fields import Page

router = APIRouter(tags=["audit"])

Wanted = Annotated[AuditFilter, Depends()]


@router.get("/audit")
def list_audit(_admin: SiteAdmin, service: TheService, paging: Paging, wanted: Wanted) -> Page[AuditEntryOut]:
    """The whole service's audit log, deleted projects included, newest first."""
    with service.database.reading() as db:
        rows = log.matching(wanted, project_id=None)
        return paging.page(db, rows, AuditEntryOut.model_validate, newest_first=True)


@router.get("/projects/{project_id}/audit")
def list_project_audit(access: AsAdmin, paging: Paging, wanted: Wanted) -> Page[AuditEntryOut]:
    """The project's audit log, newest first."""
    with access.reading() as (db, project):
        rows = log.matching(wanted, project_id=project.id)
        return paging.page(db, rows, AuditEntryOut.model_validate, newest_first=True)
