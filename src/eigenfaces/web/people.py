"""The routes that list and change people and their pictures."""

from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Query
from fastapi.responses import JSONResponse

from eigenfaces.errors import InputError
from eigenfaces.gallery import Gallery
from eigenfaces.gallery.enrolment import Enrolment
from eigenfaces.imaging.decode import encode_png
from eigenfaces.imaging.thumbnails import data_url
from eigenfaces.sources.names import clean_name
from eigenfaces.web import schemas
from eigenfaces.web.problems import summary, without_paths
from eigenfaces.web.schemas import Images, NameField, NameQuery
from eigenfaces.web.service import Served
from eigenfaces.web.uploads import InMemoryRoute, base_name, take, take_one

router = APIRouter(tags=["people"], route_class=InMemoryRoute)

_BOX = r"^\[?\s*\d{1,9}(\s*,\s*\d{1,9}){3}\s*\]?$"


@router.get("/people", response_model=list[schemas.Person], response_model_exclude_unset=True)
async def list_people(service: Served) -> Any:
    """Everybody in the gallery, by name."""
    return await service.query(lambda: [person.to_json() for person in service.gallery.people()])


@router.post("/people", response_model=schemas.Enrolment)
async def enroll(
    service: Served,
    name: NameField,
    image: Images,
    box: Annotated[
        str | None,
        Form(pattern=_BOX, description="`x,y,width,height`, as `identify` gave it: which face of one photo."),
    ] = None,
    photos: Annotated[
        bool, Form(description="These are photos, not ready-made crops. Only a first enrolment heeds it.")
    ] = False,
) -> Any:
    """Add pictures to a person, new or known. It takes effect at once.

    Pictures that cannot be used are listed and the rest are enrolled. If none can be used the status is 422,
    or, without `box`, 409 if they all belong to somebody else.
    """
    name, uploads = clean_name(name), [take_one(image)] if box else take(image)

    def work() -> Enrolment:
        with _enrolling(service.gallery, photos) as gallery:
            if box:
                return gallery.enroll(name, uploads, box=[int(side) for side in box.strip("[]").split(",")])
            return gallery.enroll_all({name: [upload for upload in uploads if not upload.is_clutter]})

    report = await service.change(work)
    for problems in (report.failures, report.conflicts):
        problems[:] = [
            each._replace(message=without_paths(each.message, service.gallery)) for each in problems
        ]
    report.skipped += [upload.name for upload in uploads if upload.is_clutter]
    if report.added or report.duplicates:
        return report.to_json()
    causes = [each.message for each in report.problems] + [
        f"{file}: not a picture" for file in report.skipped
    ]
    status = 409 if report.conflicts and not report.failures else 422
    return JSONResponse(report.to_json() | {"message": summary(causes)}, status)


@router.patch("/people", response_model=schemas.Renamed)
async def rename(service: Served, name: NameQuery, renaming: schemas.Renaming) -> Any:
    """Change a name. A name that is taken gives 409, unless `merge` is true."""
    name, new_name = clean_name(name), clean_name(renaming.new_name)
    try:
        await service.change(lambda: service.gallery.rename(name, new_name, merge=renaming.merge))
    except InputError as error:
        message = f"{new_name!r} is already enrolled; set `merge` if they are one person"
        raise HTTPException(409, message) from error
    return {"name": new_name}


@router.delete("/people", response_model=schemas.Forgotten)
async def forget(service: Served, whom: Annotated[schemas.Whom, Query()]) -> Any:
    """Erase a person from the gallery's file and from its model. It cannot be undone."""
    return {"forgotten": await service.change(lambda: service.gallery.forget(whom.name))}


@router.get("/pictures", response_model=list[schemas.Picture])
async def list_pictures(
    service: Served,
    name: NameQuery,
    offset: Annotated[int, Query(ge=0, description="How many to pass over.")] = 0,
    limit: Annotated[int, Query(ge=1, le=1000, description="How many to list at most.")] = 100,
) -> Any:
    """A person's stored crops, in the order of enrolment."""
    return await service.query(
        lambda: [
            picture.to_json()
            | {"source": base_name(picture.source), "crop": data_url(encode_png(picture.crop))}
            for picture in service.gallery.pictures(name)[offset : offset + limit]
        ]
    )


@router.delete("/pictures", response_model=schemas.Forgotten)
async def forget_picture(
    service: Served, name: NameQuery, picture: Annotated[int, Query(alias="id", description="As listed.")]
) -> Any:
    """Erase one picture. A person's last picture takes the person with it."""
    return {"forgotten": await service.change(lambda: service.gallery.forget(name, picture=picture))}


@router.post("/refit", status_code=204)
async def refit(service: Served) -> None:
    """Fit and calibrate anew from the stored crops. The gallery also does this by itself when it is due."""
    await service.change(service.gallery.refit)


def _enrolling(gallery: Gallery, photos: bool) -> AbstractContextManager[Gallery]:
    # Frames from a camera are all of one size, so left to itself a new gallery may take them for crops.
    snapshot = gallery.snapshot()
    if photos and snapshot.framing is None and snapshot.settings.mode is None:
        return Gallery(gallery.path, photos=True, create=False)
    return nullcontext(gallery)
