"""Writing a model as OpenCV's YAML, XML or JSON.

Matrices go in OpenCV's base64 form, which is exact, and far smaller and quicker than decimals.
"""

import gzip
import json
import os
import re
from binascii import b2a_base64
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.opencv.model import NO_THRESHOLD, ModelFile
from eigenfaces.opencv.numbers import BINARY_HEADER_BYTES
from eigenfaces.opencv.reading import is_model_file
from eigenfaces.outputs import check_output, write_output

MAX_INFO_BYTES = 4000  # OpenCV reads no string from 4,096 bytes on

_LINE = 64
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")

# A tree holds dicts, lists of matrices or of dicts, matrices, numbers and text.
Tree = Any
Parts = Iterator[bytes | memoryview]


def write_model_file(filename: str | os.PathLike[str], file: ModelFile) -> None:
    """Write XML or JSON if the name ends so, else YAML; a further `.gz` compresses it."""
    path = check_output(os.fspath(filename).removesuffix("?base64"), _is_replaceable)
    name = path.name.lower()
    write = {".xml": _xml_file, ".json": _json_file}.get(Path(name.removesuffix(".gz")).suffix, _yaml_file)
    content = b"".join(write({file.model.kind: _tree(file)}))
    if name.endswith(".gz"):
        content = gzip.compress(content, compresslevel=1, mtime=0)
    write_output(path, content, _is_replaceable)


def _is_replaceable(path: Path) -> bool:
    return not path.stat().st_size or is_model_file(path)


def _tree(file: ModelFile) -> dict[str, Tree]:
    model, threshold, names = file
    for label, name in names.items():
        if _UNWRITABLE.search(name) or len(name.encode()) > MAX_INFO_BYTES:
            raise InputError(
                f"the info of label {label} holds a control character or is past {MAX_INFO_BYTES:,} bytes,"
                " so OpenCV could not read it back"
            )
    return {
        "threshold": min(max(threshold, -NO_THRESHOLD), NO_THRESHOLD),
        "num_components": len(model.basis),
        # OpenCV passes over these two; they let `read` refuse a transposed image.
        **(dict(zip(("image_rows", "image_cols"), model.shape, strict=True)) if model.shape[1:] else {}),
        "mean": model.mean[None],
        "eigenvalues": model.eigenvalue_matrix,
        "eigenvectors": model.basis.T,
        "projections": list(model.projections[:, None]),
        "labels": model.labels[:, None],
        "labelsInfo": [{"label": label, "value": names[label]} for label in sorted(names)],
    }


def _matrix(matrix: np.ndarray) -> tuple[dict[str, Tree], bytes]:
    """A matrix's fields, and its numbers in base64."""
    code, dtype = ("i", "<i4") if matrix.dtype.kind == "i" else ("d", "<f8")
    raw = np.empty(BINARY_HEADER_BYTES + matrix.size * np.dtype(dtype).itemsize, np.uint8)
    raw[:BINARY_HEADER_BYTES] = bytearray(f"1{code}".ljust(BINARY_HEADER_BYTES).encode())
    raw[BINARY_HEADER_BYTES:].view(dtype).reshape(matrix.shape)[:] = matrix
    return {"rows": matrix.shape[0], "cols": matrix.shape[1], "dt": code}, b2a_base64(raw.data, newline=False)


def _lines(text: bytes, indent: int) -> Parts:
    whole = len(text) // _LINE
    lines = np.full((whole, indent + _LINE + 1), ord(" "), np.uint8)
    lines[:, indent:-1] = np.frombuffer(text, np.uint8, whole * _LINE).reshape(whole, _LINE)
    lines[:, -1] = ord("\n")
    yield lines.data
    if rest := text[whole * _LINE :]:
        yield b" " * indent + rest + b"\n"


def _scalar(value: float | str) -> str:
    return f"{value:.17e}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _yaml_file(tree: Tree) -> Parts:
    yield b"%YAML:1.0\n---"
    yield from _yaml(tree, 0)


def _yaml(node: Tree, indent: int) -> Parts:
    """The rest of the line after a key or a dash, and the lines below it."""
    margin = " " * indent
    if isinstance(node, np.ndarray):
        fields, text = _matrix(node)
        head = "".join(f"{margin}{key}: {value}\n" for key, value in fields.items())
        yield f" !!opencv-matrix\n{head}{margin}data: !!binary |\n".encode()
        yield from _lines(text, indent + 3)
    elif isinstance(node, dict | list):
        yield b"\n" if node else b" []\n"
        items = node.items() if isinstance(node, dict) else (("", item) for item in node)
        for key, value in items:
            yield f"{margin}{key + ':' if key else '-'}".encode()
            yield from _yaml(value, indent + 3)
    else:
        yield f" {_scalar(node)}\n".encode()


def _xml_file(tree: Tree) -> Parts:
    yield b'<?xml version="1.0"?>\n'
    yield from _xml("opencv_storage", tree)


def _xml(tag: str, node: Tree) -> Parts:
    if isinstance(node, np.ndarray):
        fields, text = _matrix(node)
        head = "".join(f"<{key}>{value}</{key}>" for key, value in fields.items())
        yield f'<{tag} type_id="opencv-matrix">{head}\n<data type_id="binary">\n'.encode()
        yield from _lines(text, 0)
        yield f"</data></{tag}>\n".encode()
    elif isinstance(node, dict | list):
        yield f"<{tag}>\n".encode()
        for key, value in node.items() if isinstance(node, dict) else (("_", item) for item in node):
            yield from _xml(key, value)
        yield f"</{tag}>\n".encode()
    elif isinstance(node, str):
        quoted = re.sub("[\t\n\r]", lambda found: f"&#x{ord(found[0]):02x};", escape(node))
        yield f'<{tag}>"{quoted}"</{tag}>\n'.encode()
    else:
        yield f"<{tag}>{_scalar(node)}</{tag}>\n".encode()


def _json_file(tree: Tree) -> Parts:
    yield from _json(tree)
    yield b"\n"


def _json(node: Tree) -> Parts:
    if isinstance(node, np.ndarray):
        fields, text = _matrix(node)
        yield json.dumps({"type_id": "opencv-matrix", **fields})[:-1].encode() + b', "data": "$base64$'
        yield from (text, b'"}')
    elif isinstance(node, dict):
        for index, (key, value) in enumerate(node.items()):
            yield f'{"," if index else "{"}\n"{key}": '.encode()
            yield from _json(value)
        yield b"\n}"
    elif isinstance(node, list):
        yield b"["
        for index, item in enumerate(node):
            yield b",\n" if index else b"\n"
            yield from _json(item)
        yield b"]"
    else:
        yield _scalar(node).encode()
