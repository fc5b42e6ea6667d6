"""Telling ready-made crops from photos, by a sample of the first pictures enrolled."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.finder import Finder
from eigenfaces.imaging.mean_face import filling_face, fills, span
from eigenfaces.sampling import thinned

_SAMPLE = 9
# The better third of a set of faces scores 0.45 to 0.8, and that of digits or scenery below 0.35.
_FACE_LIKENESS = 0.4
# Longer sides in pixels. Below the first, nothing is a photo. Up to the second, pictures with no face are
# crops of something else, and up to the third if they all have one size. Past the fourth, a face is a photo.
_ICON_SIDE, _SMALL_SIDE, _LARGEST_OBJECT_SIDE, _LARGEST_CROP_SIDE = 48, 200, 320, 512
# One or two pictures show no common size, so they must be this small to pass for crops of faces,
# or show only the face's features, which then span this share of the picture.
_LARGEST_LONE_CROP_SIDE, _FEATURES_ONLY = 128, 0.43
# The mean chroma, out of 128. A grey picture that was saved in colour stays below this.
_COLOURFUL = 1.5


class Survey(NamedTuple):
    """`landmarks` (5, 2) is where a face lies, in shares of the sides, if faces fill the pictures."""

    are_crops: bool
    landmarks: np.ndarray | None = None


def survey(pictures: list[Picture], finder: Finder | None, on_pixels: bool = False) -> Survey:
    """Whether the pictures are best taken whole.

    The detector, if there is one, runs only when the pictures do not look like the mean face. `on_pixels`
    says that a textbook method will compare their pixels, for which any pictures of one size are a data set.
    """
    sample = thinned(pictures, _SAMPLE)
    side = float(np.median([max(picture.size) for picture in sample]))
    if side < _ICON_SIDE:
        return Survey(True)
    fits = [(picture, *filling_face(picture)) for picture in sample]
    filled = [(picture, landmarks) for picture, landmarks, likeness in fits if likeness >= _FACE_LIKENESS]
    if 3 * len(filled) < 2 * len(sample) and finder:
        largest = [(picture, found[0].landmarks) for picture in sample if (found := finder.find(picture))]
        close = [(picture, landmarks) for picture, landmarks in largest if fills(landmarks, picture)]
        if 3 * len(largest) >= len(sample) and 2 * len(close) <= len(largest):
            return Survey(False)
        filled = max(filled, close, key=len)

    has_one_size = len({picture.size for picture in pictures}) == 1
    is_a_set = has_one_size and len(pictures) > 2
    if 5 * len(filled) < len(sample):
        # Without a detector, nothing tells larger pictures of one size from a camera's photos.
        are_objects = is_a_set and finder is not None and (on_pixels or side <= _LARGEST_OBJECT_SIDE)
        return Survey(side <= _SMALL_SIDE or are_objects)
    if on_pixels and has_one_size:
        are_crops = is_a_set or side <= _LARGEST_CROP_SIDE
    elif 2 * len(filled) < len(sample) and side <= _SMALL_SIDE:
        are_crops = True  # faces in the dark, or things of which a few look like faces
    else:
        are_crops = _were_prepared(pictures, filled, side)
    return Survey(are_crops, _usual_landmarks(filled))


def usual_size(pictures: list[Picture]) -> tuple[int, int]:
    """The commonest size, or the middle one among equals."""
    counts = Counter(picture.size for picture in pictures)
    most = max(counts.values())
    sizes = sorted((size for size in counts if counts[size] == most), key=lambda s: (s[0] * s[1], s))
    return sizes[(len(sizes) - 1) // 2]


def _were_prepared(pictures: list[Picture], faces: list[tuple[Picture, np.ndarray]], side: float) -> bool:
    """Whether close faces come from a prepared set: small, grey and mostly of one size.

    Head shots and a detector's thumbnails fill their pictures just as well, but nobody has aligned them.
    """
    sizes = [picture.size for picture in pictures]
    are_tight = all(
        span(points) >= _FEATURES_ONLY * math.sqrt(math.prod(picture.size)) for picture, points in faces
    )
    largest = _LARGEST_CROP_SIDE if len(pictures) > 2 or are_tight else _LARGEST_LONE_CROP_SIDE
    if side > largest or 2 * sizes.count(usual_size(pictures)) <= len(sizes):
        return False
    return 2 * sum(_is_colourful(picture) for picture, _ in faces) < len(faces)


def _is_colourful(picture: Picture) -> bool:
    image = picture.colour_at(0.125)
    if image.mode == "L":
        return False
    return bool(np.abs(np.asarray(image.convert("YCbCr"), np.int16)[..., 1:] - 128).mean() > _COLOURFUL)


def _usual_landmarks(faces: list[tuple[Picture, np.ndarray]]) -> np.ndarray:
    shares = np.median([(landmarks + 0.5) / picture.size for picture, landmarks in faces], axis=0)
    # Whatever tilt, turn or sideways shift is left is an accident of the sample.
    mirrored = shares[[1, 0, 2, 4, 3]] * [-1, 1] + [1, 0]
    return (shares + mirrored) / 2
