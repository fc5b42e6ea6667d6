"""The whitened cosine on local features, which need a face test and are too long to store as floats."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from eigenfaces.features.local import LENGTH, SHAPE, individual_parts
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.models import faceness, lessons, local_codes
from eigenfaces.models.cosine import (
    DEFAULT_COMPONENTS,
    Profiles,
    WhitenedCosine,
    counted_pictures,
    picture_weights,
    scatter_space,
)
from eigenfaces.models.local_codes import Codes
from eigenfaces.models.scorer import Comparison, Templates, unit
from eigenfaces.sampling import by_label, thinned

_HALF = LENGTH // 2
# What differs between people counts this much in the scatter, beside what differs between one's pictures.
_BETWEEN = 0.25
# A picture adds about 0.2 to the scatter. Past 600 pictures, the ridge grows with them.
_RIDGE, _RIDGE_PER_PICTURE = 0.03, 5e-5
# The antisymmetric half has a smaller ridge, or whitening would undo its lesser weight.
_ANTISYMMETRIC_RIDGE = 0.2
# Smaller scatter is rounding, as between copies of one picture.
_NEGLIGIBLE = 1e-6
# The templates of more people than this take two bits a value instead of four.
_FINE_PEOPLE = 300
_SPREAD_PICTURES = 50


@dataclass(frozen=True, eq=False)
class Local(WhitenedCosine):
    """A template is one row of bytes: the code of its direction, then its `Profiles`."""

    name: ClassVar[str] = "local"
    lesson = lessons.LOCAL
    features: ClassVar[str | None] = "local"
    has_stranger_model: ClassVar[bool] = True
    folds: ClassVar[int] = 3
    fewest_strangers: ClassVar[int] = 2
    residual_limit: ClassVar[float | None] = faceness.LIMIT

    bits: int  # for each value of a template
    spreads: np.ndarray  # (2, channels) by which values are divided, so that one step of the code suits all
    prototypes: np.ndarray  # see `faceness`

    @classmethod
    def fit(cls, vectors: np.ndarray, labels: np.ndarray, components: int | float | None = None) -> Self:
        people = by_label(vectors, labels)
        bits = 4 if len(people) <= _FINE_PEOPLE else 2
        space = _fit_space(vectors, labels, components)
        some = individual_parts(thinned(vectors, _SPREAD_PICTURES)).reshape(-1, *SHAPE)
        variances = np.mean(some**2, axis=(0, 2, 3)) + 1e-12
        spreads = np.sqrt(variances / variances.mean())
        return cls(space, counted_pictures(labels), bits, spreads, faceness.fit_prototypes(people))

    @classmethod
    def stored_numbers(cls, counts: np.ndarray, length: int, components: int | None) -> tuple[int, int]:
        rank = min(components or DEFAULT_COMPONENTS, 2 * int(counts.sum()))
        # A template takes at most four bits, an eighth of a number, for each feature.
        return (rank + 1) * length, len(counts) * (length // 8)

    def fit_like(self, vectors: np.ndarray, labels: np.ndarray, components: int | float | None) -> Self:
        return replace(self, space=_fit_space(vectors, labels, components), pictures=counted_pictures(labels))

    def cohort_weights(self, vectors: np.ndarray) -> np.ndarray:
        return self.cohort.weights(vectors)  # they have unit length already

    def compared(self, vectors: np.ndarray) -> np.ndarray:
        return individual_parts(vectors)

    def directions(self, templates: Templates, people: Sequence[int]) -> np.ndarray:
        return self._codes(templates).decode(np.array(people)) * self._spreads

    def profiles(self, templates: Templates) -> Profiles:
        return Profiles.of(templates.rows[:, local_codes.width(LENGTH, self.bits) :].copy().view("<f4"))

    def compare(self, vectors: np.ndarray, templates: Templates) -> Comparison:
        scores = self._cosines(unit(self.compared(vectors)), templates)
        return Comparison(scores, faceness.distances(vectors, self.prototypes))

    def to_arrays(self) -> dict[str, np.ndarray]:
        own = {"bits": np.array(self.bits), "spreads": self.spreads, "prototypes": self.prototypes}
        return super().to_arrays() | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        space = Eigenspace.from_arrays(arrays)
        return cls(
            space, int(arrays["pictures"]), int(arrays["bits"]), arrays["spreads"], arrays["prototypes"]
        )

    def _cosines(self, probes: np.ndarray, templates: Templates) -> np.ndarray:
        return self._codes(templates).products(probes * self._spreads)

    @cached_property
    def _spreads(self) -> np.ndarray:
        return np.broadcast_to(self.spreads[:, None, None], SHAPE).ravel()

    def _ridges(self) -> np.ndarray:
        ridge = max(_RIDGE, _RIDGE_PER_PICTURE * self.pictures)
        return np.where(self.space.basis[:, :_HALF].any(axis=1), ridge, _ANTISYMMETRIC_RIDGE * ridge)

    def _rows(self, directions: np.ndarray, profiles: np.ndarray) -> np.ndarray:
        codes = local_codes.encode(directions / self._spreads, self.bits)
        return np.hstack([codes, profiles.astype("<f4").view(np.uint8)])

    def _codes(self, templates: Templates) -> Codes:
        if (self, "codes") not in templates.derived:
            templates.derived[self, "codes"] = Codes(templates.rows, LENGTH, self.bits)
        return templates.derived[self, "codes"]


def _fit_space(vectors: np.ndarray, labels: np.ndarray, components: int | float | None) -> Eigenspace:
    """The directions in which features vary most, and above all within one person.

    Mirror images count too. That makes the symmetric and antisymmetric halves uncorrelated, so each half is
    solved alone.
    """
    rows = individual_parts(vectors)
    for own in by_label(rows, labels):
        own -= np.float32(1 - _BETWEEN**0.5) * own.mean(axis=0)
    rows *= picture_weights(labels)
    halves = [scatter_space(half, components) for half in (rows[:, :_HALF], rows[:, _HALF:])]
    values = np.concatenate([half.eigenvalues for half in halves])
    most = None if isinstance(components, float) else components or DEFAULT_COMPONENTS
    order = np.argsort(-values, kind="stable")[:most]
    order = order[values[order] * len(rows) > _NEGLIGIBLE]
    basis, symmetric = np.zeros((len(order), LENGTH), np.float32), order < len(halves[0].basis)
    basis[symmetric, :_HALF] = halves[0].basis[order[symmetric]]
    basis[~symmetric, _HALF:] = halves[1].basis[order[~symmetric] - len(halves[0].basis)]
    total = sum(half.total_variance for half in halves)
    return Eigenspace(np.zeros(LENGTH, np.float32), basis, values[order], halves[0].count, total)
