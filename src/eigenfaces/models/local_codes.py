"""Long vectors kept in a few bits a value, and their dot products with probes.

A code is a row of bytes: one plane for each bit, the signs first, and then a scale as a float64.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# For so many bits, the step of the even quantiser that best fits a standard normal (Max, 1960).
_STEPS = {2: 0.996, 4: 0.335}
_SCALE = np.dtype("<f8")

# Up to so many vectors are decoded once and kept. Of more, each probe decodes a shortlist.
MOST_DECODED = 768
SHORTLIST = 64
_BLOCK = 256


def width(length: int, bits: int) -> int:
    """The bytes in the code of `length` values, which must be a multiple of 64."""
    return bits * length // 8 + _SCALE.itemsize


def encode(vectors: np.ndarray, bits: int) -> np.ndarray:
    """The uint8 codes (n, width) of vectors (n, d)."""
    squares, top = np.vecdot(vectors, vectors), 2**bits - 1
    steps = _STEPS[bits] * np.sqrt(squares / vectors.shape[1]) + np.float32(1e-12)
    levels = np.clip(vectors / steps[:, None] + (top + 1) / 2, 0, top).astype(np.uint8)
    # Scaled so that a vector's product with its own code is exact, and products with its like unbiased.
    scales = squares / np.maximum(np.vecdot(vectors, levels - np.float32(top / 2)), 1e-12)
    planes = [np.packbits(levels >> bit & 1, axis=1) for bit in reversed(range(bits))]
    return np.hstack([*planes, scales[:, None].astype(_SCALE).view(np.uint8)])


@dataclass(frozen=True, eq=False)
class Codes:
    """p vectors of `length` values. Each row starts with a code."""

    rows: np.ndarray
    length: int
    bits: int

    def decode(self, which: np.ndarray | slice) -> np.ndarray:
        """The chosen vectors (m, length)."""
        codes = self.rows[which, : width(self.length, self.bits)]
        planes = np.unpackbits(codes[:, : -_SCALE.itemsize], axis=1).reshape(-1, self.bits, self.length)
        levels = planes[:, 0]
        for plane in range(1, self.bits):
            levels = levels + levels + planes[:, plane]
        vectors = levels.astype(np.float32)
        vectors -= (2**self.bits - 1) / 2
        vectors *= codes[:, -_SCALE.itemsize :].copy().view(_SCALE).astype(np.float32)
        return vectors

    def products(self, probes: np.ndarray) -> np.ndarray:
        """The products (n, p) with probes (n, length).

        Among many vectors they are exact for each probe's shortlist, and estimates below it, which take
        all lengths to be about 1.
        """
        if len(self.rows) <= MOST_DECODED:
            return probes @ self._decoded.T
        return np.array([self._shortlisted_products(probe) for probe in probes])

    @cached_property
    def _decoded(self) -> np.ndarray:
        return self.decode(slice(None))

    def _shortlisted_products(self, probe: np.ndarray) -> np.ndarray:
        signs = np.packbits(probe > 0).view(np.uint64)
        own = self.rows[:, : self.length // 8].view(np.uint64)
        blocks = (np.bitwise_count(own[at : at + _BLOCK] ^ signs) for at in range(0, len(own), _BLOCK))
        differing = np.concatenate([block.sum(axis=1, dtype=np.uint16) for block in blocks])
        # Two vectors' signs differ in a share of places that is about their angle over π.
        products = np.cos(differing * np.float32(np.pi / self.length))
        best = np.argpartition(products, -SHORTLIST)[-SHORTLIST:]
        exact = self.decode(best) @ probe
        np.minimum(products, exact.min(), out=products)
        products[best] = exact
        return products
