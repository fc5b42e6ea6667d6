"""The fitted people, kept so that anybody can be told how far they stand from the rest of the gallery."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.features.local import SHAPE, textures
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.neighbours import distances
from eigenfaces.models import local_prior
from eigenfaces.models.local_templates import Split
from eigenfaces.sampling import thinned

_MOST_PEOPLE = 1000


class Cohort(NamedTuple):
    """The means of c people's features, in brief."""

    weights: np.ndarray  # (c, k) in the space
    along: np.ndarray  # (c,) products with the space's mean
    textures: np.ndarray  # (c, channels)

    @classmethod
    def of(cls, means: np.ndarray, space: Eigenspace) -> Self:
        chosen = thinned(means, _MOST_PEOPLE)
        return cls(space.project(chosen), chosen @ space.mean, textures(chosen))

    def lifts(
        self, people: Sequence[np.ndarray], means: np.ndarray, split: Split, space: Eigenspace
    ) -> np.ndarray:
        """`local_prior.lift` (p,) of people with these features, whose means (p, d) split like this."""
        if len(self.along) == 1:
            return np.zeros(len(means), np.float32)
        products = split.weights @ self.weights.T + self.along + ((means - space.mean) @ space.mean)[:, None]
        return local_prior.lift(
            -_closest(-products), _closest(self.texture_gaps(means)), people, split.lengths
        )

    def texture_gaps(self, features: np.ndarray) -> np.ndarray:
        """The part (n, c) of each squared distance to these people that lies in the overall texture."""
        return distances(textures(features), self.textures) ** 2 * (SHAPE[1] * SHAPE[2])


def _closest(gaps: np.ndarray) -> np.ndarray:
    """Each row's mean over its smallest few. The very smallest is left out: it may be the person's own."""
    return np.sort(gaps, axis=1)[:, 1 : 1 + local_prior.NEIGHBOURS].mean(axis=1)
