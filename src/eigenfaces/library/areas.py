"""Face boxes in the upright picture, and XMP's areas in the picture as it is stored."""

from collections.abc import Sequence
from typing import NamedTuple

from eigenfaces.store.collection_photos import Geometry

# What each EXIF orientation does to the stored picture: swap the axes, then mirror across, then mirror down.
_TURNS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


class Area(NamedTuple):
    """A centre and a size, as shares of the stored picture's sides."""

    x: float
    y: float
    w: float
    h: float

    def overlap(self, other: "Area") -> float:
        """Intersection over union; 0 unless each holds the other's centre, as two marks on one face do."""
        across, down = abs(self.x - other.x), abs(self.y - other.y)
        widths, heights = (self.w, other.w), (self.h, other.h)
        if 2 * across >= min(widths) or 2 * down >= min(heights):
            return 0
        shared = min(*widths, sum(widths) / 2 - across) * min(*heights, sum(heights) / 2 - down)
        return shared / (self.w * self.h + other.w * other.h - shared)


def area_of(box: Sequence[int], geometry: Geometry) -> Area:
    """The area of a box [x, y, width, height]."""
    swaps, mirrors_across, mirrors_down = _TURNS[geometry.orientation]
    w, h = box[2] / geometry.width, box[3] / geometry.height
    x, y = box[0] / geometry.width + w / 2, box[1] / geometry.height + h / 2
    x, y = 1 - x if mirrors_across else x, 1 - y if mirrors_down else y
    return Area(*(round(share, 6) for share in ((y, x, h, w) if swaps else (x, y, w, h))))


def stored_size(geometry: Geometry) -> tuple[int, int]:
    width, height, orientation = geometry
    return (height, width) if _TURNS[orientation][0] else (width, height)
