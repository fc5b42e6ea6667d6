"""Reading the model files of OpenCV's Eigen and Fisher recognisers."""

import gzip
import math
import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.errors import LimitError, StoreError
from eigenfaces.gallery_locks import not_a_gallery
from eigenfaces.opencv.model import EIGEN, FISHER, NO_THRESHOLD, Model, ModelFile
from eigenfaces.opencv.numbers import read_numbers
from eigenfaces.opencv.scanner import Scanner

MAX_VALUES = 1 << 29  # 4 GB of float64, from about 15 GB of decimals
MAX_IMAGES = 1_000_000

_LBPH = "opencv_lbphfaces"
_MATRICES = ("mean", "eigenvalues", "eigenvectors", "projections", "labels")
_INTEGERS = ("rows", "cols", "label", "image_rows", "image_cols")
_KEYS_AN_IMAGE = 10


def read_model_file(filename: str | os.PathLike[str]) -> ModelFile:
    """Read YAML, XML or JSON, in decimals or base64, plain or gzipped."""
    with not_a_gallery(filename):
        return _read_file(Path(filename))


def _read_file(path: Path) -> ModelFile:
    try:
        with _scanner(path) as scanner:
            kind = _kind(scanner)
            if kind == _LBPH:
                raise StoreError(f"{path}: is an LBPH model, which keeps no faces; enrol the pictures anew")
            if kind is None:
                raise StoreError(f"{path}: is not a model of OpenCV's Eigen or Fisher recogniser")
            return _read(scanner, kind)
    except LimitError as error:
        raise LimitError(f"{path}: {error}") from error
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise StoreError(f"{path}: is damaged or cut off: {error}") from error
    except OSError as error:
        raise StoreError(f"{path}: cannot be read: {error.strerror}") from error


def is_model_file(path: Path) -> bool:
    """Whether the file begins as an Eigen or Fisher model does."""
    try:
        with _scanner(path) as scanner:
            return _kind(scanner) in (EIGEN, FISHER) and scanner.key() in ("threshold", "num_components")
    except (OSError, EOFError, zlib.error):
        return False


@contextmanager
def _scanner(path: Path) -> Iterator[Scanner]:
    with path.open("rb") as file:
        stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        yield Scanner(stream)


def _kind(scanner: Scanner) -> str | None:
    # The first key may be the format's own: `%YAML:` or `<opencv_storage>`.
    return next((key for key in islice(iter(scanner.key, None), 2) if key in (EIGEN, FISHER, _LBPH)), None)


def _read(scanner: Scanner, kind: str) -> ModelFile:
    fields: dict[str, Any] = {"threshold": NO_THRESHOLD}
    matrices: dict[str, list[np.ndarray]] = defaultdict(list)
    names: dict[int, str] = {}
    section, total = "", 0
    for index, key in enumerate(iter(scanner.key, None)):
        if index > _KEYS_AN_IMAGE * (MAX_IMAGES + 10) or len(matrices["projections"]) > MAX_IMAGES:
            raise LimitError(f"is past the limit of {MAX_IMAGES:,} images")
        if key in (*_MATRICES, "labelsInfo"):
            section = key
        elif key in _INTEGERS:
            fields[key] = _number(key, scanner.value(), int)
        elif key == "threshold":
            fields[key] = _number(key, scanner.value().replace(".Inf", "inf"), float)
        elif key == "dt":
            fields[key] = scanner.value()
        elif key == "value":
            names[_pop(fields, "label")] = scanner.value()
        elif key == "data":
            if section == "labels" and "rows" not in fields:  # OpenCV 5 gives them one dimension
                fields |= {"rows": len(matrices["projections"]), "cols": 1}
            rows, columns = _pop(fields, "rows"), _pop(fields, "cols")
            if section == "mean" and rows * columns == 0:
                raise ValueError("it was written before training")
            if min(rows, columns) < 0:
                raise ValueError("a matrix has a negative size")
            if (total := total + rows * columns) > MAX_VALUES:
                raise LimitError(f"is past the limit of {MAX_VALUES:,} numbers")
            values = read_numbers(rows * columns, _pop(fields, "dt"), *scanner.data())
            matrices[section].append(values.reshape(rows, columns))
    if section != "labelsInfo" or "label" in fields:
        raise ValueError("its last part is missing")
    scanner.check_ending()
    return ModelFile(_model(kind, matrices, fields), fields["threshold"], names)


def _model(kind: str, matrices: dict[str, list[np.ndarray]], fields: dict[str, Any]) -> Model:
    mean, eigenvalues, eigenvectors, projections, labels = (
        np.concatenate([np.empty(0), *matrices[name]], axis=None) for name in _MATRICES
    )
    pixels, components, count = len(mean), len(eigenvalues), len(labels)
    if not (pixels and count):
        raise ValueError("it holds no images")
    shape = (fields["image_rows"], fields.get("image_cols", 0)) if "image_rows" in fields else (pixels,)
    if (
        [matrix.shape for matrix in matrices["eigenvectors"]] != [(pixels, components)]
        or [matrix.shape for matrix in matrices["projections"]] != [(1, components)] * count
        or math.prod(shape) != pixels
        or min(shape) < 1
    ):
        raise ValueError("its matrices do not fit each other")
    if np.abs(labels).max() > 2**31 or (labels.astype(np.int64).astype(np.int32) != labels).any():
        raise ValueError("its labels are not 32-bit integers")
    basis = eigenvectors.reshape(pixels, components).T
    return Model(
        kind, mean, basis, eigenvalues, projections.reshape(count, components), labels.astype(np.int32), shape
    )


def _number(key: str, text: str, kind: type[int | float]) -> int | float:
    try:
        if not math.isnan(number := kind(text)):
            return number
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"its {key} is {text[:20]!r}")


def _pop(fields: dict[str, Any], key: str) -> Any:
    if key not in fields:
        raise ValueError(f"a {key!r} entry is missing")
    return fields.pop(key)
