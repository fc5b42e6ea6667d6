"""Aligning a roughly placed face to the mean face, by supervised descent (Xiong and De la Torre, 2013).

Each step looks at the edges in a window around the face, and a linear map says where the landmarks really
lie. The maps in mean_face.npz were fitted by tools/fit_mean_face.py on the faces of AT&T Laboratories
Cambridge. They hold no identity, and need neither OpenCV nor a detector.
"""

import math
from functools import cache
from pathlib import Path

import numpy as np

from eigenfaces.imaging.align import apply, cut, similarity
from eigenfaces.imaging.decode import Picture

MODEL_PATH = Path(__file__).with_suffix(".npz")

_WIDTH, _HEIGHT, _CELL = 40, 44, 4
# The landmarks in the window, which runs from brow to chin with the eyes 17 pixels apart.
IN_WINDOW = np.array([[11, 14.4], [28, 14.4], [19.5, 23.9], [12.25, 31.15], [26.75, 31.15]])
_EYES_APART = 17
# The distance between the eyes over the span is about 1 from the front, and 0.5 to 0.9 from the side.
_PROFILE_EYES = 0.87

# A face's span over the picture's mean side: about 0.33 in AT&T's crops, 0.18 in LFW and 0.22 in a selfie.
_TIGHT_SPAN = 0.26
# That share, and the landmarks' level, in crops of a head, of a face, and of the features alone.
_USUAL_CROPS = ((0.3, 0.6), (0.39, 0.58), (0.5, 0.5))

_ANGLES = np.arange(8) * np.pi / 4
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)


def settle(picture: Picture, landmarks: np.ndarray, *, rough: bool = False) -> tuple[np.ndarray, float]:
    """Better landmarks (5, 2), and how like a face the window they end on is, from -1 to 1.

    The start may be off by a third of the distance between the eyes and 15 degrees; by more if `rough`.
    """
    maps, template = _model()
    for stage in (0, 0, 0, 1, 2) if rough else (0, 1, 2):
        features, placement = look(picture, landmarks)
        landmarks = apply(placement, IN_WINDOW + (features @ maps[stage]).reshape(5, 2))
    return landmarks, float(contrasts(features) @ template)


def span(landmarks: np.ndarray) -> float:
    """A face's size, as the distance that its eyes would be apart if it looked straight ahead."""
    return float(np.hypot(*similarity(IN_WINDOW, landmarks)[:, 0])) * _EYES_APART


def is_in_profile(landmarks: np.ndarray) -> bool:
    """Whether the head is turned so far that the mean face, which is frontal, cannot be fitted to it."""
    return math.dist(landmarks[0], landmarks[1]) < _PROFILE_EYES * span(landmarks)


def fills(landmarks: np.ndarray, picture: Picture) -> bool:
    """Whether the picture is a crop of this face, with little around it."""
    return span(landmarks) >= _TIGHT_SPAN * math.sqrt(math.prod(picture.size))


def filling_face(picture: Picture) -> tuple[np.ndarray, float]:
    """The landmarks and the likeness of a face that fills the picture. The likeness is 0 if it does not."""
    unit = (IN_WINDOW - IN_WINDOW.mean(axis=0)) / _EYES_APART * math.sqrt(math.prod(picture.size))
    starts = (unit * share + np.multiply(picture.size, (0.5, level)) for share, level in _USUAL_CROPS)
    landmarks, likeness = max(
        (settle(picture, start, rough=True) for start in starts), key=lambda end: end[1]
    )
    return landmarks, likeness if fills(landmarks, picture) else 0.0


def look(picture: Picture, landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The window's edge strengths by direction and cell, followed by a 1, and its placement (2, 3)."""
    placement = similarity(IN_WINDOW + 1, landmarks)
    grey = np.sqrt(cut(picture, placement, (_WIDTH + 2, _HEIGHT + 2), sharp=False) + np.float32(4))
    gradient = np.array([grey[1:-1, 2:] - grey[1:-1, :-2], grey[2:, 1:-1] - grey[:-2, 1:-1]]).reshape(2, -1)
    # An edge counts for the directions within 53 degrees of its own.
    strength = np.maximum(_DIRECTIONS @ gradient - 0.6 * np.sqrt((gradient * gradient).sum(axis=0)), 0)
    cells = (_pooling(_HEIGHT) @ strength.reshape(-1, _HEIGHT, _WIDTH) @ _pooling(_WIDTH).T).reshape(8, -1)
    totals = cells.sum(axis=0)
    features = np.ones(cells.size + 1, np.float32)
    features[:-1] = np.sqrt(cells / (totals + 0.3 * totals.mean() + 1e-6)).ravel()
    placement[:, 2] += placement[:, :2].sum(axis=1)
    return features, placement


def contrasts(features: np.ndarray) -> np.ndarray:
    """A window's features about their mean, at unit length."""
    centred = features[:-1] - features[:-1].mean()
    return centred / (np.linalg.norm(centred) + 1e-6)


@cache
def _pooling(length: int) -> np.ndarray:
    centres = np.arange(_CELL, length + 1, _CELL) - (_CELL + 1) / 2
    return np.maximum(0, 1 - np.abs(centres[:, None] - np.arange(length)) / _CELL).astype(np.float32)


@cache
def _model() -> tuple[np.ndarray, np.ndarray]:
    with np.load(MODEL_PATH) as arrays:
        return arrays["maps"].astype(np.float32), arrays["template"].astype(np.float32)
