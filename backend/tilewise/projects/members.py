"""Who may do what in a project. Without a role, nothing is allowed."""

from typing import Any, get_args

from sqlalchemy import Row, and_, bindparam, delete, select
from sqlalchemy.orm import Session

from tilewise.accounts import tokens, users
from tilewise.accounts.tables import User
from tilewise.errors import ForbiddenError, NotFoundError
from tilewise.projects.schemas import MemberIn, MemberOut
from tilewise.projects.tables import Member, Project
from tilewise.projects.terms import Role

_ROLES_WEAKEST_FIRST = get_args(Role)

CALLER = (
    tokens.OWNER.with_only_columns(User.id, User.is_admin, Project.id.label("project_id"), Member.role)
    .outerjoin_from(User, Project, Project.id == bindparam("project_id"))
    .outerjoin(Member, and_(Member.project_id == Project.id, Member.user_id == User.id))
)
"""Whose a secret is, and what they are to a project."""


def visible_projects(db: Session, *, user: User) -> list[tuple[Project, Role]]:
    membership = and_(Member.project_id == Project.id, Member.user_id == user.id)
    rows = select(Project, Member.role).join(Member, membership, isouter=user.is_admin).order_by(Project.id)
    return [(project, "admin" if user.is_admin else role) for project, role in db.execute(rows)]


def require_role(caller: Row[*tuple[Any, ...]], *, project_id: int, least: Role) -> Role:
    """Takes a row of `CALLER`."""
    role: Role | None = "admin" if caller.is_admin and caller.project_id else caller.role
    if role is None:
        raise NotFoundError(f"There is no project {project_id} that you are a member of.")
    if _ROLES_WEAKEST_FIRST.index(role) < _ROLES_WEAKEST_FIRST.index(least):
        raise ForbiddenError(
            f"This takes the role {least}, and yours is {role}. Ask an admin of the project."
        )
    return role


def list_members(db: Session, *, project_id: int) -> list[MemberOut]:
    rows = select(Member.user_id, User.name, Member.role).join(User).where(Member.project_id == project_id)
    return [MemberOut.model_validate(row) for row in db.execute(rows.order_by(User.folded_name))]


def role_of(db: Session, *, project: Project, user_id: int) -> Role | None:
    return db.scalar(select(Member.role).filter_by(project_id=project.id, user_id=user_id))


def set_member(db: Session, *, project: Project, request: MemberIn) -> MemberOut:
    user = users.get(db, name=request.name)
    db.merge(Member(project_id=project.id, user_id=user.id, role=request.role))
    return MemberOut(user_id=user.id, name=user.name, role=request.role)


def remove_member(db: Session, *, project: Project, user_id: int) -> None:
    db.execute(delete(Member).filter_by(project_id=project.id, user_id=user_id))
