"""The routes that follow the faces before a client's camera, one frame at a time."""

from typing import Annotated, Any

from fastapi import APIRouter, Form

from eigenfaces.video.live import Live
from eigenfaces.web import schemas
from eigenfaces.web.schemas import OneImage
from eigenfaces.web.service import Served, app_state
from eigenfaces.web.sessions import Sessions
from eigenfaces.web.uploads import InMemoryRoute, take_one

router = APIRouter(prefix="/cameras", tags=["recognition"], route_class=InMemoryRoute)


Cameras = Annotated[Sessions[Live], app_state("cameras")]


@router.post("", response_model=schemas.Session)
async def open_camera(service: Served, cameras: Cameras) -> Any:
    """Start following faces. The tracks stay in memory until deleted, or unused for `camera_seconds`."""
    return {"id": cameras.open(Live(service.gallery.snapshot))}


@router.post("/{camera}", response_model=list[schemas.TrackedFace], response_model_exclude_unset=True)
async def push_frame(
    service: Served,
    cameras: Cameras,
    camera: str,
    image: OneImage,
    seconds: Annotated[float, Form(allow_inf_nan=False, description="The frame's time on any rising clock.")],
) -> Any:
    """A match for each face of the next frame, decided from its whole track so far, as `watch` decides."""
    live, upload = cameras.use(camera), take_one(image)
    faces = await service.query(lambda: live.push(upload.picture(), seconds))
    return [face.match.to_json() | {"file": upload.name, "track": face.track} for face in faces]


@router.delete("/{camera}", status_code=204)
async def close_camera(cameras: Cameras, camera: str) -> None:
    """Drop a camera's tracks and their faces."""
    cameras.close(camera)
