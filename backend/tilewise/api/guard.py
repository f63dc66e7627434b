"""What every request passes before a route sees it, and the headers that every response carries."""

import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tilewise.api.failures import response_for
from tilewise.errors import ForbiddenError
from tilewise.settings import Settings

MAX_JSON_BYTES = 8 * 2**20

_UPLOAD_PATH = re.compile(r"/api/v1/projects/\d+/uploads")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        app = self._app
        if scope["method"] not in ("GET", "HEAD") and not self._is_from_here(headers):
            cause = "The request came from another site's page. Behind a proxy, set TILEWISE_PUBLIC_URL."
            app = response_for(ForbiddenError(cause))
        limit = self._settings.max_upload_bytes if _UPLOAD_PATH.fullmatch(scope["path"]) else MAX_JSON_BYTES
        await app(scope, _limited(receive, headers, limit), _with_headers(send, scope["path"]))

    def _is_from_here(self, headers: Headers) -> bool:
        """Browsers name the origin of every request that can change anything; other clients name none."""
        origin = headers.get("origin")
        if origin is None or origin.partition("://")[2] == headers.get("host"):
            return True
        public = urlsplit(str(self._settings.public_url or ""))
        return bool(public.netloc) and origin == f"{public.scheme}://{public.netloc}"


def _limited(receive: Receive, headers: Headers, limit: int) -> Receive:
    announced, received = int(headers.get("content-length", 0)), 0

    async def receive_within_limit() -> Message:
        nonlocal received
        if announced <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        # FastAPI lets only this kind of error out of reading a body.
        raise HTTPException(413, f"The request is larger than the limit of {limit:,} bytes.")

    return receive_within_limit


def _with_headers(send: Send, path: str) -> Send:
    # The names of built assets change with their content.
    caching = "max-age=31536000, immutable" if path.startswith("/assets/") else "no-store"

    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS)
            headers.setdefault("Cache-Control", caching if message["status"] < 400 else "no-store")
        await send(message)

    return send_with_headers
