"""A mean and its principal directions: what every solver returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

MAX_PIXELS = 1 << 28
# Stacks are converted this many values at a time, so that a large one needs no float copy.
_BLOCK_VALUES = 1 << 22


@dataclass(frozen=True, eq=False)
class Eigenspace:
    """The k leading principal directions of `count` samples in d dimensions; k may be 0.

    `mean` and `basis` are float32 if that holds the samples' values, else float64.
    """

    mean: np.ndarray  # (d,)
    basis: np.ndarray  # (k, d), orthonormal rows
    eigenvalues: np.ndarray  # (k,) float64, falling: the variance along each direction, over count - 1
    count: int
    total_variance: float  # in all directions, kept or not

    def project(self, rows: np.ndarray) -> np.ndarray:
        """The weights w = Uᵀ(x − m), (n, k), of rows (n, d)."""
        return self._by_blocks(self._weights, rows)

    def reconstruct(self, weights: np.ndarray) -> np.ndarray:
        """The rows m + Uw, (n, d), that weights (n, k) stand for."""
        rows = weights.astype(self.basis.dtype, copy=False) @ self.basis
        rows += self.mean
        return rows

    def residual(self, rows: np.ndarray) -> np.ndarray:
        """The distances ‖x − m − Uw‖, (n,), of rows (n, d) from the space."""
        return self._by_blocks(self._distances, rows)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The whole state, for storing."""
        return {
            "mean": self.mean,
            "basis": self.basis,
            "eigenvalues": self.eigenvalues,
            "count": np.array(self.count, np.int64),
            "total_variance": np.array(self.total_variance, np.float64),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`; other keys are ignored."""
        return cls(
            arrays["mean"],
            arrays["basis"],
            arrays["eigenvalues"],
            int(arrays["count"]),
            float(arrays["total_variance"]),
        )

    def _weights(self, centred: np.ndarray) -> np.ndarray:
        return centred @ self.basis.T

    def _distances(self, centred: np.ndarray) -> np.ndarray:
        # ‖x − m‖² − ‖w‖² is cheaper, but cancels to noise for rows near the space.
        centred -= self._weights(centred) @ self.basis
        return np.sqrt(np.vecdot(centred, centred, dtype=np.float64)).astype(centred.dtype)

    def _by_blocks(self, measure: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
        step = max(64, _BLOCK_VALUES // len(self.mean))
        if rows.ndim == 2 and len(rows) > step:
            starts = range(0, len(rows), step)
            return np.concatenate([self._by_blocks(measure, rows[at : at + step]) for at in starts])
        centred = rows.astype(np.promote_types(rows.dtype, self.mean.dtype))
        centred -= self.mean
        # A float64 row must not make NumPy copy the whole basis to float64.
        return measure(centred.astype(self.basis.dtype, copy=False))
