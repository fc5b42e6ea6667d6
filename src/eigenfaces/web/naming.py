"""The route that says whose pictures a client's files are, by the rules of `eigenfaces enroll`."""

from typing import Annotated, Any

from fastapi import APIRouter, File, Form, UploadFile
from pydantic import StringConstraints, TypeAdapter, ValidationError

from eigenfaces.errors import InputError, LimitError
from eigenfaces.sources.clutter import lies_in_clutter
from eigenfaces.sources.naming import PASSED_OVER, NamesFrom, Naming, names_for
from eigenfaces.web import schemas
from eigenfaces.web.service import Served
from eigenfaces.web.uploads import InMemoryRoute, is_named_like_a_picture

router = APIRouter(tags=["people"], route_class=InMemoryRoute)

_MAX_BYTES = 2**24
_UNSORTED: dict[str, str | None] = {"problem": "lies in a folder of unsorted pictures"}
_PATHS = TypeAdapter(list[Annotated[str, StringConstraints(pattern=r"^[^/]+(/[^/]+){0,63}$")]])


@router.post("/names", response_model=list[schemas.Naming])
async def name_files(
    service: Served,
    paths: Annotated[UploadFile, File(description='A JSON list such as `["club/Ada/1.jpg"]`, as a file.')],
    names_from: Annotated[NamesFrom | None, Form(description="As `enroll --names-from`.")] = None,
) -> Any:
    """Who each file would be enrolled as, going by its path on the client. Nothing is opened or changed."""
    if (paths.size or 0) > _MAX_BYTES:
        raise LimitError(f"the list of paths is past {_MAX_BYTES >> 20} MiB; take fewer folders at a time")
    try:
        listed = _PATHS.validate_json(await paths.read())
    except ValidationError as error:
        raise InputError("paths: send a JSON list of relative paths with forward slashes") from error
    return await service.query(lambda: _named(listed, names_from))


def _named(paths: list[str], names_from: NamesFrom | None) -> list[dict[str, str | None]]:
    # Some data sets, such as Yale's, have no suffixes at all.
    pictures = [path for path in paths if is_named_like_a_picture(path)] or paths
    namings = dict(zip(pictures, _names_for_drop(pictures, names_from), strict=True))

    def describe(path: str) -> dict[str, str | None]:
        if lies_in_clutter(path.split("/")):
            return {"skipped": "hidden, or in a system folder"}
        if path not in namings:
            return {"skipped": "not named like a picture"}
        return _UNSORTED if namings[path] == PASSED_OVER else namings[path]._asdict()

    return list(map(describe, paths))


def _names_for_drop(paths: list[str], names_from: NamesFrom | None) -> list[Naming]:
    """A single folder with people's folders and loose pictures in it is read as `enroll FOLDER` reads it."""
    split = [tuple(path.split("/")) for path in paths]
    tops, inner = {path[0] for path in split}, {path[1] for path in split if len(path) > 2}
    if len(tops) == 1 and len(inner) > 1 and min(map(len, split)) == 2:
        return names_for([path[1:] for path in split], names_from, tops.pop())
    return names_for(split, names_from)
