"""The whitened cosine: a probe against each person's mean, with the gallery's own variation played down."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.models.scorer import Comparison, Evidence, Scorer, Templates
from eigenfaces.sampling import by_label

# What differs between people counts this much in the scatter, beside what differs between one's pictures.
_BETWEEN = 0.25
# The ridge is (1 + this / n) times the mean eigenvalue, so that few pictures whiten little.
_RIDGE_PICTURES = 300


@dataclass(frozen=True, eq=False)
class WhitenedCosine(Scorer):
    name = "cosine"
    folds = 3

    space: Eigenspace

    @property
    def components(self) -> int:
        return len(self.space.basis)

    @classmethod
    def fit(cls, vectors: np.ndarray, labels: np.ndarray, components: int | float | None = None) -> Self:
        from eigenfaces.linalg import fit_eigenspace

        groups = by_label(_unit(vectors[:]), labels)
        gaps = [own - (1 - _BETWEEN**0.5) * own.mean(axis=0) for own in groups]
        return cls(fit_eigenspace(np.concatenate(gaps), components or 128))

    @classmethod
    def stored_numbers(cls, counts: np.ndarray, length: int, components: int | None) -> tuple[int, int]:
        return (1 + (components or 128)) * length, len(counts) * length

    def prior_threshold(self, rate: float, templates: Templates) -> np.ndarray:
        return np.full(templates.people, 0.33 + 0.022 * np.log(templates.people * 0.01 / rate))

    def template(self, vectors: np.ndarray) -> np.ndarray:
        return self._whitened(_unit(vectors).mean(axis=0, keepdims=True))

    def compare(self, vectors: np.ndarray, templates: Templates) -> Comparison:
        scores = self._whitened(vectors) @ templates.rows.T
        return Comparison(scores, self.space.residual(_unit(vectors)), np.ones(len(vectors), bool))

    def evidence(self, vector: np.ndarray, templates: Templates, person: int) -> Evidence:
        weights = self.space.project(_unit(vector))
        products = [(self._whitened(vector), templates.of(person)[0])]
        return Evidence(weights, self.space.reconstruct(weights), products)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.space.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(Eigenspace.from_arrays(arrays))

    def _whitened(self, vectors: np.ndarray) -> np.ndarray:
        space = self.space
        ridge = (1 + _RIDGE_PICTURES / space.count) * space.total_variance / len(space.mean)
        losses = (1 - np.sqrt(ridge / (space.eigenvalues + ridge))).astype(np.float32)
        return _unit(vectors - ((vectors @ space.basis.T) * losses) @ space.basis)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
