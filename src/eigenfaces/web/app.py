"""The routes, the page and the guards, put together."""

import math
import mimetypes
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from eigenfaces.gallery import Gallery
from eigenfaces.library.library import Folder
from eigenfaces.web import (
    batches,
    cameras,
    collection,
    explaining,
    health,
    naming,
    people,
    recognition,
    space,
)
from eigenfaces.web.guard import Guard, check_token
from eigenfaces.web.limits import Admission, Limits
from eigenfaces.web.problems import explain_errors
from eigenfaces.web.scanning import Scanner
from eigenfaces.web.schemas import ERRORS
from eigenfaces.web.service import Service
from eigenfaces.web.sessions import Sessions

_STATIC = Path(__file__).with_name("static")
_DESCRIPTION = """\
Enrol people from pictures, then identify faces as `known`, `unknown` or `not_a_face`.

Pictures are sent as multipart/form-data in the field `image`. Every error is `{"message": "..."}`.
There is no liveness check: a printed photo passes as well as a live face."""


def create_app(
    gallery: Gallery,
    *,
    token: str | None = None,
    limits: Limits | None = None,
    scan: Folder | Sequence[Folder] = (),
    exclude: Sequence[str] = (),
) -> FastAPI:
    """The ASGI app for a gallery. Without a token it answers only this machine.

    The folders of `scan` are scanned in the background once it starts, without what `exclude` matches.
    """
    if token is not None:
        check_token(token)
    limits = limits or Limits()
    service = Service(gallery, limits)
    scanner = Scanner(service.library, scan, exclude)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        scanner.start()
        yield
        scanner.stop()
        service.close()

    app = FastAPI(
        title="eigenfaces",
        version=version("eigenfaces"),
        description=_DESCRIPTION,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        # These pages load their scripts from other hosts, and traces would carry people's names away.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service, app.state.scanner = service, scanner
    app.state.edits = Sessions("edit", math.inf, limits.undo_seconds)
    app.state.batches = Sessions("batch", limits.sessions, limits.batch_seconds)
    app.state.cameras = Sessions("camera", limits.sessions, limits.camera_seconds)
    # The guard checks the token; this only puts it in the schema.
    security = [Depends(HTTPBearer(auto_error=False))] if token else []
    for routes in (recognition, batches, cameras, explaining, people, naming, collection, space, health):
        app.include_router(routes.router, prefix="/api", responses=ERRORS, dependencies=security)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    # Windows' registry may call scripts plain text, which browsers then refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    explain_errors(app, gallery)
    app.add_middleware(Admission, limits=limits)
    app.add_middleware(Guard, token=token)
    return app
