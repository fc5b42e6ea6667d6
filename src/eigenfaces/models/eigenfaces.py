"""Turk and Pentland, 1991: one face space on pixels, and the nearest enrolled image inside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import ClassVar, Self

import numpy as np

from eigenfaces import linalg
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.neighbours import group_distances, nearest
from eigenfaces.linalg.rows import Rows
from eigenfaces.models.flats import CANCELLED
from eigenfaces.models.method import Comparison, Evidence, Templates
from eigenfaces.models.pixels import PixelMethod

# Small galleries keep their whole rank; beyond this, components add cost and no accuracy.
DEFAULT_COMPONENTS = 200


@dataclass(frozen=True, eq=False)
class Eigenfaces(PixelMethod):
    """The residual says whether a crop is a face; the distance between weights says whose."""

    name: ClassVar[str] = "eigenfaces"
    # Strangers project anywhere in the space of one or two people, so there the residual must refuse them.
    fewest_strangers: ClassVar[int] = 3
    strangers_residual: ClassVar[float] = 1.0

    space: Eigenspace

    @property
    def components(self) -> int:
        return len(self.space.basis)

    @classmethod
    def fit(cls, features: Rows, labels: np.ndarray, components: int | float | None = None) -> Self:
        return cls(linalg.fit_eigenspace(features, components or DEFAULT_COMPONENTS))

    @classmethod
    def values(cls, counts: np.ndarray, length: int, components: int | None) -> tuple[int, int]:
        rank = min(components or DEFAULT_COMPONENTS, int(counts.sum()), length)
        return (rank + 1) * length, int(counts.sum()) * rank

    def condense(self, features: np.ndarray) -> np.ndarray | None:
        """At full rank the weights keep every distance between the pictures."""
        return self.space.project(features) if len(self.space.basis) == len(features) - 1 > 0 else None

    def _coordinates(self, weights: np.ndarray) -> np.ndarray:
        """Where images are compared: in the face space itself."""
        return weights

    def _in_pixels(self, gap: np.ndarray) -> np.ndarray:
        """Each pixel's part (d,) in the squared length of a gap between coordinates."""
        return (gap @ self.space.basis) ** 2

    def template(self, features: np.ndarray) -> np.ndarray:
        return self._coordinates(self.space.project(features))

    def templates(self, people: Sequence[np.ndarray]) -> list[np.ndarray]:
        return np.split(
            self.template(np.concatenate(people)), np.cumsum([len(each) for each in people[:-1]], dtype=int)
        )

    def compare(self, features: np.ndarray, templates: Templates) -> Comparison:
        if len(features) == 1 and (found := self._compare_one(features[0], templates)):
            return found
        centred = features - self.space.mean
        weights = centred @ self.space.basis.T
        lengths = np.vecdot(centred, centred)
        residuals = np.sqrt(np.maximum(lengths - np.vecdot(weights, weights), 0))
        close = residuals**2 <= CANCELLED * lengths
        residuals[close] = self.space.residual(features[close])
        return Comparison(
            -group_distances(self._coordinates(weights), templates.rows, templates.starts), residuals
        )

    def _compare_one(self, pixels: np.ndarray, templates: Templates) -> Comparison | None:
        """The same in few NumPy calls, which cost as much as the algebra. None where a square cancels."""
        centred = pixels.astype(np.float32)
        centred -= self.space.mean
        weights = self.space.basis.dot(centred)
        length = float(centred.dot(centred))
        outside = length - float(weights.dot(weights))
        point = self._coordinates(weights)
        own = point.dot(point)
        squared = templates.rows.dot(-2 * point)
        squared += templates.squared_norms
        squared = np.minimum.reduceat(squared, templates.starts[:-1])
        squared += own
        if outside <= CANCELLED * length or squared[squared.argmin()] <= CANCELLED * own:
            return None
        return Comparison(-np.sqrt(squared)[None], np.array([sqrt(outside)], np.float32))

    def evidence(self, crop: np.ndarray, templates: Templates, person: int) -> Evidence:
        """The crop's projection; the regions sum to minus the squared distance to the nearest image."""
        weights = self.space.project(crop.reshape(1, -1))
        rows = templates.of(person)
        index = nearest(self._coordinates(weights), rows)[0][0]
        gap = self._coordinates(weights[0]) - rows[index]
        parts = self._in_pixels(gap)
        return Evidence(self.space.reconstruct(weights).reshape(crop.shape), -parts.reshape(crop.shape))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.space.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(Eigenspace.from_arrays(arrays))
