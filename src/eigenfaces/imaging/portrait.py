"""The aligned colour cut-out of a face. Its middle is a network's input; its margin allows a new cut."""

import math
from io import BytesIO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from eigenfaces.errors import StoreError
from eigenfaces.imaging.align import cut_colour, similarity, turned
from eigenfaces.imaging.decode import Picture, load_picture

SIDE = 160
_MARGIN = 24
# ArcFace's five-point template for 112x112 pixels (Deng et al., 2019), which SFace was trained on.
LANDMARKS = _MARGIN + np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]
)


def centre(portraits: np.ndarray) -> np.ndarray:
    """The view (..., 112, 112, 3) of portraits (..., 160, 160, 3) that the template covers."""
    return portraits[..., _MARGIN:-_MARGIN, _MARGIN:-_MARGIN, :]


def from_picture(picture: Picture, landmarks: np.ndarray) -> np.ndarray:
    """The portrait of the face at these landmarks (5, 2)."""
    # A turned head's landmarks lie close together, which alone would enlarge it. Its height does not change.
    step = math.hypot(*similarity(LANDMARKS, landmarks)[:, 0])
    widening = max(1, _eyes_to_mouth(landmarks) / (_eyes_to_mouth(LANDMARKS) * step))
    return cut_colour(picture, similarity(LANDMARKS, turned(landmarks, 0, widening)), (SIDE, SIDE))


def _eyes_to_mouth(landmarks: np.ndarray) -> float:
    return math.dist(landmarks[0] + landmarks[1], landmarks[3] + landmarks[4]) / 2


def from_crop(crop: np.ndarray, landmarks_in_shares: ArrayLike) -> np.ndarray:
    """A portrait for a grey crop (h, w), whose landmarks (5, 2) are given in shares of its sides."""
    # Black around the crop keeps strangers further apart than grey or repeated edges do.
    return from_picture(load_picture(crop), np.multiply(landmarks_in_shares, crop.shape[::-1]) - 0.5)


def encode(portrait: np.ndarray) -> bytes:
    """The portrait as a JPEG file."""
    file = BytesIO()
    Image.fromarray(portrait).save(file, "JPEG", quality=95)
    return file.getvalue()


def decode(file: bytes) -> np.ndarray:
    """The inverse of `encode`, but for JPEG's small loss."""
    try:
        with Image.open(BytesIO(file), formats=["JPEG"]) as image:
            if (image.size, image.mode) == ((SIDE, SIDE), "RGB"):
                return np.asarray(image)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise StoreError("a stored portrait is damaged") from error
    raise StoreError("a stored portrait is damaged")
