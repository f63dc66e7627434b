"""Writing the audit log, in the transaction of the change, and finding entries in it."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from tilewise.accounts.tables import User
from tilewise.audit.schemas import AuditFilter
from tilewise.audit.tables import AuditEntry
from tilewise.audit.terms import Action
from tilewise.projects.tables import Project

Values = Mapping[str, Any]


def record(
    db: Session,
    action: Action,
    subject: str = "",
    *,
    user_id: int | None,
    project: Project | None = None,
    old: Values | None = None,
    new: Values | None = None,
) -> None:
    """Given both `old` and `new`, it keeps the values that differ, and writes nothing if none does."""
    if old is not None and new is not None:
        changed = [name for name in new if old.get(name) != new[name]]
        if not changed:
            return
        old, new = {name: old.get(name) for name in changed}, {name: new[name] for name in changed}
    entry = AuditEntry(action=action, subject=subject, user_id=user_id)
    entry.old, entry.new = to_jsonable_python(old or {}), to_jsonable_python(new or {})
    if project:
        entry.project_id, entry.project_name = project.id, project.name
    db.add(entry)


def values(row: object, *names: str) -> Values:
    """Only what is named, so that a secret cannot reach the log by being added to a table."""
    return {name: getattr(row, name) for name in names}


def matching(wanted: AuditFilter, *, project_id: int | None) -> Select[AuditEntry]:
    """With no project, those of the whole service."""
    rows = select(AuditEntry)
    if project_id:
        rows = rows.filter_by(project_id=project_id)
    if wanted.action:
        rows = rows.filter_by(action=wanted.action)
    if wanted.user:
        rows = rows.where(AuditEntry.user.has(User.folded_name == wanted.user.casefold()))
    if wanted.since:
        rows = rows.where(AuditEntry.created_at >= wanted.since)
    if wanted.until:
        rows = rows.where(AuditEntry.created_at < wanted.until)
    return rows
