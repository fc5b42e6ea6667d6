"""The routes that list and change people and their pictures."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Query
from fastapi.responses import JSONResponse

from eigenfaces.errors import InputError
from eigenfaces.gallery.change import person_named
from eigenfaces.gallery.enrolment import enrol, set_up_for_photos
from eigenfaces.gallery.enrolment_report import Enrolment
from eigenfaces.recognition.reading import HOLDS_VECTORS
from eigenfaces.sources.inputs import Input
from eigenfaces.sources.names import clean_name
from eigenfaces.store.faces import read_faces
from eigenfaces.web import schemas
from eigenfaces.web.picture_urls import png_url, portrait_url
from eigenfaces.web.problems import summary, without_paths
from eigenfaces.web.schemas import Box, Images, NameField, NameQuery, box_of
from eigenfaces.web.service import Served
from eigenfaces.web.uploads import InMemoryRoute, base_name, only_one, take

router = APIRouter(tags=["people"], route_class=InMemoryRoute)


@router.get("/people", response_model=list[schemas.Person], response_model_exclude_unset=True)
async def list_people(service: Served) -> Any:
    """Everybody in the gallery, by name."""
    return await service.query(lambda: [person.to_json() for person in service.gallery.people()])


@router.post("/people", response_model=schemas.Enrolment)
async def enroll(
    service: Served,
    name: NameField,
    image: Images,
    box: Box = None,
    photos: Annotated[
        bool, Form(description="These are photos, not ready-made crops. Only a first enrolment heeds it.")
    ] = False,
    dry_run: Annotated[bool, Form(description="Read and check everything, and store nothing.")] = False,
    keep_folders: Annotated[bool, Form(description="Report files with the folders in their names.")] = False,
) -> Any:
    """Add pictures to a person, new or known. It takes effect at once.

    Pictures that cannot be used are listed and the rest are enrolled. Pictures that plainly show several
    people are all refused. If none can be used the status is 422, or, without `box`, 409 if they all belong
    to somebody else.
    """
    name, uploads = clean_name(name), take(only_one(image) if box else image, keep_folders)
    inputs = [Input(upload, upload.name, name) for upload in uploads if not upload.is_clutter]

    def work() -> Enrolment:
        writer = service.gallery.writer
        # Frames from a camera are all of one size, so left to itself a new gallery may take them for crops.
        notice = set_up_for_photos(writer) if photos and not (dry_run or writer.settings().mode) else None
        notes = [notice] if notice else []
        return enrol(writer, inputs, Enrolment(notes=notes), box=box_of(box), dry_run=dry_run)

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
    status = 409 if report.conflicts and not (report.failures or box) else 422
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

    def read() -> list[dict[str, Any]]:
        gallery = service.gallery
        # Only this page's faces are read: the People view asks for one picture each of many people.
        with gallery.writer.database.read() as records:
            page = sorted(records.pictures(person=person_named(records, name)))[offset : offset + limit]
            if gallery.framing is None:
                raise InputError(f"the gallery {HOLDS_VECTORS}")
            faces = read_faces(records, gallery.framing, [picture.id for picture in page])
        return [
            {
                "id": picture.id,
                "source": base_name(picture.source),
                "learned": picture.kind == "learned",
                "crop": png_url(face.crop),
                "portrait": portrait_url(face),
            }
            for picture, face in zip(page, faces, strict=True)
        ]

    return await service.query(read)


@router.patch("/pictures", response_model=schemas.Renamed)
async def move_picture(
    service: Served, name: NameQuery, picture: Annotated[schemas.Id, Query(alias="id")], move: schemas.Move
) -> Any:
    """Give a misfiled picture to another person. It keeps its id."""
    await service.change(lambda: service.gallery.move_picture(name, picture, move.new_name))
    return {"name": clean_name(move.new_name)}


@router.delete("/pictures", response_model=schemas.Forgotten)
async def forget_pictures(
    service: Served,
    name: NameQuery,
    pictures: Annotated[list[schemas.Id], Query(alias="id", description="As listed; repeat it for several.")],
) -> Any:
    """Erase pictures. A person's last picture takes the person with it."""
    return {"forgotten": await service.change(lambda: service.gallery.forget(name, picture=pictures))}


@router.post("/refit", status_code=204)
async def refit(service: Served) -> None:
    """Fit and calibrate anew from the stored crops. The gallery also does this by itself when it is due."""
    await service.change(service.gallery.refit)
