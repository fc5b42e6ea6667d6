"""Features as short rows: their weights in the space, and the rest in a few bits a value."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.features.local import LENGTH
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.models import local_codes
from eigenfaces.models.local_codes import Codes

SYMMETRIC = slice(LENGTH // 2)
_SCALARS = 4
_TINY = 1e-4


class Split(NamedTuple):
    """Rows of features as the space's mean, plus weights in the space, plus a rest outside it."""

    weights: np.ndarray  # (n, k)
    rest: np.ndarray  # (n, d)
    lengths: np.ndarray  # (n,) once whitened

    @classmethod
    def of(cls, features: np.ndarray, space: Eigenspace, gains: np.ndarray) -> Self:
        rest = features - space.mean
        weights = rest @ space.basis.T
        rest -= weights @ space.basis
        return cls(weights, rest, np.sqrt(weights**2 @ gains + np.vecdot(rest, rest) + _TINY))


def symmetric_lengths(features: np.ndarray) -> np.ndarray:
    """The lengths (n,) of the symmetric halves; never 0."""
    return np.sqrt(np.vecdot(features[:, SYMMETRIC], features[:, SYMMETRIC])) + _TINY


def pack(split: Split, bits: int, divisors: np.ndarray, lifts: np.ndarray) -> np.ndarray:
    """Rows (p, width): the rest's bit planes, the weights, then four scalars."""
    planes, scales = local_codes.encode(split.rest, bits)
    # An even width keeps every row's planes aligned for 64-bit reads.
    padding = np.zeros((len(planes), split.weights.shape[1] % 2))
    numbers = np.column_stack([padding, split.weights, scales, split.lengths, divisors, lifts])
    return np.hstack([planes, numbers.astype(np.float32)])


@dataclass(frozen=True, eq=False)
class Unpacked:
    """The columns of p packed rows."""

    space: Eigenspace
    rest: Codes
    weights: np.ndarray  # (p, k)
    lengths: np.ndarray  # (p,) once whitened
    divisors: np.ndarray  # (p,) turn a product of symmetric halves into a plain cosine
    lifts: np.ndarray  # (p,) see `local_prior.lift`

    @classmethod
    def of(cls, rows: np.ndarray, space: Eigenspace) -> Self:
        start = rows.shape[1] - _SCALARS - len(space.basis)
        scales, *scalars = rows[:, -_SCALARS:].T.copy()
        rest = Codes(rows[:, : start - start % 2], scales, LENGTH)
        return cls(space, rest, rows[:, start:-_SCALARS], *scalars)

    @property
    def plain(self) -> np.ndarray:
        """The symmetric halves (p, d / 2), scaled to give plain cosines."""
        basis, mean = self.space.basis[:, SYMMETRIC], self.space.mean[SYMMETRIC]
        return (mean + self.weights @ basis + self.rest.decode(slice(None))[:, SYMMETRIC]) / self.divisors[
            :, None
        ]
