"""Telling ready-made crops from photos, by a sample of the first pictures enrolled."""

from collections import Counter

import numpy as np

from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.finder import Finder
from eigenfaces.imaging.mean_face import filling_face, fills
from eigenfaces.sampling import thinned

_SAMPLE = 9
# The better third of a set of faces scores 0.45 to 0.8, and that of digits or scenery below 0.35.
_FACE_LIKENESS = 0.4
# Longer sides: nobody keeps photos this small; pictures this small with no face are crops of something
# else; and a larger face is a portrait photo, unless it is one of a set that all have one size.
_THUMBNAIL_SIDE, _SMALL_SIDE, _LARGEST_CROP_SIDE = 48, 200, 512


def survey(pictures: list[Picture], finder: Finder | None) -> tuple[bool, np.ndarray | None]:
    """Whether the pictures are crops and, if of faces, the landmarks (5, 2) in shares of the picture's sides.

    The detector, if there is one, runs only when the pictures do not look like the mean face.
    """
    sample = thinned(pictures, _SAMPLE)
    side = float(np.median([max(picture.size) for picture in sample]))
    uniform = len(pictures) > 2 and len({picture.size for picture in pictures}) == 1
    if side < _THUMBNAIL_SIDE:
        return True, None
    seen = [(picture, *filling_face(picture)) for picture in sample]
    tight = [(picture, landmarks) for picture, landmarks, likeness in seen if likeness >= _FACE_LIKENESS]
    if 3 * len(tight) < 2 * len(sample) and finder:
        largest = [(picture, found[0].landmarks) for picture in sample if (found := finder.find(picture))]
        filled = [(picture, landmarks) for picture, landmarks in largest if fills(landmarks, picture)]
        if 3 * len(largest) >= len(sample) and 2 * len(filled) <= len(largest):
            return False, None
        tight = max(tight, filled, key=len)
    if 5 * len(tight) < len(sample):
        # Without a detector nothing tells large pictures of one size from a camera's photos.
        return side <= _SMALL_SIDE or (uniform and finder is not None), None
    shares = np.median([(landmarks + 0.5) / picture.size for picture, landmarks in tight], axis=0)
    # Whatever tilt, turn or sideways shift is left is an accident of the sample.
    mirrored = shares[[1, 0, 2, 4, 3]] * [-1, 1] + [1, 0]
    return side <= _LARGEST_CROP_SIDE or uniform, (shares + mirrored) / 2


def usual_size(pictures: list[Picture]) -> tuple[int, int]:
    """The commonest size, or the middle one among equals."""
    counts = Counter(picture.size for picture in pictures)
    most = max(counts.values())
    sizes = sorted((size for size in counts if counts[size] == most), key=lambda s: (s[0] * s[1], s))
    return sizes[(len(sizes) - 1) // 2]
