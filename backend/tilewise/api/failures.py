"""From errors to responses. Every failure is {"detail": a sentence}."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import NoResultFound, OperationalError

from tilewise import errors


class Failure(BaseModel):
    detail: str


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "Refused, with the cause."}
}


def install(app: FastAPI) -> None:
    app.exception_handler(errors.TilewiseError)(_refused)
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(OperationalError)(_database_away)
    app.exception_handler(NoResultFound)(_gone)
    app.exception_handler(Exception)(_unexpected)


def response_for(error: errors.TilewiseError) -> JSONResponse:
    statuses = (errors.HTTP_STATUS.get(kind) for kind in type(error).__mro__)
    return _failure(next(filter(None, statuses)), str(error))


async def _refused(_request: Request, error: errors.TilewiseError) -> JSONResponse:
    return response_for(error)


async def _malformed(_request: Request, error: RequestValidationError) -> JSONResponse:
    return _failure(422, errors.describe_faults(error.errors(), skip=1))


async def _database_away(_request: Request, _error: OperationalError) -> JSONResponse:
    return _failure(503, "The database did not answer or is out of space. Try again shortly.")


async def _gone(_request: Request, _error: NoResultFound) -> JSONResponse:
    return _failure(404, "It was deleted while the request was under way.")


async def _unexpected(_request: Request, error: Exception) -> JSONResponse:
    if errors.is_out_of_space(error):
        return _failure(507, "The server's disk is full. Ask its operator to free some space.")
    return _failure(500, "The server failed unexpectedly. Its log has the cause.")


def _failure(status: int, detail: str) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)
