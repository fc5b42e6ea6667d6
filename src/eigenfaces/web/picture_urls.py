"""Pictures inside replies, as `data:` URLs."""

import numpy as np

from eigenfaces.imaging.annotate import preview
from eigenfaces.imaging.decode import Picture, encode_png, load_picture
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.thumbnails import data_url


def png_url(levels: np.ndarray) -> str:
    """Grey or RGB levels from 0 to 255."""
    return data_url(encode_png(levels.round().clip(0, 255).astype(np.uint8)))


def portrait_url(face: Face) -> str | None:
    return None if face.portrait is None else jpeg_url(load_picture(face.portrait), max(face.portrait.shape))


def jpeg_url(picture: Picture, side: int) -> str:
    """The upright picture, no longer than `side`."""
    return data_url(preview(picture, side), "image/jpeg")


def preview_json(picture: Picture, side: int) -> dict[str, object]:
    """As `schemas.Preview`."""
    return {"size": picture.size, "picture": jpeg_url(picture, side)}
