"""Who may do what in a project. Without a role, nothing is allowed."""

from typing import get_args

from sqlalchemy import Select, and_, delete, select
from sqlalchemy.orm import Session

from tilewise.accounts import users
from tilewise.accounts.tables import User
from tilewise.errors import ForbiddenError, NotFoundError
from tilewise.projects.schemas import MemberIn, MemberOut
from tilewise.projects.tables import Member, Project
from tilewise.projects.terms import Role

_ROLES_WEAKEST_FIRST = get_args(Role)


def visible_projects(db: Session, *, user: User) -> list[tuple[Project, Role]]:
    ids_and_roles = _roles(user).add_columns(Project).order_by(Project.id)
    return [(project, _effective(user, role)) for role, project in db.execute(ids_and_roles)]


def require_role(db: Session, *, user: User, project_id: int, least: Role) -> Role:
    row = db.execute(_roles(user).where(Project.id == project_id)).first()
    if row is None:
        raise NotFoundError(f"There is no project {project_id} that you are a member of.")
    role = _effective(user, row.role)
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


def _roles(user: User) -> Select[Role]:
    membership = and_(Member.project_id == Project.id, Member.user_id == user.id)
    return select(Member.role).select_from(Project).join(Member, membership, isouter=user.is_admin)


def _effective(user: User, role: Role) -> Role:
    return "admin" if user.is_admin else role
