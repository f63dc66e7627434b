"""What operators' tools ask for, and the record of each request."""

import logging
import secrets
import time
from uuid import uuid4

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tilewise import schema
from tilewise.api.access import TheService, Visitor
from tilewise.errors import NotSignedInError, UnavailableError
from tilewise.operations import metrics

router = APIRouter(tags=["service"])

log = logging.getLogger("tilewise.requests")


@router.get("/healthz")
async def health() -> dict[str, str]:
    """200 while this process answers. Restarting it would not mend a database, so none is asked."""
    return {"status": "ok"}


@router.get("/readyz")
def readiness(service: TheService) -> dict[str, str]:
    """200 while the database and the file store are within reach. Labelling needs nothing else."""
    try:
        schema.require_current(service.database)
        service.files.exists("writable")
    except Exception as error:  # anyone may ask, so the cause goes only to the log
        log.warning("Not ready: %s", error)
        raise UnavailableError("The database or the file store is out of reach.") from error
    return {"status": "ok"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_metrics(service: TheService, user: Visitor, request: Request) -> Response:
    """For Prometheus, with TILEWISE_METRICS_TOKEN as its bearer token, or for an admin of the service."""
    token, presented = service.settings.metrics_token, request.headers.get("authorization", "")
    is_scraper = token and secrets.compare_digest(presented.encode(), f"Bearer {token}".encode())
    if not (is_scraper or (user and user.is_admin)):
        raise NotSignedInError("Send the metrics token, or an admin's, as 'Authorization: Bearer …'.")
    with service.database.reading() as db:
        return Response(metrics.scrape(db), media_type=CONTENT_TYPE_LATEST)


class Recorder:
    """Times and logs each request. Queries and bodies, which hold users' text, are left out."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, request_id = time.perf_counter(), 500, uuid4().hex

        async def send_and_note(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)["X-Request-Id"] = request_id
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            seconds, operation = (
                time.perf_counter() - started,
                getattr(scope.get("route"), "name", None) or "page",
            )
            metrics.REQUESTS.labels(operation, status).observe(seconds)
            if log.isEnabledFor(logging.INFO):
                facts = {
                    "request_id": request_id,
                    "operation": operation,
                    "status": status,
                    "seconds": round(seconds, 4),
                    "client": (scope["client"] or [None])[0],
                }
                log.info("%s %s", scope["method"], scope["path"], extra=facts)
