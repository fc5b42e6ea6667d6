"""The default method: an eigenspace of local features, whitened and compared by cosine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenfaces.imaging.features import describe, product_map
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.rows import Mapper, Rows
from eigenfaces.linalg.solve import fit_eigenspace
from eigenfaces.models.method import Comparison, Evidence, Method, Templates


@dataclass(frozen=True, eq=False)
class Local(Method):
    """Whitened principal components of local features."""

    name = "local"
    sample_size = 2000

    space: Eigenspace

    @property
    def components(self) -> int:
        return len(self.space.basis)

    @classmethod
    def describe(cls, crops: np.ndarray) -> np.ndarray:
        return describe(crops)

    @classmethod
    def fit(
        cls, features: Rows, labels: np.ndarray, components: int | float | None = None, mapper: Mapper = map
    ) -> Self:
        return cls(fit_eigenspace(features[:], components or 400))

    def _whiten(self, features: np.ndarray) -> np.ndarray:
        """Unit rows (n, k + 1); the last column is the length left outside the space."""
        floor = 1e-4
        weights = self.space.project(features) / np.sqrt(self.space.eigenvalues + floor)
        rows = np.column_stack([weights, (self.space.residual(features) + 1e-3) / np.sqrt(floor) / 4])
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)

    def template(self, features: np.ndarray) -> np.ndarray:
        return self._whiten(features.mean(axis=0, keepdims=True))[:, :-1]

    def compare(self, features: np.ndarray, templates: Templates) -> Comparison:
        return Comparison(self._whiten(features)[:, :-1] @ templates.rows.T, self.space.residual(features))

    def evidence(self, crop: np.ndarray, templates: Templates, person: int) -> Evidence:
        centred = describe(crop[None])[0] - self.space.mean
        parts = product_map(centred, templates.of(person)[0] @ self.space.basis, crop.shape)
        return Evidence(templates.crops_of(person).mean(axis=0), parts)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.space.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(Eigenspace.from_arrays(arrays))
