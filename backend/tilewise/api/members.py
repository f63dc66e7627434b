from fastapi import APIRouter

from tilewise.accounts import users
from tilewise.accounts.tables import User
from tilewise.api.access import AsAdmin, PathId
from tilewise.loop import leasing
from tilewise.projects import members
from tilewise.projects.schemas import MemberIn, MemberOut

router = APIRouter(prefix="/projects/{project_id}/members", tags=["members"])


@router.get("")
def list_members(access: AsAdmin) -> list[MemberOut]:
    with access.reading() as (db, project):
        return members.list_members(db, project_id=project.id)


@router.post("")
def set_member(access: AsAdmin, request: MemberIn) -> MemberOut:
    """Give a user a role in the project, or change it."""
    with access.locked() as (db, project):
        old = members.role_of(db, project=project, user_id=users.get(db, name=request.name).id)
        member = members.set_member(db, project=project, request=request)
        access.audit(db, "set_member", member.name, old={"role": old}, new={"role": member.role})
        return member


@router.delete("/{user_id}", status_code=204)
def remove_member(access: AsAdmin, user_id: PathId) -> None:
    """Their labels stay; their leases end."""
    with access.changing() as (db, project):
        if role := members.role_of(db, project=project, user_id=user_id):
            access.audit(
                db, "remove_member", db.get_one(User, user_id).name, old={"role": role}, new={"role": None}
            )
        members.remove_member(db, project=project, user_id=user_id)
        for reviewing in (False, True):
            leasing.release(db, project=project, user_id=user_id, reviewing=reviewing)
