"""Turning stored samples into floating point, one cache-sized tile at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.runtime.mapped import MappedRows
from eigenfaces.runtime.sources import Part

# With 128 taken from each byte, a product is at most 2¹⁴, so 1,024 products sum exactly in float32.
TILE = 1024
_PANEL_ROWS = 1280
_SPARE_BYTES = 4 << 20
_spare: deque[np.ndarray] = deque(maxlen=4)


def result_dtype(stored: np.dtype) -> type[np.floating]:
    """The smaller of float32 and float64 that holds the stored values."""
    return np.float32 if stored.itemsize <= 2 or (stored.kind, stored.itemsize) == ("f", 4) else np.float64


def row_tiles(part: Part, origin: np.ndarray) -> Iterator[np.ndarray]:
    """part − origin, `TILE` rows at a time. A tile lasts until the next is asked for."""
    with _scratch(min(TILE, part.shape[0]), len(origin), origin.dtype) as scratch:
        for start in range(0, part.shape[0], TILE):
            yield _shifted(part[start : start + TILE], origin, scratch)


class Strip(NamedTuple):
    """Some columns of the samples, and the same columns of the origin."""

    columns: np.ndarray | MappedRows
    origin: np.ndarray

    def cut(self, start: int, stop: int) -> "Strip":
        whole = self.columns
        part = whole.columns(start, stop) if isinstance(whole, MappedRows) else whole[:, start:stop]
        return Strip(part, self.origin[start:stop])

    def tiles(self, most: int, read_bytes: int = 0) -> Iterator[tuple[slice, np.ndarray]]:
        """columns − origin in tiles of at most `most` columns, and where each lies.

        A tile lasts until the next is asked for. A file is read about `read_bytes` at a time.
        """
        count, step = self.columns.shape
        width = _even_step(step, most)
        if isinstance(self.columns, MappedRows):
            step = max(1, read_bytes // (count * self.columns.dtype.itemsize * width)) * width
        with _scratch(count, width, self.origin.dtype) as scratch:
            for start in range(0, len(self.origin), step):
                block = self.cut(start, start + step).columns[:]
                for at in range(0, block.shape[1], width):
                    place = slice(start + at, start + at + width)
                    yield place, _shifted(block[:, at : at + width], self.origin[place], scratch)


def panel_shapes(size: int) -> list[tuple[int, int]]:
    """A symmetric matrix is summed as panels of rows that reach to the diagonal, which halves its memory."""
    height = _even_step(size, _PANEL_ROWS)
    return [(min(height, size - start), min(start + height, size)) for start in range(0, size, height)]


def sum_products(tiles: Iterable[np.ndarray], size: int, dtype: np.dtype) -> list[np.ndarray]:
    """The panels of ΣBBᵀ over tiles B (size, any). Each product is in B's `dtype`, and the sum in float64."""
    panels = [np.zeros(shape) for shape in panel_shapes(size)]
    with _scratch(1, len(panels[0]) * size, dtype) as scratch:
        for tile in tiles:
            for panel in panels:
                start, stop = panel.shape[1] - len(panel), panel.shape[1]
                rows, product = tile[start:stop], scratch[0, : panel.size].reshape(panel.shape)
                np.matmul(rows, tile[:start].T, out=product[:, :start])
                # NumPy calls syrk for a matrix times its own transpose, which halves the work.
                np.matmul(rows, rows.T, out=product[:, start:])
                panel += product
    return panels


def symmetric_from(panels: list[np.ndarray]) -> np.ndarray:
    """The whole matrix. The list is emptied, to free the panels."""
    if len(panels) == 1:
        return panels.pop()
    matrix = np.empty((panels[-1].shape[1],) * 2)
    while panels:
        panel = panels.pop()
        start, stop = panel.shape[1] - len(panel), panel.shape[1]
        matrix[start:stop, :stop] = panel
        for row in range(0, start, 64):  # a transpose of so few rows stays in the cache
            rows = slice(row, min(row + 64, start))
            matrix[rows, start:stop] = panel[:, rows].T
    return matrix


def _even_step(length: int, most: int) -> int:
    """The step that cuts a length into the fewest pieces of at most `most`, all about equal."""
    return -(-length // -(-length // most))


@contextmanager
def _scratch(height: int, width: int, dtype: np.dtype) -> Iterator[np.ndarray]:
    """Room for a tile. A few small ones are used again, as fresh pages would slow a small fit by a fifth."""
    width += 16 * (width % 256 == 0)  # rows a power of two apart would evict each other from the cache
    size = height * width * dtype.itemsize
    try:
        room = _spare.pop()
    except IndexError:
        room = None
    if room is None or len(room) < size:
        room = np.empty(size, np.uint8)
    yield room[:size].view(dtype).reshape(height, width)
    if len(room) <= _SPARE_BYTES:
        _spare.append(room)


def _shifted(block: np.ndarray, origin: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """block (n, w) − origin (w,), written over the corner of the scratch array."""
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
