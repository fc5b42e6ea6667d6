"""Choosing k: by count, by share of the variance, or at the knee of the spectrum."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from eigenfaces.errors import InputError

Components = int | float | None

# Rounding must not decide k where a sum meets the share exactly, or an eigenvalue the mean.
_SLACK = 1 - 1e-9


def checked_components(components: object) -> Components:
    """The request as a plain int, float or None."""
    if components is None:
        return None
    if not isinstance(components, bool):
        if isinstance(components, Integral):
            if int(components) >= 0:
                return int(components)
        elif isinstance(components, Real) and 0 < float(components) <= 1:
            return float(components)
    raise InputError(
        f"{components!r} is no number of components; give a count such as 40, "
        "a share of the variance such as 0.95, or None to follow the spectrum"
    )


@dataclass(frozen=True)
class Choice:
    """A request for components, about samples of this shape whose eigenvalues sum to `total`."""

    components: Components
    total: float
    shape: tuple[int, int]

    @property
    def most(self) -> int:
        """The highest rank possible: centring costs the n samples one."""
        return min(self.shape[0] - 1, self.shape[1])

    def count(self, values: np.ndarray) -> int:
        """k, judged from leading eigenvalues in falling order; more than their number if they are too few."""
        if isinstance(self.components, int):
            k = self.components
        elif self.components is None:
            # The knee, where the cumulative variance stands furthest above its chord, follows the last
            # eigenvalue that reaches the mean.
            k = int(np.count_nonzero(values * self.most >= self.total * _SLACK))
            k += k == len(values)
        elif self.components == 1:
            k = self.most
        else:
            k = int(np.count_nonzero(values.cumsum() < self.components * self.total * _SLACK)) + 1
        return min(k, self.most)

    def needed(self, values: np.ndarray) -> int:
        """How many eigenvalues must be right before k is certain: the knee needs the first one left out."""
        return self.count(values) + (self.components is None)
