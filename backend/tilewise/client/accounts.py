from collections.abc import Iterator

from tilewise.accounts.schemas import (
    NewTokenOut,
    PasswordChange,
    TokenIn,
    TokenOut,
    UserChange,
    UserIn,
    UserOut,
)
from tilewise.client.connection import Resource
from tilewise.projects.schemas import MemberIn, MemberOut


class Users(Resource):
    def all(self) -> Iterator[UserOut]:
        return self._api.every(UserOut, "/users")

    def add(self, user: UserIn) -> UserOut:
        return self._api.ask(UserOut, "POST", "/users", user)

    def change(self, user_id: int, changes: UserChange) -> UserOut:
        return self._api.ask(UserOut, "PATCH", f"/users/{user_id}", changes)

    def set_password(self, user_id: int, password: str) -> None:
        """Also ends the user's sessions and tokens."""
        self._api.tell("PUT", f"/users/{user_id}/password", PasswordChange(password=password))


class Tokens(Resource):
    def all(self) -> Iterator[TokenOut]:
        return self._api.every(TokenOut, "/tokens")

    def create(self, name: str) -> NewTokenOut:
        return self._api.ask(NewTokenOut, "POST", "/tokens", TokenIn(name=name))

    def revoke(self, token_id: int) -> None:
        self._api.tell("DELETE", f"/tokens/{token_id}")


class Members(Resource):
    def all(self) -> list[MemberOut]:
        return self._api.ask(list[MemberOut], "GET", "/members")

    def set(self, member: MemberIn) -> MemberOut:
        return self._api.ask(MemberOut, "POST", "/members", member)

    def remove(self, user_id: int) -> None:
        self._api.tell("DELETE", f"/members/{user_id}")
