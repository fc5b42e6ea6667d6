"""Long vectors kept in a few bits a value, and their dot products with probes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# For so many bits, the step of the even quantiser that best fits a standard normal (Max, 1960).
_STEPS = {2: 0.996, 4: 0.335}
# Templates are float32. Bit 30 of each word stays clear, so that no word reads as a NaN.
_USED, _CLEAR = 31, 30

# Up to so many vectors are unpacked once and kept. Of more, each probe unpacks a shortlist.
MOST_UNPACKED = 768
SHORTLIST = 64
_BLOCK = 256


def words(length: int) -> int:
    """The float32 words that hold one bit of `length` values. Even, to be read 64 bits at a time."""
    return 2 * -(-length // (2 * _USED))


def encode(vectors: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The bit planes (n, bits * words), signs first, and the scales (n,) of vectors (n, d)."""
    squares, top = np.vecdot(vectors, vectors), 2**bits - 1
    steps = _STEPS[bits] * np.sqrt(squares / vectors.shape[1]) + np.float32(1e-12)
    levels = np.clip(vectors / steps[:, None] + (top + 1) / 2, 0, top).astype(np.uint8)
    # Scaled so that a vector's product with its own code is exact, and products with its like unbiased.
    scales = squares / np.maximum(np.vecdot(vectors, levels - np.float32(top / 2)), 1e-12)
    return np.hstack([_pack(levels >> bit & 1) for bit in reversed(range(bits))]), scales


@dataclass(frozen=True, eq=False)
class Codes:
    """p vectors of `length` values, as `encode` gave them."""

    planes: np.ndarray  # (p, bits * words)
    scales: np.ndarray  # (p,)
    length: int

    def decode(self, which: np.ndarray | slice) -> np.ndarray:
        """The chosen vectors (m, length)."""
        planes = self.planes[which]
        bits = _unpack(planes.reshape(len(planes), -1, words(self.length)))
        levels = bits[:, 0]
        for plane in range(1, bits.shape[1]):
            levels = levels + levels + bits[:, plane]
        vectors = levels[:, : self.length].astype(np.float32)
        vectors -= (2 ** bits.shape[1] - 1) / 2
        vectors *= self.scales[which, None]
        return vectors

    @cached_property
    def vectors(self) -> np.ndarray:
        return self.decode(slice(None))

    def add_products(self, offsets: np.ndarray, factors: np.ndarray, probes: np.ndarray) -> np.ndarray:
        """`offsets` + `factors` x the products (n, p) with probes (n, length).

        Among many vectors this is exact for each probe's shortlist, and an estimate below it.
        """
        if len(self.scales) <= MOST_UNPACKED:
            return offsets + factors * (probes @ self.vectors.T)
        return np.array([self._shortlisted(*row) for row in zip(offsets, factors, probes, strict=True)])

    def _shortlisted(self, offsets: np.ndarray, factors: np.ndarray, probe: np.ndarray) -> np.ndarray:
        scores = offsets + factors * self._rough_products(probe)
        best = np.argpartition(scores, -SHORTLIST)[-SHORTLIST:]
        exact = factors[best] * (self.decode(best) @ probe) + offsets[best]
        np.minimum(scores, exact.min(), out=scores)
        scores[best] = exact
        return scores

    def _rough_products(self, probe: np.ndarray) -> np.ndarray:
        """Estimates (p,) of one probe's dot products, from how many signs agree."""
        signs = _pack(probe[None] > 0).view(np.uint64)
        own = self.planes[:, : words(self.length)].view(np.uint64)
        blocks = (np.bitwise_count(own[at : at + _BLOCK] ^ signs) for at in range(0, len(own), _BLOCK))
        differing = np.concatenate([block.sum(axis=1, dtype=np.uint16) for block in blocks])
        spreads = self.scales / _STEPS[self.planes.shape[1] // words(self.length)]
        # Two vectors' signs differ in a share of places that is about their angle over π.
        cosines = np.cos(differing * np.float32(np.pi / self.length))
        return cosines * spreads * np.sqrt(self.length * (probe @ probe))


def _pack(bits: np.ndarray) -> np.ndarray:
    count, length = bits.shape
    padded = np.zeros((count, words(length) * _USED), np.uint8)
    padded[:, :length] = bits
    spaced = np.insert(padded.reshape(count, -1, _USED), _CLEAR, 0, axis=2)
    return np.packbits(spaced.reshape(count, -1), axis=1, bitorder="little").view("<f4")


def _unpack(planes: np.ndarray) -> np.ndarray:
    spaced = np.unpackbits(planes.view(np.uint8), axis=-1, bitorder="little").reshape(*planes.shape, 32)
    spaced[..., _CLEAR] = spaced[..., _USED]
    return spaced[..., :_USED].reshape(*planes.shape[:-1], -1)
