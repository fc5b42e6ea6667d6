"""Similarity transforms between sets of points, and cutting an aligned crop out of a picture."""

import numpy as np

from eigenfaces.imaging.decode import Picture


def similarity(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The turn, scale and shift (2, 3) that takes points (n, 2) closest to others, in least squares."""
    z, w = source @ [1, 1j], target @ [1, 1j]
    centred = z - z.mean()
    factor = np.vdot(centred, w) / np.vdot(centred, centred)
    shift = w.mean() - factor * z.mean()
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])


def apply(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points (n, 2) moved by a transform (2, 3)."""
    return points @ transform[:, :2].T + transform[:, 2]


def scale_of(transform: np.ndarray) -> float:
    return float(np.hypot(*transform[:, 0]))


def cut(picture: Picture, placement: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The uint8 crop of `size`. `placement` (2, 3) takes its pixels to their places in the picture."""
    import cv2

    step = scale_of(placement)
    grey = picture.grey_at(1 / step)
    shrink = grey.shape[1] / picture.size[0], grey.shape[0] / picture.size[1]
    placement = _rescaled(placement, shrink)
    step *= shrink[0]
    if step > 1.5:
        # Interpolation alone would alias, so the face's surroundings are first averaged down.
        corners = apply(placement, np.array([[0, 0], [size[0], 0], [0, size[1]], size]))
        limit = np.array(grey.shape[::-1])
        low = np.clip(corners.min(axis=0) - 2 * step, 0, limit - 1).astype(int)
        high = np.clip(corners.max(axis=0) + 2 * step, low + 1, limit).astype(int)
        small = np.maximum(np.rint((high - low) / step), 1).astype(int)
        grey = cv2.resize(
            grey[low[1] : high[1], low[0] : high[0]], small.tolist(), interpolation=cv2.INTER_AREA
        )
        placement[:, 2] -= low
        placement = _rescaled(placement, small / (high - low))
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(grey, placement, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _rescaled(placement: np.ndarray, factors: tuple[float, float] | np.ndarray) -> np.ndarray:
    """The placement in a resized picture. Coordinates count from the first pixel's centre."""
    factors = np.asarray(factors)
    rescaled = placement * factors[:, None]
    rescaled[:, 2] += (factors - 1) / 2
    return rescaled
