"""A mean and its principal directions: what every solver returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Eigenspace:
    """The k leading principal directions of `count` samples in d dimensions; k may be 0.

    `mean` and `basis` are float64 if the samples were, else float32.
    """

    mean: np.ndarray  # (d,)
    basis: np.ndarray  # (k, d), orthonormal rows
    eigenvalues: np.ndarray  # (k,) float64, falling: the variance along each direction, over count - 1
    count: int
    total_variance: float  # in all directions, kept or not

    def project(self, rows: np.ndarray) -> np.ndarray:
        """The weights w = Uᵀ(x − m), (n, k), of rows (n, d)."""
        return (rows - self.mean) @ self.basis.T

    def reconstruct(self, weights: np.ndarray) -> np.ndarray:
        """The rows m + Uw, (n, d), that weights (n, k) stand for."""
        return weights @ self.basis + self.mean

    def residual(self, rows: np.ndarray) -> np.ndarray:
        """The distances ‖x − m − Uw‖, (n,), of rows (n, d) from the space."""
        # ‖x − m‖² − ‖w‖² is cheaper, but cancels to noise for rows near the space.
        rest = rows - self.mean
        rest -= (rest @ self.basis.T) @ self.basis
        return np.sqrt(np.vecdot(rest, rest))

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
