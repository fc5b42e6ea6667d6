"""Telling ready-made crops from photos, by a sample of the first pictures enrolled."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.detection import Detection
from eigenfaces.imaging.finder import Finder

# Larger crops cost time and space and recognise nobody better. `size` overrides it.
MAX_OWN_SIDE = 256

_SAMPLE = 12
# A face's box fills about 0.65 of an AT&T crop, 0.2 of an LFW photo and up to 0.35 of a selfie.
_TIGHT_SHARE = 0.42
# Nobody keeps photos this small, nor a lone crop this large.
_THUMBNAIL_SIDE = 48
_LARGEST_CROP_SIDE = 512
# Without a detector, only size can vouch for crops.
_SURELY_CROP_SIDE = 200


@dataclass(frozen=True)
class Survey:
    """`landmarks` (5, 2) is where faces lie, in shares of the width and height, if they fill the pictures."""

    are_crops: bool
    landmarks: np.ndarray | None = None


def are_thumbnails(pictures: list[Picture]) -> bool:
    return max(usual_size(pictures)) < _THUMBNAIL_SIDE


def survey(pictures: list[Picture], finder: Finder | None) -> Survey:
    sample = pictures[:: -(-len(pictures) // _SAMPLE)]
    side = float(np.median([max(picture.size) for picture in sample]))
    if finder is None:
        return Survey(side <= _SURELY_CROP_SIDE)
    uniform = len(pictures) > 2 and len({picture.size for picture in pictures}) == 1
    largest = [(picture, found[0]) for picture in sample if (found := finder.find(picture))]
    if 3 * len(largest) < len(sample):
        return Survey(side <= _SURELY_CROP_SIDE or uniform)
    tight = [(face.landmarks + 0.5) / picture.size for picture, face in largest if fills(face, picture)]
    if 2 * len(tight) <= len(largest):
        return Survey(False)
    return Survey(side <= _LARGEST_CROP_SIDE or uniform, np.median(tight, axis=0))


def fills(face: Detection, picture: Picture) -> bool:
    """Whether the picture is a crop of this face."""
    return face.area >= _TIGHT_SHARE * picture.size[0] * picture.size[1]


def usual_size(pictures: list[Picture]) -> tuple[int, int]:
    """The commonest size, or the middle one among equals, brought within MAX_OWN_SIDE."""
    counts = Counter(picture.size for picture in pictures)
    most = max(counts.values())
    sizes = sorted((size for size in counts if counts[size] == most), key=lambda s: (s[0] * s[1], s))
    width, height = sizes[(len(sizes) - 1) // 2]
    scale = min(1, MAX_OWN_SIDE / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))
