"""Images and labels as OpenCV's users hold them, checked and in grey."""

from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np

from eigenfaces.errors import InputError

# BT.601 for blue, green and red, rounded as `cv2.cvtColor` rounds it.
_LUMA = np.array([3735, 19235, 9798]) / 2**15


def grey(image: Any, shape: tuple[int, ...] | None = None, name: str = "the image") -> np.ndarray:
    """One image as (h, w), or as (d,) if it is a row or column. It must agree with `shape`."""
    if image is None:
        raise InputError(f"{name} is None, which cv2.imread returns for a file that it cannot read")
    pixels = np.asarray(image)
    if pixels.dtype.kind not in "uifb" or not pixels.size:
        raise InputError(f"{name} must be an array of numbers, not {pixels.dtype} of shape {pixels.shape}")
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise InputError(f"{name} holds NaN or infinite pixels")
    if pixels.shape == shape:
        return pixels
    if pixels.ndim == 3 and pixels.shape[2] in (3, 4):
        pixels = _from_colour(pixels)
    if pixels.ndim > 2 and pixels.shape[2:] != (1,):
        raise InputError(f"{name} has shape {pixels.shape}; give grey (h, w), BGR (h, w, 3) or BGRA")
    pixels = np.atleast_1d(pixels.squeeze())
    if shape and (pixels.size != prod(shape) or (pixels.ndim == len(shape) and pixels.shape != shape)):
        hint = "transpose it" if pixels.shape[::-1] == shape else "resize it"
        raise InputError(f"{name} has shape {np.shape(image)}, but the model's images have {shape}; {hint}")
    return pixels


def grey_stack(images: Iterable[Any], shape: tuple[int, ...] | None = None) -> np.ndarray:
    """A copy (n, ...) of images that all have `shape`, or else the first one's."""
    stack = []
    for index, image in enumerate(images):
        pixels = grey(image, shape, f"image {index}")
        shape = shape or pixels.shape
        stack.append(pixels.reshape(shape))
    if not stack:
        raise InputError("no images were given")
    return np.array(stack)


def checked_labels(labels: Any, count: int) -> np.ndarray:
    """A copy (count,) in int32."""
    given = np.asarray(labels).ravel()
    if len(given) != count:
        raise InputError(f"there are {count} images but {len(given)} labels; give one for each")
    limits = np.iinfo(np.int32)
    if given.dtype.kind not in "ui" or given.min() < limits.min or given.max() > limits.max:
        raise InputError("labels must be 32-bit integers; give people their names with setLabelInfo")
    return given.astype(np.int32)


def _from_colour(pixels: np.ndarray) -> np.ndarray:
    luma = pixels[..., :3] @ _LUMA
    if pixels.shape[2] == 4:  # transparent pixels are laid on white
        if pixels.dtype.kind != "u":
            raise InputError(f"transparency has no known scale in {pixels.dtype}; give uint8, or drop alpha")
        white = np.iinfo(pixels.dtype).max
        luma += (white - luma) * (1 - pixels[..., 3] / white)
    return (luma if pixels.dtype.kind == "f" else np.floor(luma + 0.5)).astype(pixels.dtype)
