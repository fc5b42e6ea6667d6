"""The model file: one face space as a safetensors document with a format name and a version."""

import json
import math
import os
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from safetensors import SafetensorError, safe_open

from eigenfaces.errors import LimitError, StoreError
from eigenfaces.linalg.choice import Components, checked_components
from eigenfaces.linalg.eigenspace import MAX_PIXELS, Eigenspace
from eigenfaces.outputs import write_output
from eigenfaces.store.arrays import to_bytes

FORMAT = "eigenfaces.face-space"
VERSION = 1
MAX_BYTES = 16 << 30
_MAX_HEADER_BYTES = 1 << 16


def write_model(
    path: str | os.PathLike[str], space: Eigenspace, shape: tuple[int, ...], requested: Components = None
) -> Path:
    """Save a space of images of this shape. Replaces an earlier model, and no other file."""
    arrays = space.to_arrays()
    arrays["mean"] = space.mean.reshape(shape)
    arrays["basis"] = space.basis.reshape(len(space.basis), *shape)
    _check_limits(path, space.mean.size, sum(array.nbytes for array in arrays.values()) + _MAX_HEADER_BYTES)
    metadata = {"format": FORMAT, "version": str(VERSION), "components": json.dumps(requested)}
    metadata["crc32"] = _checksum(arrays)
    return write_output(path, to_bytes(arrays, metadata), _is_model)


def read_model(path: str | os.PathLike[str]) -> tuple[Eigenspace, tuple[int, ...], Components]:
    """The space, its images' shape, and how its components were asked for."""
    try:
        with Path(path).open("rb") as file:
            header = _read_header(file, path)
            size = os.fstat(file.fileno()).st_size
        _check_limits(path, math.prod(map(int, header["mean"]["shape"])), size)
        with safe_open(os.fspath(path), "numpy") as model:
            metadata, names = model.metadata(), model.keys()
            arrays = {name: model.get_tensor(name) for name in names}
        if metadata["crc32"] != _checksum(arrays):
            raise ValueError("the checksum differs")
        return *_checked(arrays), checked_components(json.loads(metadata["components"]))
    except OSError as error:
        raise StoreError(f"{path}: cannot be read: {error.strerror or error}") from error
    except (LimitError, _WrongFormatError):
        raise
    except (KeyError, OverflowError, RecursionError, SafetensorError, TypeError, ValueError) as error:
        raise StoreError(f"{path}: the model is damaged or cut off; restore it or fit it again") from error


class _WrongFormatError(StoreError):
    """The file is foreign, or of a version that this release does not know."""


def _read_header(file: BinaryIO, path: str | os.PathLike[str]) -> dict[str, Any]:
    length = int.from_bytes(file.read(8), "little")
    try:
        header = json.loads(file.read(min(length, _MAX_HEADER_BYTES)))
        name, version = header["__metadata__"]["format"], int(header["__metadata__"]["version"])
    except (KeyError, OverflowError, RecursionError, TypeError, ValueError):
        name = None
    if name != FORMAT:
        raise _WrongFormatError(f"{path}: not a model written by FaceSpace.save, or its start is damaged")
    if version > VERSION:
        raise _WrongFormatError(
            f"{path}: the model's format version {version} is newer than this release's {VERSION}; "
            "upgrade eigenfaces"
        )
    return header


def _is_model(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            _read_header(file, path)
    except (OSError, StoreError):
        return False
    return True


def _check_limits(path: str | os.PathLike[str], pixels: int, size: int) -> None:
    if pixels > MAX_PIXELS or size > MAX_BYTES:
        raise LimitError(
            f"{path}: a model of {pixels:,} pixels and {size:,} bytes is past the limits of {MAX_PIXELS:,} "
            f"pixels and {MAX_BYTES >> 30} GiB; use smaller images or fewer components"
        )


def _checksum(arrays: dict[str, np.ndarray]) -> str:
    total = 0
    for name in sorted(arrays):
        total = zlib.crc32(np.ascontiguousarray(arrays[name]).data, total)
    return str(total)


def _checked(arrays: dict[str, np.ndarray]) -> tuple[Eigenspace, tuple[int, ...]]:
    """The space that the arrays hold; a ValueError if they cannot be one."""
    mean, basis, values = arrays["mean"], arrays["basis"], arrays["eigenvalues"]
    if not (
        mean.ndim in (1, 2)
        and mean.size
        and values.ndim == 1
        and basis.shape == (len(values), *mean.shape)
        and basis.dtype == mean.dtype in (np.float32, np.float64)
    ):
        raise ValueError("the arrays do not belong together")
    flat = {"mean": mean.ravel(), "basis": basis.reshape(len(values), mean.size)}
    space = Eigenspace.from_arrays(arrays | flat)
    # Each eigenface has unit length, so one quick pass finds wild values and NaN.
    with np.errstate(all="ignore"):
        lengths = np.vecdot(space.basis, space.basis)
    if not (
        np.all(np.abs(lengths - 1) < 1e-2)
        and np.isfinite(mean).all()
        and np.all((values > 0) & (values < np.inf))
        and len(values) < space.count
        and 0.99 * values.sum() <= space.total_variance < np.inf
    ):
        raise ValueError("the numbers cannot come from a fit")
    return space, mean.shape
