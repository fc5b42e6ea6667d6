"""The whitened cosine: a face against each person's mean, with the gallery's own variation played down.

With the scatter S and a ridge α, the template of a person whose mean is t is the direction of (S + αI)⁻¹ t.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from eigenfaces import linalg
from eigenfaces.features.cohort import Cohort, cohort_for
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.models.scorer import Comparison, Evidence, Scorer, Templates, unit

DEFAULT_COMPONENTS = 128
# The hundred frames of a clip say no more about a person than a few photos, so they weigh no more.
FULL_PICTURES = 8
# The ridge is (n + this) / 128 for n unit vectors, so a small gallery is whitened little.
_RIDGE_PICTURES = 300
# No threshold is lower. A blank picture's template scores 0 with everything.
_LEAST_LIKENESS = 0.01


class Profiles(NamedTuple):
    """What the templates of p people record of their pictures, for the calibration."""

    pictures: np.ndarray  # (p,) how many
    agreement: np.ndarray  # (p,) their mean cosine with each other; 0 for a single picture
    own_product: np.ndarray  # (p,) the product of their mean with the template
    length: np.ndarray  # (p,) their mean length
    cohort_weights: np.ndarray  # (p, k) their mean's weights in the cohort's basis

    @classmethod
    def of(cls, columns: np.ndarray) -> Self:
        return cls(columns[:, 0], columns[:, 1], columns[:, 2], columns[:, 3], columns[:, 4:])


@dataclass(frozen=True, eq=False)
class WhitenedCosine(Scorer):
    """A template is one row: its direction, then its `Profiles`."""

    name: ClassVar[str] = "cosine"
    fewest_strangers: ClassVar[int] = 3
    spread_per_gap: ClassVar[float | None] = 0.16
    residual_limit: ClassVar[float | None] = np.inf
    # The extractor whose cohort suits these vectors, if any does.
    features: ClassVar[str | None] = None

    space: Eigenspace  # of the scatter about the origin, so its mean is 0
    pictures: int  # in the fit, counting at most `FULL_PICTURES` a person

    @property
    def components(self) -> int:
        return len(self.space.basis)

    @property
    def cohort(self) -> Cohort:
        return cohort_for(str(self.features))

    @classmethod
    def fit(cls, vectors: np.ndarray, labels: np.ndarray, components: int | float | None = None) -> Self:
        space = scatter_space(unit(vectors) * picture_weights(labels), components)
        return cls(space, counted_pictures(labels))

    @classmethod
    def stored_numbers(cls, counts: np.ndarray, length: int, components: int | None) -> tuple[int, int]:
        return (1 + (components or DEFAULT_COMPONENTS)) * length, len(counts) * length

    def cohort_weights(self, vectors: np.ndarray) -> np.ndarray:
        return self.cohort.weights(unit(vectors)) if self.features else vectors[:, :0]

    def template(self, vectors: np.ndarray) -> np.ndarray:
        return self.templates([vectors])[0]

    def templates(self, people: Sequence[np.ndarray]) -> list[np.ndarray]:
        counts = np.array([len(own) for own in people])
        vectors, starts = np.concatenate(people), counts.cumsum() - counts
        compared = self.compared(vectors)
        means = np.array([own.sum(axis=0) / len(own) for own in np.split(compared, starts[1:])])
        directions = unit(means - ((means @ self.space.basis.T) * self._losses) @ self.space.basis)
        measures = [
            np.vecdot(compared, compared),
            np.sqrt(np.vecdot(vectors, vectors)),
            self.cohort_weights(vectors),
        ]
        averages = np.add.reduceat(np.column_stack(measures), starts) / counts[:, None]
        # The squared mean of k unit vectors is 1 / k for their own lengths, and the rest for their cosines.
        agreement = (counts * np.vecdot(means, means) / (averages[:, 0] + 1e-12) - 1) / np.maximum(
            counts - 1, 1
        )
        profiles = np.column_stack([counts, agreement, np.vecdot(means, directions), averages[:, 1:]])
        return list(self._rows(directions, profiles.astype(np.float32))[:, None])

    def compared(self, vectors: np.ndarray) -> np.ndarray:
        """The part (n, d) of vectors that can tell people apart."""
        return unit(vectors)

    def directions(self, templates: Templates, people: Sequence[int]) -> np.ndarray:
        """These people's templates as unit vectors (m, d)."""
        return templates.rows[list(people), : len(self.space.mean)]

    def profiles(self, templates: Templates) -> Profiles:
        return Profiles.of(templates.rows[:, len(self.space.mean) :])

    def compare(self, vectors: np.ndarray, templates: Templates) -> Comparison:
        probes = self.compared(vectors)
        return Comparison(self._cosines(probes, templates), self.space.residual(probes))

    def likenesses(self, templates: Templates, people: Sequence[int]) -> np.ndarray:
        directions, basis = self.directions(templates, people), self.space.basis
        means = unit(directions + ((directions @ basis.T) * (self._losses / (1 - self._losses))) @ basis)
        own = np.maximum(self.profiles(templates).own_product, 1e-6)
        lengths = own[list(people)] / np.maximum(np.vecdot(means, directions), 1e-6)
        return self._cosines(means, templates) * lengths[:, None] / own

    def distances(self, scores: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(2 - 2 * scores, 0))

    def scores_at(self, distances: np.ndarray) -> np.ndarray:
        return np.maximum(1 - distances**2 / 2, _LEAST_LIKENESS)

    def misfits(self, scores: np.ndarray, residuals: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return self.distances(scores)

    def evidence(self, vector: np.ndarray, templates: Templates, person: int) -> Evidence:
        compared = self.compared(vector[None])[0]
        weights, direction = (
            self.space.project(compared),
            self.directions(templates, [person]),
        )
        return Evidence(weights, self.space.reconstruct(weights), [(unit(compared), direction[0])])

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {**self.space.to_arrays(), "pictures": np.array(self.pictures)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(Eigenspace.from_arrays(arrays), int(arrays["pictures"]))

    def _cosines(self, probes: np.ndarray, templates: Templates) -> np.ndarray:
        """Those (n, p) of unit vectors (n, d) with everybody's template."""
        return probes @ templates.rows[:, : len(self.space.mean)].T

    def _ridges(self) -> np.ndarray | float:
        return (self.pictures + _RIDGE_PICTURES) / DEFAULT_COMPONENTS

    @cached_property
    def _losses(self) -> np.ndarray:
        """The share λ / (λ + α) that a template loses along each component (k,)."""
        scatter = self.space.eigenvalues * (self.space.count - 1)
        return (scatter / (scatter + self._ridges())).astype(np.float32)

    def _rows(self, directions: np.ndarray, profiles: np.ndarray) -> np.ndarray:
        return np.hstack([directions, profiles], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Deep(WhitenedCosine):
    name: ClassVar[str] = "deep"
    features: ClassVar[str | None] = "deep"
    has_stranger_model: ClassVar[bool] = True
    reads_lengths: ClassVar[bool] = True


def picture_weights(labels: np.ndarray) -> np.ndarray:
    """Factors (n, 1) for the pictures' rows, so that nobody adds more scatter than `FULL_PICTURES` do."""
    return np.sqrt(np.minimum(1, FULL_PICTURES / np.bincount(labels)[labels, None]), dtype=np.float32)


def counted_pictures(labels: np.ndarray) -> int:
    return int(np.minimum(np.bincount(labels), FULL_PICTURES).sum())


def scatter_space(rows: np.ndarray, components: int | float | None) -> Eigenspace:
    """The eigenspace of the scatter AᵀA of rows (n, d) about the origin.

    The solvers take out the mean. So they get the rows reflected into n + 1 with that scatter and mean 0.
    """
    total, root = rows.sum(axis=0), np.float32((len(rows) + 1) ** -0.5)
    centred = np.empty((len(rows) + 1, len(total)), rows.dtype)
    np.subtract(rows, total * (1 - root) / len(rows), out=centred[:-1])
    centred[-1] = -root * total
    space = linalg.fit_eigenspace(centred, DEFAULT_COMPONENTS if components is None else components)
    return replace(space, mean=np.zeros_like(space.mean))
