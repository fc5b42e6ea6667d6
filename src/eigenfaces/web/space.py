"""The face space of the gallery's crops, for exploring with sliders.

It is fitted for each request, which takes moments, so there is no copy that could outlive a `forget`.
"""

from typing import Any

import numpy as np
from fastapi import APIRouter

from eigenfaces.errors import NotFoundError
from eigenfaces.face_space import FaceSpace
from eigenfaces.imaging.thumbnails import thumbnail
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.sampling import spaced
from eigenfaces.web import schemas
from eigenfaces.web.service import Served

router = APIRouter(tags=["gallery"])

_COMPONENTS = 24
_PEOPLE = 200
_PICTURES = 600
_LONGEST_SIDE = 128


@router.get("/space", response_model=schemas.Space)
async def face_space(service: Served) -> Any:
    """The mean face and the leading eigenfaces of a sample of the crops' pixels, whatever the method."""
    return await service.query_snapshot(_describe)


def _describe(snapshot: Snapshot) -> dict[str, Any]:
    sample = _sample(snapshot)
    crops = np.concatenate(list(sample.values()))
    if (crops == crops[0]).all():
        raise NotFoundError("a face space needs two different pictures; enrol another")
    space = FaceSpace.fit(crops, min(_COMPONENTS, len(crops) - 1))
    deviations = np.sqrt(space.eigenvalues)
    return {
        "size": crops.shape[:0:-1],
        "pictures": len(crops),
        "mean": _rounded(space.mean.ravel()),
        "eigenfaces": _rounded(space.eigenfaces.reshape(len(deviations), -1) * deviations[:, None]),
        "shares": space.variance_shares.tolist(),
        "people": [
            {"name": name, "weights": _rounded(space.project(own).mean(axis=0) / deviations)}
            for name, own in sample.items()
        ],
    }


def _sample(snapshot: Snapshot) -> dict[str, np.ndarray]:
    """Some crops (n, h, w) of people from all over the gallery."""
    crops_of, sample = snapshot.album.crops_of, {}
    people = spaced(len(snapshot.names), _PEOPLE)
    for person in people:
        crops = crops_of(person)
        chosen = crops[spaced(len(crops), _PICTURES // len(people))]
        sample[snapshot.names[person]] = np.array([thumbnail(crop, _LONGEST_SIDE) for crop in chosen])
    return sample


def _rounded(values: np.ndarray) -> list:
    return values.astype(float).round(2).tolist()
