"""The routes over the scanned photos. A photo is reached by the id of a face in it, never by a path."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.imaging.decode import load_picture
from eigenfaces.imaging.thumbnails import data_url
from eigenfaces.library.assigning import Edit
from eigenfaces.library.library import Library
from eigenfaces.web import schemas
from eigenfaces.web.picture_urls import preview_json
from eigenfaces.web.scanning import Scanning
from eigenfaces.web.service import Served, app_state
from eigenfaces.web.sessions import Sessions
from eigenfaces.web.uploads import base_name

router = APIRouter(prefix="/collection", tags=["collection"])

_MOST_LISTED = 1000
_PHOTO_SIDE = 2000


Edits = Annotated[Sessions[Edit], app_state("edits")]


@router.get("", response_model=schemas.Collection)
async def overview(service: Served) -> Any:
    """The people and the unnamed groups among the scanned faces, the largest first."""
    found = await service.browse(service.library.overview)
    return found._asdict() | {
        kind: [each._asdict() for each in getattr(found, kind)] for kind in ("people", "groups")
    }


@router.get("/faces", response_model=list[schemas.ScannedFace])
async def list_faces(
    service: Served,
    name: str | None = None,
    group: schemas.Id | None = None,
    offset: Annotated[schemas.Id, Query(description="How many to pass over.")] = 0,
    limit: Annotated[int, Query(ge=1, le=_MOST_LISTED, description="How many to list at most.")] = 100,
) -> Any:
    """The faces of the person `name`, the surest first, or of an unnamed `group`."""
    faces = await service.browse(
        lambda: service.library.faces(name=name, group=group, offset=offset, limit=limit)
    )
    return [face._asdict() | {"file": base_name(face.file)} for face in faces]


@router.get("/thumbnails", response_model=dict[int, schemas.DataUrl])
async def thumbnails(
    service: Served, faces: Annotated[list[schemas.Id], Query(alias="face", max_length=_MOST_LISTED)]
) -> Any:
    """A small picture of each face, by its id."""
    found = await service.query(lambda: service.library.thumbnails(faces))
    return {face: data_url(jpeg, "image/jpeg") for face, jpeg in found.items()}


@router.get("/photo", response_model=schemas.Preview)
async def photo(service: Served, face: schemas.Id) -> Any:
    """The scanned photo that a face is in, upright and reduced. 404 if its file has changed since."""
    return await service.query(
        lambda: preview_json(load_picture(service.library.read_photo(face), "the photo"), _PHOTO_SIDE)
    )


@router.post("/edits", response_model=schemas.Edited)
async def edit(service: Served, edits: Edits, body: schemas.Edit) -> Any:
    """Name a group, confirm or reject faces as a person, or take faces out of their group."""
    done = await service.change(lambda: _apply(service.library, body))
    return {"id": edits.open(done), "faces": done.faces, "enrolled": done.enrolled}


@router.delete("/edits/{edit}", status_code=204)
async def undo(service: Served, edits: Edits, edit: str) -> None:
    """Take an edit back, with the pictures that it enrolled, within `undo_seconds` of making it."""
    done = edits.use(edit)
    await service.change(lambda: service.library.undo(done))
    edits.close(edit)


@router.post("/scan", status_code=204)
async def scan_again(scanner: Scanning) -> None:
    """Look for new and changed photos in the folders of `serve --scan`. `health` shows the progress."""
    if scanner.status is None:
        raise NotFoundError("the service was started without a folder to scan")
    scanner.start()


def _apply(library: Library, body: schemas.Edit) -> Edit:
    match body:
        case schemas.Edit(action="name", group=int(group), name=str(name)):
            return library.name(group, name)
        case schemas.Edit(action="confirm", faces=[_, *_], name=str(name)):
            return library.confirm(body.faces, name)
        case schemas.Edit(action="reject", faces=[_, *_], name=str(name)):
            return library.reject(body.faces, name)
        case schemas.Edit(action="ungroup", faces=[_, *_]):
            return library.ungroup(body.faces)
    raise InputError(
        "`name` needs a group and a name, `confirm` and `reject` faces and a name, `ungroup` faces"
    )
