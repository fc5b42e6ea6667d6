"""Similarity transforms between sets of points, and cutting an aligned crop out of a picture."""

import math

import numpy as np
from PIL import Image

from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.runner import IMPORTING_OPENCV

# A portrait may be enlarged this much from a reduced JPEG, to spare decoding the file a second time.
_MAX_ENLARGEMENT = 1.4


def similarity(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The turn, scale and shift (2, 3) that takes points (n, 2) closest to others, in least squares."""
    z, w = (np.ascontiguousarray(points, float).view(complex) for points in (source, target))
    centre = z.sum() / len(z)
    factor = np.vdot(z - centre, w) / np.vdot(z - centre, z - centre)
    shift = w.sum() / len(w) - factor * centre
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])


def apply(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points (n, 2) moved by a transform (2, 3)."""
    return points @ transform[:, :2].T + transform[:, 2]


def turned(points: np.ndarray, degrees: float, scale: float = 1.0) -> np.ndarray:
    """Points (n, 2) turned clockwise and scaled about their centre."""
    cos, sin = scale * math.cos(math.radians(degrees)), scale * math.sin(math.radians(degrees))
    centre = points.mean(axis=0)
    return (points - centre) @ [[cos, sin], [-sin, cos]] + centre


def tilt(landmarks: np.ndarray) -> float:
    """A face's clockwise turn in degrees, from the line between its mouth and its eyes."""
    x, y = landmarks[3:].sum(axis=0) - landmarks[:2].sum(axis=0)
    return math.degrees(math.atan2(-x, y))


def cut(
    picture: Picture,
    placement: np.ndarray,
    size: tuple[int, int],
    *,
    sharp: bool = True,
    fill: int | None = None,
    from_preview: bool = False,
) -> np.ndarray:
    """The uint8 crop of `size`. `placement` (2, 3) takes its pixels to their places in the picture.

    Coordinates count from the first pixel's centre. Past the picture's edges lies `fill`, or else the edges
    repeated. `sharp` chooses cubic interpolation over linear, which is quicker. `from_preview` never decodes
    the file again for more detail.
    """
    (a, b, x), (c, d, y) = placement.tolist()
    grey = picture.preview if from_preview else picture.grey_at(1 / math.hypot(a, c))
    # From here on coordinates are Pillow's, from the first pixel's corner, and in `grey`.
    across, down = grey.shape[1] / picture.size[0], grey.shape[0] / picture.size[1]
    x, y = (x + (1 - a - b) / 2) * across, (y + (1 - c - d) / 2) * down
    a, b, c, d = a * across, b * across, c * down, d * down
    step = math.hypot(a, c)
    left, right = _span(x, a * size[0], b * size[1], 2 * step + 2)
    top, bottom = _span(y, c * size[0], d * size[1], 2 * step + 2)
    region = Image.fromarray(_region(grey, left, top, right, bottom, fill))
    if step > 1.25:
        # Interpolation alone would alias.
        smaller = math.ceil(region.width / step), math.ceil(region.height / step)
        region = region.resize(
            smaller, Image.Resampling.HAMMING if sharp else Image.Resampling.BOX, reducing_gap=3
        )
    across, down = region.width / (right - left), region.height / (bottom - top)
    data = a * across, b * across, (x - left) * across, c * down, d * down, (y - top) * down
    resample = Image.Resampling.BICUBIC if sharp else Image.Resampling.BILINEAR
    return np.asarray(region.transform(size, Image.Transform.AFFINE, data, resample))


def cut_colour(picture: Picture, placement: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """As `cut`, but RGB (h, w, 3), and black past the picture's edges. Needs OpenCV."""
    with IMPORTING_OPENCV:
        import cv2

    image = picture.colour_at(1 / (_MAX_ENLARGEMENT * math.hypot(*placement[:, 0])))
    placement = _rescaled(placement, np.divide(image.size, picture.size))
    (a, b, x), (c, d, y) = placement.tolist()
    # Averaging blocks of pixels first keeps the interpolation from aliasing.
    factor = max(1, int(math.hypot(a, c) + 0.35))
    left, right = _span(x, a * size[0], b * size[1], 2 * factor)
    top, bottom = _span(y, c * size[0], d * size[1], 2 * factor)
    left, top, right, bottom = max(left, 0), max(top, 0), min(right, image.width), min(bottom, image.height)
    if left >= right or top >= bottom:
        return np.zeros((size[1], size[0], 3), np.uint8)
    region = np.asarray(image.reduce(factor, (left, top, right, bottom)).convert("RGB"))
    placement = _rescaled(placement - [[0, 0, left], [0, 0, top]], np.full(2, 1 / factor))
    return cv2.warpAffine(region, placement, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _rescaled(placement: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The same placement in a copy of the picture that was resized by `scales` (across, down)."""
    moved = placement * scales[:, None]
    moved[:, 2] += (scales - 1) / 2
    return moved


def _span(start: float, first: float, second: float, margin: float) -> tuple[int, int]:
    """One coordinate's range over a parallelogram, given that of a corner and of the two sides from it."""
    low, high = start + min(first, 0) + min(second, 0), start + max(first, 0) + max(second, 0)
    return math.floor(low - margin), math.ceil(high + margin)


def _region(grey: np.ndarray, left: int, top: int, right: int, bottom: int, fill: int | None) -> np.ndarray:
    if left >= 0 and top >= 0 and bottom <= grey.shape[0] and right <= grey.shape[1]:
        return grey[top:bottom, left:right]
    rows, columns = np.arange(top, bottom), np.arange(left, right)
    region = grey.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
    if fill is not None:
        region[(rows < 0) | (rows >= grey.shape[0])] = fill
        region[:, (columns < 0) | (columns >= grey.shape[1])] = fill
    return region
