"""The numbers of a model's matrix, from decimals or base64."""

from binascii import a2b_base64
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

BINARY_HEADER_BYTES = 24

_TYPES = {"d": "<f8", "f": "<f4", "i": "<i4"}
_MOST_BYTES_A_NUMBER = 48
# Commas only part the numbers. Python would read 1_0 as ten, so an underscore is made an error.
_PLAIN = bytes.maketrans(b",_", b" ?")


def read_numbers(count: int, code: str, is_base64: bool, chunks: Iterable[bytes]) -> np.ndarray:
    """`count` values of OpenCV's type `code`, as float64. Raises ValueError if they are not as declared."""
    if code not in _TYPES:
        raise ValueError(f"a matrix has the type {code[:10]!r}, which no recogniser writes")
    chunks = _at_most((count + 10) * _MOST_BYTES_A_NUMBER, chunks)
    values = _binary(b"".join(chunks), code) if is_base64 else np.concatenate(list(_decimals(chunks)))
    if len(values) != count:
        raise ValueError(f"a matrix holds {len(values):,} numbers, not {count:,}")
    if not np.isfinite(values).all():
        raise ValueError("a matrix holds NaN or infinity")
    return values


def _at_most(allowed: int, chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        if (allowed := allowed - len(chunk)) < 0:
            raise ValueError("a matrix is longer than it declares")
        yield chunk


def _binary(text: bytes, code: str) -> np.ndarray:
    try:
        return np.frombuffer(a2b_base64(text), _TYPES[code], -1, BINARY_HEADER_BYTES).astype(np.float64)
    except ValueError:
        raise ValueError("a matrix is not whole") from None


def _decimals(chunks: Iterable[bytes]) -> Iterator[np.ndarray]:
    begun = b""  # a chunk may end inside a number
    for chunk in chain(chunks, [b" "]):
        text = begun + chunk.translate(_PLAIN)
        words = text.split()
        begun = words.pop() if text[-1:].strip() else b""
        if len(begun) > _MOST_BYTES_A_NUMBER:
            raise ValueError("a matrix holds a number without end")
        try:
            yield np.array(words, np.float64)
        except ValueError:
            raise ValueError("a matrix holds something other than numbers") from None
