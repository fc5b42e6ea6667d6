"""Turning errors into replies that give the cause, and nothing about the server's files."""

import os
import re
from collections.abc import Mapping, Sequence

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from eigenfaces.errors import EigenfacesError, InputError, LimitError, MissingExtraError, NotFoundError
from eigenfaces.gallery import Gallery

# The first that fits. Any other error is the store's: a full disk, a lock, a damaged file.
_STATUSES = ((LimitError, 413), (InputError, 422), (NotFoundError, 404), (MissingExtraError, 415))
_STORE_STATUS = 503
_QUOTED_CAUSES = 5
# A conflict names the file that the stored picture came from, which may lie on the server.
_EARLIER_SOURCE = re.compile(r"(?<=the same picture) \(.*\)(?= is already)", re.DOTALL)
# Advice to use one of the command's options is of no use to a client.
_OPTION_ADVICE = re.compile(r"; [^;]* --[a-z][a-z-]+( N)?$")
# A message about a scanned photo starts with its whole path.
_LEADING_FOLDERS = re.compile(r"^(?:[A-Za-z]:)?[/\\](?:.*?[/\\])??(?=[^/\\]*: )")


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"message": message.encode(errors="replace").decode()}, status, headers)


def summary(causes: Sequence[str]) -> str:
    rest = [f"and {len(causes) - _QUOTED_CAUSES} more"] if len(causes) > _QUOTED_CAUSES else []
    return "; ".join([*causes[:_QUOTED_CAUSES], *rest])


def without_paths(message: str, gallery: Gallery) -> str:
    places = (
        (gallery.path.absolute(), "the gallery"),
        (gallery.path, "the gallery"),
        (os.environ.get("EIGENFACES_YUNET"), "the detector's file"),
        (os.environ.get("EIGENFACES_SFACE"), "the network's file"),
    )
    for path, words in places:
        message = message.replace(f"{path}: ", f"{words}: ") if path else message
    for unwanted in (_EARLIER_SOURCE, _OPTION_ADVICE, _LEADING_FOLDERS):
        message = unwanted.sub("", message)
    return message


def explain_errors(app: FastAPI, gallery: Gallery) -> None:
    """Make every error a `{"message": ...}` reply."""

    @app.exception_handler(EigenfacesError)
    async def ours(_: Request, error: EigenfacesError) -> JSONResponse:
        status = next((status for kind, status in _STATUSES if isinstance(error, kind)), _STORE_STATUS)
        return problem(status, without_paths(str(error), gallery))

    @app.exception_handler(HTTPException)
    async def refusal(_: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, without_paths(error.detail, gallery), error.headers)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        return problem(422, summary([_complaint(fault) for fault in error.errors()]))

    @app.exception_handler(MemoryError)
    async def exhausted(*_: object) -> JSONResponse:
        return problem(503, "the server is out of memory; send fewer or smaller pictures")

    @app.exception_handler(Exception)
    async def unexpected(*_: object) -> JSONResponse:
        return problem(500, "the server failed; its terminal shows why")


def _complaint(fault: Mapping) -> str:
    field = [part for part in fault["loc"] if isinstance(part, str)][-1]
    if field == "image":
        return "image: send the picture itself as a file, as `curl -F image=@photo.jpg` does"
    if field == "box":
        return "box: give x,y,width,height in whole pixels, as `identify` gave them"
    return f"{field}: {fault['msg']}"
