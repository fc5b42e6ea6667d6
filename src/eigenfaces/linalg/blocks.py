"""Turning stored samples into floating point, a cache-sized tile at a time."""

from collections.abc import Iterator

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.linalg.rows import Rows

# Less 128, an 8-bit product is at most 2¹⁴, so 1,024 of them sum exactly in float32's 24 bits.
TILE = 1024


def result_dtype(stored: np.dtype) -> type[np.floating]:
    """The smallest of float32 and float64 that holds the stored values."""
    return np.float32 if stored.itemsize <= 2 or (stored.kind, stored.itemsize) == ("f", 4) else np.float64


def origin_near(head: np.ndarray, precision: type[np.floating]) -> np.ndarray:
    """A point (d,) amid the first samples (any, d).

    Products are taken about it and centred afterwards. That needs no pass for the mean, and cancels
    few digits however far the data lie from zero.
    """
    if head.dtype.itemsize == 1:
        return np.broadcast_to(precision(128 if head.dtype == np.uint8 else 0), head.shape[1])
    return head.mean(axis=0, dtype=np.float64).astype(precision)


def even_step(length: int, most: int) -> int:
    """The step that cuts a length into the fewest pieces of at most `most`, all about equal."""
    return -(-length // -(-length // most))


def row_blocks(rows: Rows, height: int) -> Iterator[np.ndarray]:
    """The rows as stored, `height` at a time."""
    for start in range(0, rows.shape[0], height):
        yield rows[start : start + height]


def shifted(block: np.ndarray, origin: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """block (n, w) − origin (w,), written over the start of a flat scratch array."""
    tile = scratch[: block.size].reshape(block.shape)
    # Two plain loops beat one that converts as it subtracts.
    np.copyto(tile, block)
    if block.dtype.kind == "f" and not np.isfinite(tile).all():
        raise InputError("the images hold NaN or infinity; replace those values or leave those images out")
    if origin.strides != (0,):
        tile -= origin
    elif origin[0]:  # one number for all pixels
        tile -= origin[0]
    return tile


def column_tiles(
    block: np.ndarray, origin: np.ndarray, width: int = TILE
) -> Iterator[tuple[slice, np.ndarray]]:
    """block − origin in even tiles of at most `width` columns, and where each lies. They share memory."""
    width = even_step(len(origin), width)
    scratch = np.empty(len(block) * width, origin.dtype)
    for start in range(0, len(origin), width):
        columns = slice(start, start + width)
        yield columns, shifted(block[:, columns], origin[columns], scratch)
