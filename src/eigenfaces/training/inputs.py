"""Recognising what a user hands to a fit."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.runtime.cluster import Cluster, is_dask_array
from eigenfaces.runtime.sources import RowSource, Source
from eigenfaces.runtime.workers import Workers
from eigenfaces.training.batches import BatchSource
from eigenfaces.training.dask_array import DaskSource, local_source

Shape = tuple[int, ...]

_GIVE = "give grey images as (n, height, width) or (n, pixels)"


def is_picture(item: object) -> bool:
    """Whether this is a path or a Pillow image, rather than numbers."""
    return isinstance(item, str | os.PathLike) or hasattr(item, "getbands")


def source_of(images: Any, picture_shape: Shape | None, workers: Workers) -> tuple[Source, Shape]:
    """The images as a source, and the shape of one. Pictures are scaled to `picture_shape`; arrays never."""
    if is_picture(images):
        images = [images]
    elif isinstance(images, Iterator) and type(images).__module__ in ("builtins", "itertools"):
        images = _listed(images)
    if isinstance(images, list | tuple):
        if any(map(is_picture, images)):
            return pictures_source(images, picture_shape)
        return _sequence_source(images)
    if is_dask_array(images):
        _check_stack(images.shape)
        if np.isnan(images.shape).any():
            raise InputError("the Dask array's chunk sizes are unknown; call its compute_chunk_sizes() first")
        if isinstance(workers, Cluster):
            return DaskSource(images, workers.client), images.shape[1:]
        return local_source(images), images.shape[1:]
    if np.ndim(getattr(images, "mask", 0)) and images.mask.any():
        raise InputError("some pixels are masked; fill them in, or leave those images out")
    if hasattr(images, "__array__"):
        # An HDF5 or Zarr array stays where it is, and is read by slices.
        sliceable = isinstance(getattr(images, "dtype", None), np.dtype) and hasattr(images, "chunks")
        rows = images if sliceable else np.asarray(images)
        if (rows.dtype == object and rows.ndim == 1) or rows.dtype.kind == "U":
            return source_of(rows.ravel().tolist(), picture_shape, workers)
        _check_stack(rows.shape)
        return RowSource(rows), rows.shape[1:]
    if not (callable(images) or isinstance(images, Iterable)):
        raise InputError(f"a {type(images).__name__} holds no images; {_GIVE}, pictures or batches")
    if isinstance(images, set | frozenset):
        return source_of(sorted(images), picture_shape, workers)
    batches = BatchSource(images.__iter__ if isinstance(images, Iterable) else images)
    return batches, batches.image_shape


def pictures_source(items: Sequence[Any], shape: Shape | None) -> tuple[RowSource, Shape]:
    from eigenfaces.training.pictures import PictureRows

    if shape is not None and len(shape) != 2:
        raise InputError(f"this space was fitted to flat rows of shape {shape}, so it takes no pictures")
    rows = PictureRows.of(items, None if shape is None else (shape[0], shape[1]))
    return RowSource(rows), rows.image_shape


def _listed(items: Iterator[Any]) -> list[Any]:
    """The pictures from an iterator that cannot be rewound, such as `Path.glob` gives."""
    first = next(items, None)
    if first is None:
        return []
    if not is_picture(first):
        raise InputError(
            "a generator can be read only once, and a fit reads its batches several times; "
            "pass the function that makes the generator, or a list"
        )
    return list(chain([first], items))


def _sequence_source(items: Sequence[Any]) -> tuple[Source, Shape]:
    """A list of images (h, w) or (d,), or of batches (b, h, w)."""
    if not items:
        raise InputError("there is nothing to fit: no images were given")
    try:
        arrays = [np.asarray(item) for item in items]
    except ValueError as error:
        raise InputError(f"an image has rows of unequal lengths; {_GIVE}") from error
    shape = arrays[0].shape
    if len(shape) == 3 and shape[2] not in (3, 4):
        return BatchSource(arrays.__iter__, sum(len(array) for array in arrays if array.ndim)), shape[1:]
    _check_stack((len(arrays), *shape))
    for number, array in enumerate(arrays):
        if array.shape != shape:
            raise InputError(
                f"image {number} has shape {array.shape}, but the first has shape {shape}; scale them alike "
                "(for batches of flat rows, pass a function that returns the list)"
            )
    return RowSource(_Listed(arrays)), shape


class _Listed:
    """Images of one shape in a list, stacked only as they are read."""

    def __init__(self, arrays: list[np.ndarray], dtype: np.dtype | None = None) -> None:
        self.arrays, self.shape = arrays, (len(arrays), arrays[0].size)
        self.dtype = np.result_type(*{array.dtype for array in arrays}) if dtype is None else dtype

    def shard(self, start: int, stop: int) -> "_Listed":
        return _Listed(self.arrays[start:stop], self.dtype)

    def __getitem__(self, index: Any, /) -> np.ndarray:
        return np.array(self.arrays[index], self.dtype).reshape(-1, self.shape[1])


def _check_stack(shape: Shape) -> None:
    if len(shape) not in (2, 3):
        colour = "; make colour images grey, or pass Pillow images" if len(shape) == 4 else ""
        raise InputError(f"images of shape {shape} cannot be fitted; {_GIVE}{colour}")
