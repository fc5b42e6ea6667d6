"""The routes that show a picture, and why its faces got their answers."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from eigenfaces.errors import InputError
from eigenfaces.recognition.explanation import Explanation
from eigenfaces.web import schemas
from eigenfaces.web.schemas import OneImage
from eigenfaces.web.service import Served
from eigenfaces.web.shown import jpeg_url, png_url
from eigenfaces.web.uploads import InMemoryRoute, take_one

router = APIRouter(tags=["recognition"], route_class=InMemoryRoute)

Claim = Annotated[str | None, Form(description="Ask about this person, as `verify` does, not the nearest.")]


@router.post("/explain", response_model=list[schemas.Explanation], response_model_exclude_unset=True)
async def explain(service: Served, image: OneImage, name: Claim = None) -> Any:
    """Each face's match with the evidence that decided it, in the order of `identify`."""
    upload = take_one(image)
    return await service.query(
        lambda: [_to_json(each) for each in service.gallery.explain(upload, name=name)]
    )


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

        explanations = service.gallery.explain(upload, name=name)
        if face >= len(explanations):
            raise InputError(f"{upload.name}: has no face {face}; the last is {len(explanations) - 1}")
        return explanation_png(explanations[face])

    return Response(await service.query(draw), media_type="image/png")


@router.post("/preview", response_model=schemas.Preview)
async def preview(
    service: Served,
    image: OneImage,
    side: Annotated[int, Form(ge=16, le=4096, description="The longest side.")] = 1400,
) -> Any:
    """The picture as the gallery sees it, upright, as a small JPEG: browsers cannot show every format."""
    upload = take_one(image)

    def reduce() -> dict[str, Any]:
        picture = upload.picture()
        return {"size": picture.size, "picture": jpeg_url(picture, side)}

    return await service.query(reduce)


def _to_json(explanation: Explanation) -> dict[str, Any]:
    from eigenfaces.recognition.panels import tinted

    crop, residual, regions, pictures = explanation.crop, explanation.residual, explanation.regions, {}
    if crop is not None and residual is not None and regions is not None:
        pictures = {
            "crop": crop,
            "reconstruction": crop - residual,
            "residual": residual + 128,
            "regions": tinted(crop, regions),
        }
    return explanation.match.to_json() | {
        "reason": explanation.reason,
        "subject": explanation.subject,
        "pictures": {kind: png_url(levels) for kind, levels in pictures.items()},
        "neighbours": [vars(each) | {"crop": png_url(each.crop)} for each in explanation.neighbours],
    }
