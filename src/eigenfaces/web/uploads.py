"""Uploaded pictures, which stay in memory: no face is left in a temporary file."""

from collections.abc import Callable, Coroutine, Sequence
from contextlib import aclosing
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from fastapi import Request, Response, UploadFile
from fastapi.routing import APIRoute
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser

from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import Picture, load_picture
from eigenfaces.imaging.formats import SIGNATURE_BYTES, SUFFIXES, UNREAD_SUFFIXES, is_picture
from eigenfaces.sources.clutter import is_hidden
from eigenfaces.web.limits import MAX_TEXT_BYTES, is_upload

_MAX_FIELDS = 16
_MAX_FILE_NAME_LENGTH = 255


class Upload(bytes):
    """A file's content with its `name`, which the gallery puts in answers. Decoded only in its turn."""

    name: str

    @property
    def is_clutter(self) -> bool:
        """Whether a folder merely holds it beside its pictures. A damaged picture is not clutter."""
        may_be_damaged = is_named_like_a_picture(self.name) and not is_hidden(base_name(self.name))
        return not (is_picture(self[:SIGNATURE_BYTES]) or may_be_damaged)

    def picture(self) -> Picture:
        return load_picture(self, self.name)


def is_named_like_a_picture(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in SUFFIXES | UNREAD_SUFFIXES


def take(files: Sequence[UploadFile], keep_folders: bool = False) -> list[Upload]:
    uploads = []
    for number, file in enumerate(files, 1):
        with file.file as content:
            uploads.append(Upload(content.read()))
        path = (file.filename or "")[-_MAX_FILE_NAME_LENGTH:]
        uploads[-1].name = (path if keep_folders else base_name(path)) or f"picture {number}"
    return uploads


def take_one(files: Sequence[UploadFile]) -> Upload:
    return take(only_one(files))[0]


def only_one(files: Sequence[UploadFile]) -> Sequence[UploadFile]:
    if len(files) != 1:
        raise InputError(f"send one image, not {len(files)}")
    return files


def base_name(path: str) -> str:
    """The last part of a path from any system."""
    return PureWindowsPath(path).name


class InMemoryRoute(APIRoute):
    """A route whose form is never spooled to disk."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_in_memory(request: Request) -> Response:
            return await handle(_InMemoryRequest(request.scope, request.receive))

        return handle_in_memory


class _InMemoryParser(MultiPartParser):
    spool_max_size = 0  # which stands for no limit
    is_finished = False

    def on_end(self) -> None:
        self.is_finished = True


class _InMemoryRequest(Request):
    async def form(self, **_: object) -> FormData:  # type: ignore[override]
        if not is_upload(self.headers):
            raise HTTPException(415, "send pictures as multipart/form-data, as `curl -F image=@a.jpg` does")
        max_files = self.app.state.service.limits.request_files
        async with aclosing(self.stream()) as body:
            parser = _InMemoryParser(
                self.headers, body, max_files=max_files, max_fields=_MAX_FIELDS, max_part_size=MAX_TEXT_BYTES
            )
            try:
                form = await parser.parse()
            except MultiPartException as error:
                is_limit = error.message.startswith(("Too many", "Part exceeded"))
                raise HTTPException(413 if is_limit else 400, error.message) from error
        if not parser.is_finished:
            await form.close()
            raise HTTPException(400, "the form is cut off before its closing boundary")
        return form
