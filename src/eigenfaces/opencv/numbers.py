"""The numbers of a model's matrices, from decimals or base64."""

from binascii import a2b_base64
from collections.abc import Iterable
from io import BytesIO

import numpy as np

BINARY_HEADER_BYTES = 24

_TYPES = {"d": "<f8", "f": "<f4", "i": "<i4"}
_MOST_BYTES_A_NUMBER = 48
_BLOCK_BYTES = 1 << 24
# Below this many bytes, Python's own conversion is done before SciPy's has started.
_FEW_BYTES = 1 << 16
# One number to a line. Anything that no number holds becomes "?".
_TO_LINES = bytes(
    ord("\n") if byte in b", \t\r\n" else byte if byte in b"0123456789+-.eE" else ord("?")
    for byte in range(256)
)


class Numbers:
    """Gathers the values of one or more matrices. Raises ValueError where they are not as declared."""

    def __init__(self) -> None:
        self.count = 0  # as declared
        self._parts: list[np.ndarray] = []
        self._found = 0
        self._pending: list[bytes] = []
        self._pending_bytes = 0

    def add(self, count: int, code: str, is_base64: bool, chunks: Iterable[bytes]) -> None:
        """Take a matrix of `count` values of OpenCV's type `code`."""
        if code not in _TYPES:
            raise ValueError(f"a matrix has the type {code[:10]!r}, which no recogniser writes")
        self.count += count
        allowed, encoded = (count + 10) * _MOST_BYTES_A_NUMBER, []
        for chunk in chunks:
            if (allowed := allowed - len(chunk)) < 0:
                raise ValueError("a matrix is longer than it declares")
            if is_base64:
                encoded.append(chunk)
            else:
                self._add_decimals(chunk)
        if is_base64:
            self._convert(b"")
            try:
                self._keep(
                    np.frombuffer(a2b_base64(b"".join(encoded)), _TYPES[code], -1, BINARY_HEADER_BYTES)
                )
            except ValueError:
                raise ValueError("a matrix is not whole") from None
        else:
            self._pending.append(b"\n")

    def values(self) -> np.ndarray:
        """Everything, as one float64 array."""
        self._convert(b"")
        if self._found != self.count:
            raise ValueError(f"a matrix holds {self._found:,} numbers, not {self.count:,}")
        values = np.concatenate([np.empty(0), *self._parts])
        if not np.isfinite(values).all():
            raise ValueError("a matrix holds NaN or infinity")
        return values

    def _add_decimals(self, chunk: bytes) -> None:
        # Where commas part the numbers, the white space can go, which halves the parser's work.
        lines = chunk.translate(_TO_LINES, b" \r\n" if b"," in chunk else b"")
        if b"?" in lines:
            raise ValueError("a matrix holds something other than numbers")
        self._pending_bytes += len(lines)
        if self._pending_bytes > 2 * _BLOCK_BYTES:
            raise ValueError("a matrix holds a number without end")
        if self._pending_bytes < _BLOCK_BYTES or b"\n" not in lines:
            self._pending.append(lines)
        else:
            whole, _, begun = lines.rpartition(b"\n")
            self._pending.append(whole)
            self._convert(begun)

    def _convert(self, begun: bytes) -> None:
        """Convert the pending lines, and start afresh with the beginning of the next number."""
        if self._pending:
            try:
                values = _parse(self._pending)
            except ValueError:
                raise ValueError("a matrix holds something other than numbers") from None
            self._keep(values)
        self._pending, self._pending_bytes = [begun] if begun else [], len(begun)

    def _keep(self, values: np.ndarray) -> None:
        self._parts.append(values)
        self._found += len(values)
        if self._found > self.count:
            raise ValueError("a matrix is longer than it declares")


def _parse(pieces: list[bytes]) -> np.ndarray:
    """The numbers in text that has one, or none, on each line."""
    if sum(map(len, pieces)) < _FEW_BYTES:
        return np.array([float(number) for number in b"".join(pieces).split()])
    # SciPy's Matrix Market reader takes such lines, on several threads, far faster than `np.fromstring`.
    from scipy.io import mmread

    count, after_break = 0, True
    for piece in filter(None, pieces):
        breaks = np.frombuffer(piece, np.uint8) == ord("\n")
        count += int(np.count_nonzero(breaks[:-1] > breaks[1:]) + (after_break and not breaks[0]))
        after_break = breaks[-1]
    if not count:
        return np.empty(0)
    header = b"%%%%MatrixMarket matrix array real general\n%d 1\n" % count
    return mmread(BytesIO(b"".join([header, *pieces, b"\n"])))[:, 0]
