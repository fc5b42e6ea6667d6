"""The routes that answer for pictures."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Form

from eigenfaces.errors import InputError
from eigenfaces.recognition.identification import answer_all
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.sources.inputs import in_order
from eigenfaces.web import schemas
from eigenfaces.web.problems import summary, without_paths
from eigenfaces.web.schemas import Box, Images, NameField, OneImage, box_of
from eigenfaces.web.service import Served, Service
from eigenfaces.web.uploads import InMemoryRoute, Upload, take, take_one

router = APIRouter(tags=["recognition"], route_class=InMemoryRoute)


@router.post("/identify", response_model=list[schemas.Match], response_model_exclude_unset=True)
async def identify(
    service: Served,
    image: Images,
    top: Annotated[int, Form(ge=0, description="Also list this many candidates for each face.")] = 0,
    box: Box = None,
) -> Any:
    """One match for each face, picture after picture, the largest face first.

    A picture without a face gives one `not_a_face`. One that cannot be read gives one `error`; if none can
    be read, the status is 4xx.
    """
    uploads = [take_one(image)] if box else take(image)
    if len(uploads) == 1:
        matches = await service.query(lambda: service.gallery.identify(uploads[0], top=top, box=box_of(box)))
    else:
        matches = await service.query_snapshot(
            lambda snapshot: _identify_all(service, snapshot, uploads, top)
        )
    return [match.to_json() for match in matches]


@router.post("/verify", response_model=schemas.Match, response_model_exclude_unset=True)
async def verify(service: Served, name: NameField, image: OneImage) -> Any:
    """Whether a picture shows one person: the outcome is `known` only if it does. The score is theirs."""
    upload = take_one(image)
    return await service.query(lambda: service.gallery.verify(name, upload).to_json())


def _identify_all(service: Service, snapshot: Snapshot, uploads: list[Upload], top: int) -> list[Match]:
    matches = [
        replace(match, message=without_paths(match.message, service.gallery)) if match.message else match
        for found in answer_all(lambda: snapshot, top, in_order(uploads))
        for match in found
    ]
    if all(match.message for match in matches):
        raise InputError(summary([match.message or "" for match in matches]))
    return matches
