"""Turk and Pentland, 1991: one face space on pixels, and the nearest enrolled image inside it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.neighbours import group_distances, nearest
from eigenfaces.linalg.rows import Mapper, Rows
from eigenfaces.linalg.solve import fit_eigenspace
from eigenfaces.models.method import Comparison, Evidence, Method, Templates

DEFAULT_COMPONENTS = 100


@dataclass(frozen=True, eq=False)
class Eigenfaces(Method):
    """The residual says whether a crop is a face; the distance between weights says whose."""

    name: ClassVar[str] = "eigenfaces"

    space: Eigenspace

    @property
    def components(self) -> int:
        return len(self.space.basis)

    @classmethod
    def describe(cls, crops: np.ndarray) -> np.ndarray:
        return crops.reshape(len(crops), crops.shape[1] * crops.shape[2])

    @classmethod
    def fit(
        cls, features: Rows, labels: np.ndarray, components: int | float | None = None, mapper: Mapper = map
    ) -> Self:
        return cls(fit_eigenspace(features, components or DEFAULT_COMPONENTS, mapper=mapper))

    def template(self, features: np.ndarray) -> np.ndarray:
        return self.space.project(features)

    def compare(self, features: np.ndarray, templates: Templates) -> Comparison:
        distances = group_distances(self.template(features), templates.rows, templates.starts)
        return Comparison(-distances, self.space.residual(features))

    def evidence(self, crop: np.ndarray, templates: Templates, person: int) -> Evidence:
        weights = self.template(crop.reshape(1, -1))
        rows = templates.of(person)
        gap = (weights - rows[nearest(weights, rows)[0]]) @ self.space.basis
        return Evidence(self.space.reconstruct(weights).reshape(crop.shape), -(gap**2).reshape(crop.shape))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.space.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(Eigenspace.from_arrays(arrays))
