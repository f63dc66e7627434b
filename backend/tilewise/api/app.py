"""The web application: the API, its documentation and the pages."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from tilewise.api import (
    accounts,
    areas,
    audit,
    browsing,
    evaluation,
    exports,
    failures,
    imports,
    intake,
    jobs,
    labels,
    leases,
    members,
    models,
    monitoring,
    pictures,
    projects,
    prompts,
    reviews,
    rounds,
    runs,
    scenes,
    tiles,
    uploads,
)
from tilewise.api.guard import Guard
from tilewise.service import Service

PAGES = Path(__file__).parent.parent / "web"

_RESOURCES = (
    accounts,
    projects,
    members,
    uploads,
    scenes,
    intake,
    areas,
    pictures,
    evaluation,
    tiles,
    leases,
    labels,
    reviews,
    imports,
    exports,
    prompts,
    browsing,
    rounds,
    runs,
    models,
    jobs,
    audit,
)


def bare_app() -> FastAPI:
    """The routes alone, which is enough to describe them."""
    app = FastAPI(
        title="Tilewise",
        version=version("tilewise"),
        description="Get a token with `tilewise tokens create NAME`; send it as `Authorization: Bearer …`.",
        docs_url=None,  # FastAPI's own pages load scripts from another host
        redoc_url=None,
        redirect_slashes=False,  # behind a proxy, a redirect would name the inner address
        generate_unique_id_function=lambda route: route.name,
    )
    for resource in _RESOURCES:
        app.include_router(resource.router, prefix="/api/v1", responses=failures.DOCUMENTED)
    app.include_router(monitoring.router, responses=failures.DOCUMENTED)
    app.get("/docs", include_in_schema=False)(documentation)
    return app


def create_app(service: Service) -> FastAPI:
    app = bare_app()
    app.state.service = service
    app.add_middleware(Guard, settings=service.settings)
    app.add_middleware(monitoring.Recorder)
    failures.install(app)
    # Only these: the API's answers are small, hold secrets, and are waited for.
    app.mount(
        "/assets", GZipMiddleware(StaticFiles(directory=PAGES / "assets", check_dir=False), compresslevel=4)
    )
    app.frontend("/", directory=PAGES, fallback="index.html", check_dir=False)
    return app


def documentation() -> FileResponse:
    return FileResponse(PAGES / "docs.html")
