"""Belhumeur, Hespanha and Kriegman, 1997: a regularised linear discriminant inside the face space."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from eigenfaces import linalg
from eigenfaces.models import lessons
from eigenfaces.models.eigenfaces import DEFAULT_COMPONENTS, Eigenfaces
from eigenfaces.models.scorer import Projection

SHRINKAGE = 0.1
# c people span c − 1 directions. On so few, strangers would land on top of them, so more are kept.
_FEWEST_COMPONENTS = 40


def discriminant(
    weights: np.ndarray,
    labels: np.ndarray,
    components: int | float | None = None,
    shrinkage: float = SHRINKAGE,
) -> np.ndarray:
    """The directions (k, r) that best tell apart the classes of centred weights (n, k), best first.

    They solve S_b v = λ S v, where S is the within-class scatter plus `shrinkage` times the mean variance,
    so it is invertible even with one picture each. Along each, S has unit variance.
    """
    count, width = weights.shape
    if not width:
        return np.empty((0, 0), weights.dtype)
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(
        weights[np.argsort(classes, kind="stable")], sizes.cumsum() - sizes, dtype=np.float64
    )
    means = (sums / sizes[:, None])[classes]
    within, between = (part.T @ part / count for part in (weights - means, means))
    floor = shrinkage * np.trace(within + between) / width
    whitening = np.linalg.inv(np.linalg.cholesky(within + floor * np.eye(width)))
    # The trace of S_w orders the directions past the classes' own, which S_b alone leaves arbitrary.
    ratios, vectors = np.linalg.eigh(whitening @ (between + 1e-6 * within) @ whitening.T)
    if isinstance(components, float):
        components = int(np.searchsorted(ratios[::-1].cumsum(), components * ratios.sum())) + 1
    directions = whitening.T @ vectors[:, ::-1][:, : components or max(len(sizes) - 1, _FEWEST_COMPONENTS)]
    directions *= np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])])
    return directions.astype(weights.dtype, order="C")


@dataclass(frozen=True, eq=False)
class Fisherfaces(Eigenfaces):
    """As eigenfaces, but images are compared along the directions in which people differ most."""

    name: ClassVar[str] = "fisherfaces"
    lesson = lessons.FISHERFACES

    directions: np.ndarray  # (k, r), in the face space's weights

    @property
    def components(self) -> int:
        return self.directions.shape[1]

    @classmethod
    def fit(cls, vectors: np.ndarray, labels: np.ndarray, components: int | float | None = None) -> Self:
        width = max(DEFAULT_COMPONENTS, components if isinstance(components, int) else 0)
        space = linalg.fit_eigenspace(vectors, width)
        return cls(space, discriminant(space.project(vectors[:]), labels, components))

    def projection(self) -> Projection:
        return Projection(self.space.mean, self.directions.T @ self.space.basis, is_discriminant=True)

    def _coordinates(self, weights: np.ndarray) -> np.ndarray:
        return weights.dot(self.directions)

    def _as_vector(self, gap: np.ndarray) -> np.ndarray:
        # The smallest change that closes the gap; the fisherfaces are not orthonormal.
        change = np.linalg.lstsq(self.directions.T, gap)[0] @ self.space.basis
        return change * (np.linalg.norm(gap) / (np.linalg.norm(change) or 1))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {**super().to_arrays(), "directions": self.directions}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(Eigenfaces.from_arrays(arrays).space, arrays["directions"])
