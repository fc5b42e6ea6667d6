"""The slider that rebuilds a face: its controls, and the numbers that slider.js draws from."""

import json
from base64 import b64encode
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from eigenfaces.gallery.spaces import MOST_COMPONENTS
from eigenfaces.report.overview import Overview
from eigenfaces.report.page import portrait, tag
from eigenfaces.sampling import spaced

_PEOPLE = 5
_LONGEST_SIDE = 128
_FIRST_STOP = 5


def slider(overview: Overview) -> Element:
    """Pictures of a few people, and one mirrored as an example of what the space has not seen."""
    names = list(overview.sample)
    names = [names[at] for at in spaced(len(names), _PEOPLE)]
    crops = [overview.sample[name][0] for name in names]
    labels, faces = [*names, "mirrored"], np.array([*crops, crops[0][:, ::-1]])
    data = _data(overview, faces)
    height, width = _reduced(faces[:1]).shape[1:]
    panels = [
        tag(
            "figure",
            tag("canvas", width=width, height=height, role="img", aria_label=caption),
            tag("figcaption", caption),
        )
        for caption in ("original", "rebuilt", "residual", "last added")
    ]
    choices = [
        tag(
            "label",
            tag("input", type="radio", name="face", value=at, **({} if at else {"checked": ""})),
            portrait(face, ""),
            tag("small", label),
            title=label,
        )
        for at, (label, face) in enumerate(zip(labels, faces, strict=True))
    ]
    last = len(data["stops"]) - 1
    return tag(
        "div",
        tag("noscript", "The slider needs JavaScript."),
        tag("div", *panels, id="rebuild-panels", data_space=json.dumps(data, separators=(",", ":"))),
        tag(
            "input",
            id="rebuild-slider",
            type="range",
            min=0,
            max=last,
            value=min(_FIRST_STOP, last),
            aria_label="Number of eigenfaces",
        ),
        tag("div", id="rebuild-label"),
        tag("fieldset", tag("legend", "Picture to rebuild"), *choices),
    )


def _data(overview: Overview, faces: np.ndarray) -> dict[str, Any]:
    space = overview.space
    weights = space.project(faces)[:, :MOST_COMPONENTS].astype(float)
    count = weights.shape[1]
    # Each eigenface takes its weight squared from the squared distance to the mean.
    lengths = ((faces - space.mean.astype(float)) ** 2).sum(axis=(1, 2))
    left = lengths[:, None] - np.pad(weights**2, ((0, 0), (1, 0))).cumsum(axis=1)
    errors = np.sqrt(np.maximum(left, 0) / space.mean.size)
    basis = _reduced(space.eigenfaces[:count])
    scales = np.maximum(np.abs(basis).max(axis=(1, 2)), 1e-12) / 127
    # The first few eigenfaces change the face most, so they get most of the slider's length.
    stops = {0, *np.geomspace(1, count, 60).round().astype(int).tolist()} if count else {0}
    return {
        "mean": _packed(_reduced(space.mean[None]), np.uint8),
        "basis": _packed(basis / scales[:, None, None], np.int8),
        "scales": scales.tolist(),
        "stops": sorted(stops),
        "faces": [
            {"pixels": _packed(face, np.uint8), "weights": own.tolist(), "errors": error.tolist()}
            for face, own, error in zip(_reduced(faces), weights.round(2), errors.round(2), strict=True)
        ],
    }


def _reduced(images: np.ndarray) -> np.ndarray:
    """Means over blocks of (n, h, w). That is linear, so reduced eigenfaces rebuild the reduced face."""
    step = -(-max(images.shape[1:]) // _LONGEST_SIDE)
    down, across = (min(step, side) for side in images.shape[1:])
    height, width = images.shape[1] // down, images.shape[2] // across
    blocks = images[:, : height * down, : width * across].reshape(len(images), height, down, width, across)
    return blocks.mean(axis=(2, 4))


def _packed(values: np.ndarray, dtype: type) -> str:
    return b64encode(np.rint(values).astype(dtype).tobytes()).decode()
