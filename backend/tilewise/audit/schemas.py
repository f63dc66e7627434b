from datetime import datetime
from typing import Any

from pydantic import Field

from tilewise.audit.terms import Action
from tilewise.fields import Input, Moment, Name, Output


class AuditFilter(Input):
    action: Action | None = None
    user: Name | None = None
    since: Moment | None = None
    until: Moment | None = None


class AuditEntryOut(Output):
    id: int
    created_at: datetime
    user_name: str | None = Field(description="Null for a command that was run on the server itself.")
    project_id: int | None
    project_name: str | None
    action: Action = Field(description="The operation's name. `submit_label` is a correction of a label.")
    subject: str
    old: dict[str, Any] = Field(description="The values that changed, as they were.")
    new: dict[str, Any]
