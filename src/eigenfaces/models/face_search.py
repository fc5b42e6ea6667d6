"""Searching a picture with a face map, at every size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from eigenfaces.imaging.decode import resize
from eigenfaces.imaging.detection import non_maximum_suppression
from eigenfaces.models.face_map import MARGIN, FaceMap

# Larger pictures are searched from this size down, which bounds the time and the memory.
MOST_PIXELS = 1_500_000
MOST_FINDS = 2000
_STEP = 1.12
# A picture holds far more small windows than large ones, so more of them come near by chance.
_SIZE_CREDIT, _LARGEST_CREDITED = 0.04, 3
# Two boxes are one find when they share this much of the smaller.
_OVERLAP = 0.3


@dataclass(frozen=True, eq=False)
class Search:
    """What was found, the nearest to face space first."""

    boxes: np.ndarray  # (m, 4) x, y, width and height, as shares of the picture's width and height
    distances: np.ndarray  # (m,)
    nearest: np.ndarray  # the map: at each pixel, the least distance of a window centred there; else infinite


def search(face_map: FaceMap, grey: np.ndarray, top: int | None = None) -> Search:
    """Every place in a uint8 picture (h, w) that is within the map's limit; or the `top` nearest of all."""
    first = min(1, (MOST_PIXELS / grey.size) ** 0.5)
    nearest = np.full([max(1, round(side * first)) for side in grey.shape], np.inf, np.float32)
    base = resize(grey, (nearest.shape[1], nearest.shape[0]))
    boxes, distances = [np.empty((0, 4))], [np.empty(0)]
    for size in _sizes(base.shape, face_map.size):
        level = face_map.distances(resize(base, size))
        level /= 1 + _SIZE_CREDIT * np.log(min(base.shape[1] / size[0], _LARGEST_CREDITED))
        corners, depths = _hollows(level, np.inf if top else face_map.limit)
        boxes.append(
            np.column_stack([corners - MARGIN, np.broadcast_to(face_map.size, corners.shape)]) / (size * 2)
        )
        distances.append(depths)
        _paint(nearest, level, size, face_map.window)
    all_boxes, all_distances = np.concatenate(boxes), np.concatenate(distances)
    kept = non_maximum_suppression(all_boxes, all_distances, _OVERLAP, min(top or MOST_FINDS, MOST_FINDS))
    return Search(all_boxes[kept], all_distances[kept], nearest)


def _sizes(shape: tuple[int, ...], window: tuple[int, int]) -> Iterator[tuple[int, int]]:
    """Widths and heights from the picture's own down to where one window fills it."""
    scale, last = 1.0, max(window[0] / shape[1], window[1] / shape[0])
    while last <= scale:
        yield round(shape[1] * scale), round(shape[0] * scale)
        if scale == last:
            return
        scale = max(scale / _STEP, last)


def _hollows(level: np.ndarray, limit: float) -> tuple[np.ndarray, np.ndarray]:
    """The positions (m, 2) as x and y, refined between pixels, and the values (m,) of the local minima."""
    rows, columns = np.nonzero((level == ndimage.minimum_filter(level, 5)) & (level <= limit))
    best = np.argsort(level[rows, columns], kind="stable")[: 2 * MOST_FINDS]
    rows, columns = rows[best], columns[best]
    values, padded = level[rows, columns], np.pad(level, 1, mode="reflect")

    def vertex(before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return (before - after) / (2 * (before + after - 2 * values) + 1e-6)

    x = columns + vertex(padded[rows + 1, columns], padded[rows + 1, columns + 2])
    y = rows + vertex(padded[rows, columns + 1], padded[rows + 2, columns + 1])
    return np.column_stack([x, y]), values


def _paint(nearest: np.ndarray, level: np.ndarray, size: tuple[int, int], window: tuple[int, int]) -> None:
    """Lower the map to one level's distances, each at its window's centre."""
    sources, spans = [], []
    for full, reduced, side, count in zip(nearest.shape, size[::-1], window, level.shape, strict=True):
        source = np.rint((np.arange(full) + 0.5) * reduced / full - side / 2).astype(int)
        spans.append(slice(*np.searchsorted(source, (0, count))))
        sources.append(source[spans[-1]])
    region = nearest[tuple(spans)]
    np.minimum(region, level[:, sources[1]][sources[0]], out=region)
