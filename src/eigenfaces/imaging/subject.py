"""Which of a photo's faces is its subject."""

import math
from collections.abc import Sequence

from eigenfaces.imaging.face import Face

# The subject must outweigh every other face by these factors, in prominence and in area.
_DOMINANCE, _LARGER = 2.0, 1.2


def clear_subject(faces: Sequence[Face], picture_size: tuple[int, int]) -> Face | None:
    """Of one face or more, the one beside which all others are bystanders."""
    first, *others = sorted(faces, key=lambda face: -_prominence(face, picture_size))
    return first if all(_outweighs(first, other, picture_size) for other in others) else None


def _outweighs(subject: Face, other: Face, picture_size: tuple[int, int]) -> bool:
    """Whether the other is a bystander. The middle one of a row of equals does not make the rest so."""
    x, y, width, height = other.box
    is_cut_off = min(x, y, picture_size[0] - x - width, picture_size[1] - y - height) <= 0
    is_smaller = math.prod(subject.box[2:]) >= _LARGER * width * height
    stands_out = _prominence(subject, picture_size) >= _DOMINANCE * _prominence(other, picture_size)
    return (is_smaller or is_cut_off) and stands_out


def _prominence(face: Face, picture_size: tuple[int, int]) -> float:
    """A face's area, discounted with its distance from the middle, where photographers put their subject."""
    x, y, width, height = face.box
    across, down = (x + width / 2) / picture_size[0] - 0.5, (y + height / 2) / picture_size[1] - 0.5
    return width * height * math.exp(-8 * (across**2 + down**2))
