"""The routes that show a picture, and why its faces got their answers."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Form, Response

from eigenfaces.errors import InputError
from eigenfaces.recognition.explanation import Explanation
from eigenfaces.recognition.panels import panels
from eigenfaces.web import schemas
from eigenfaces.web.picture_urls import png_url, preview_json
from eigenfaces.web.schemas import OneImage
from eigenfaces.web.service import Served
from eigenfaces.web.uploads import InMemoryRoute, take_one

router = APIRouter(tags=["recognition"], route_class=InMemoryRoute)

Item = TypeVar("Item")
Claim = Annotated[str | None, Form(description="Ask about this person, as `verify` does, not the nearest.")]


@router.post("/explain", response_model=list[schemas.Explanation], response_model_exclude_unset=True)
async def explain(
    service: Served,
    image: OneImage,
    name: Claim = None,
    face: Annotated[
        int | None, Form(ge=0, description="Only this face, which spares work in a crowd.")
    ] = None,
) -> Any:
    """Each face's match with the evidence that decided it, in the order of `identify`."""
    upload = take_one(image)

    def work() -> list[dict[str, Any]]:
        every = service.gallery.explain(upload, name=name)
        return list(map(explanation_json, every if face is None else [chosen(every, face, upload.name)]))

    return await service.query(work)


@router.post("/explain.png", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def explain_as_picture(
    service: Served,
    image: OneImage,
    name: Claim = None,
    face: Annotated[
        int, Form(ge=0, description="Which face, counted from 0 in the order of `identify`.")
    ] = 0,
) -> Response:
    """The picture that `eigenfaces explain` draws, for one face."""
    upload = take_one(image)

    def draw() -> bytes:
        from eigenfaces.report import explanation_png  # matplotlib would double the time to start

        return explanation_png(chosen(service.gallery.explain(upload, name=name), face, upload.name))

    return Response(await service.query(draw), media_type="image/png")


@router.post("/preview", response_model=schemas.Preview)
async def preview(
    service: Served,
    image: OneImage,
    side: Annotated[int, Form(ge=16, le=4096, description="The longest side.")] = 1400,
) -> Any:
    """The picture as the gallery sees it, upright, as a small JPEG: browsers cannot show every format."""
    upload = take_one(image)
    return await service.query(lambda: preview_json(upload.picture(), side))


def explanation_json(explanation: Explanation) -> dict[str, Any]:
    shown = panels(explanation)
    crop, residual, pictures = explanation.crop, explanation.residual, {}
    if crop is not None and residual is not None:
        (regions,) = (panel.pixels for panel in shown if panel.kind == "regions")
        pictures = {
            "crop": crop,
            "reconstruction": crop - residual,
            "residual": residual + 128,
            "regions": regions,
        }
    line = explanation.to_json()
    return line | {
        "pictures": {kind: png_url(levels) for kind, levels in pictures.items()},
        "panels": [
            {"kind": kind, "title": title, "note": note, "picture": png_url(pixels)}
            for kind, title, note, pixels in shown
        ],
        "neighbours": [
            listed | {"crop": png_url(each.crop), "seen": png_url(each.seen)}
            for listed, each in zip(line["neighbours"], explanation.neighbours, strict=True)
        ],
    }


def chosen(faces: Sequence[Item], face: int, file: str | None) -> Item:
    if face >= len(faces):
        raise InputError(f"{file}: has no face {face}; the last is {len(faces) - 1}")
    return faces[face]
