"""Turk and Pentland, 1991: one face space on pixels, and the nearest enrolled image inside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from eigenfaces import linalg
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.neighbours import group_distances, nearest
from eigenfaces.models import lessons
from eigenfaces.models.flats import CANCELLED
from eigenfaces.models.scorer import Comparison, Evidence, Projection, Scorer, Templates

# Small galleries keep their whole rank; beyond this, components add cost and no accuracy.
DEFAULT_COMPONENTS = 200


@dataclass(frozen=True, eq=False)
class Eigenfaces(Scorer):
    """The residual says whether a crop is a face; the distance between weights says whose."""

    name: ClassVar[str] = "eigenfaces"
    lesson = lessons.EIGENFACES
    # Strangers project anywhere in the space of one or two people, so there the residual must refuse them.
    fewest_strangers: ClassVar[int] = 3
    strangers_residual: ClassVar[float] = 1.0

    space: Eigenspace

    @property
    def components(self) -> int:
        return len(self.space.basis)

    @classmethod
    def fit(cls, vectors: np.ndarray, labels: np.ndarray, components: int | float | None = None) -> Self:
        return cls(linalg.fit_eigenspace(vectors, components or DEFAULT_COMPONENTS))

    @classmethod
    def stored_numbers(cls, counts: np.ndarray, length: int, components: int | None) -> tuple[int, int]:
        rank = min(components or DEFAULT_COMPONENTS, int(counts.sum()), length)
        return (rank + 1) * length, int(counts.sum()) * rank

    def face_space_components(self, *, of_one_person: bool) -> int | None:
        return None if of_one_person else len(self.space.basis)

    def projection(self) -> Projection:
        return Projection(self.space.mean, self.space.basis, is_discriminant=False)

    def condense(self, vectors: np.ndarray) -> np.ndarray | None:
        """At full rank the weights keep every distance between the pictures."""
        return self.space.project(vectors) if len(self.space.basis) == len(vectors) - 1 > 0 else None

    def _coordinates(self, weights: np.ndarray) -> np.ndarray:
        """Where images are compared: in the face space itself."""
        return weights

    def _as_vector(self, gap: np.ndarray) -> np.ndarray:
        """A gap between coordinates as a vector (d,) of the same length."""
        return gap @ self.space.basis

    def template(self, vectors: np.ndarray) -> np.ndarray:
        return self._coordinates(self.space.project(vectors))

    def templates(self, people: Sequence[np.ndarray]) -> list[np.ndarray]:
        return np.split(
            self.template(np.concatenate(people)), np.cumsum([len(each) for each in people[:-1]], dtype=int)
        )

    def compare(self, vectors: np.ndarray, templates: Templates) -> Comparison:
        centred = vectors - self.space.mean
        weights = centred @ self.space.basis.T
        lengths = np.vecdot(centred, centred)
        residuals = np.sqrt(np.maximum(lengths - np.vecdot(weights, weights), 0))
        close = residuals**2 <= CANCELLED * lengths
        residuals[close] = self.space.residual(vectors[close])
        return Comparison(
            -group_distances(self._coordinates(weights), templates.rows, templates.starts), residuals
        )

    def evidence(self, vector: np.ndarray, templates: Templates, person: int) -> Evidence:
        """The vector's projection, and its gap from the person's nearest image."""
        weights = self.space.project(vector[None])
        rows, point = templates.of(person), self._coordinates(weights)
        gap = self._as_vector(point[0] - rows[nearest(point, rows)[0][0]])
        return Evidence(weights[0], self.space.reconstruct(weights[0]), [(gap, -gap)])

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.space.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(Eigenspace.from_arrays(arrays))
