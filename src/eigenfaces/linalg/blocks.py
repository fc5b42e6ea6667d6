"""Turning stored samples into floating point, a cache-sized tile at a time."""

from collections.abc import Iterator
from functools import cache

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


@cache
def keep_freed_buffers() -> None:
    """Spare small fits the page faults of fresh buffers, which took a third of their time.

    glibc returns every freed block to the system unless it has seen a larger one freed (see mallopt(3),
    M_MMAP_THRESHOLD). This block is never touched, so it costs no memory.
    """
    np.empty(8 << 20, np.uint8)


def scratch_for(height: int, width: int, dtype: np.dtype) -> np.ndarray:
    """Room for a tile. Rows that lie a power of two apart would evict each other from the cache."""
    return np.empty((height, width + 16 * (width % 256 == 0)), dtype)


def shifted(block: np.ndarray, origin: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """block (n, w) − origin (w,), written over the corner of a scratch array."""
    tile = scratch[: len(block), : block.shape[1]]
    if block.dtype.itemsize == 1 and origin.strides == (0,):  # 128 or 0, for all pixels
        # Flipping a byte's top bit and reading it as signed subtracts 128.
        np.copyto(tile, (block ^ 128).view(np.int8) if origin[0] else block)
        return tile
    # Two plain loops beat one that converts as it subtracts.
    np.copyto(tile, block)
    if block.dtype.kind == "f" and not np.isfinite(tile).all():
        raise InputError("the images hold NaN or infinity; replace those values or leave those images out")
    tile -= origin
    return tile


def column_tiles(
    block: np.ndarray, origin: np.ndarray, width: int = TILE
) -> Iterator[tuple[slice, np.ndarray]]:
    """block − origin in even tiles of at most `width` columns, and where each lies. They share memory."""
    width = even_step(len(origin), width)
    scratch = scratch_for(len(block), width, origin.dtype)
    for start in range(0, len(origin), width):
        columns = slice(start, start + width)
        yield columns, shifted(block[:, columns], origin[columns], scratch)
