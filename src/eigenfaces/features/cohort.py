"""What blur, darkness, a mask and the like do to features, as shown by a cohort of spoilt faces.

`tools/fit_cohort.py` makes the files from the AT&T faces. They hold means over all 40 people, and so no face.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Quality(NamedTuple):
    """What the cohort says of n pictures."""

    poorness: np.ndarray  # (n,) how much higher strangers' cosines are in such pictures than in clear ones
    novelty: np.ndarray  # (n,) the distance to the nearest of the cohort's conditions
    departure: np.ndarray  # (n,) the distance to the nearest of its clear conditions


@dataclass(frozen=True, eq=False)
class Cohort:
    """The mean vectors of c conditions, each one way of spoiling or framing all the faces."""

    basis: np.ndarray  # (k, m): orthonormal rows that span the means, in the first m features
    centres: np.ndarray  # (c, k): the means, in that basis
    poorness: np.ndarray  # (c,) see `Quality`
    faults: np.ndarray  # (c,) what is wrong in each condition, in words; empty for a clear one
    variance: np.ndarray  # () of one face's weights about its condition's centre

    def weights(self, vectors: np.ndarray) -> np.ndarray:
        """The coordinates (n, k) of vectors (n, d) in the basis."""
        return vectors[:, : self.basis.shape[1]] @ self.basis.T

    def quality(self, weights: np.ndarray) -> Quality:
        squared = self._squared_distances(weights)
        nearest, nearest_clear = squared.min(axis=1), squared[:, self.faults == ""].min(axis=1)
        return Quality(self._chances(squared) @ self.poorness, np.sqrt(nearest), np.sqrt(nearest_clear))

    def likeliest_faults(self, weights: np.ndarray) -> list[str]:
        """The fault that adds most to each picture's poorness."""
        names = sorted(set(self.faults.tolist()) - {""})
        parts = self._chances(self._squared_distances(weights)) * self.poorness
        return [names[best] for best in (parts @ (self.faults[:, None] == names)).argmax(axis=1)]

    def _squared_distances(self, weights: np.ndarray) -> np.ndarray:
        squared = np.vecdot(self.centres, self.centres) - 2 * weights @ self.centres.T
        return np.maximum(squared + np.vecdot(weights, weights)[:, None], 0)

    def _chances(self, squared: np.ndarray) -> np.ndarray:
        """The probability (n, c) of each condition, if faces scatter normally about the centres."""
        densities = np.exp((squared.min(axis=1, keepdims=True) - squared) / (2 * self.variance))
        return densities / densities.sum(axis=1, keepdims=True)


def cohort_path(features: str) -> Path:
    return Path(__file__).with_name(f"{features}_cohort.npz")


@cache
def cohort_for(features: str) -> Cohort:
    """The cohort of the extractor with this name."""
    with np.load(cohort_path(features)) as arrays:
        return Cohort(**{**arrays, "basis": arrays["basis"].astype(np.float32)})
