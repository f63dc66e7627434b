from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field

from tilewise.fields import Input, Name, Output

NewPassword = Annotated[str, Field(min_length=10, max_length=1024)]


class Credentials(Input):
    name: Name
    password: Annotated[str, Field(max_length=1024)]


class SetupIn(Input):
    token: Name
    name: Name
    password: NewPassword


class SetupOut(Output):
    needed: bool


class UserIn(Input):
    name: Name
    password: NewPassword
    is_admin: bool = Field(default=False, description="An admin of every project, who can also add users.")


class PasswordChange(Input):
    password: NewPassword


class UserChange(Input):
    is_admin: bool | None = None
    disabled: bool | None = Field(default=None, description="Also ends their sessions and tokens.")


class UserOut(Output):
    id: int
    uuid: UUID = Field(description="Unlike the id, no other installation has it. Keep unsent work under it.")
    name: str
    is_admin: bool
    disabled: bool


class TokenIn(Input):
    name: Name


class TokenOut(Output):
    id: int
    name: str
    created_at: datetime


class NewTokenOut(TokenOut):
    secret: str = Field(description="Shown only this once. Send it as `Authorization: Bearer …`.")
