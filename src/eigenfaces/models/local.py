"""The default method: local features, whitened by the gallery's eigenspace and compared by cosine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from eigenfaces.imaging.features import LENGTH, describe, product_map
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.rows import Mapper, Rows
from eigenfaces.models import faceness, local_prior, local_space
from eigenfaces.models.local_cohort import Cohort
from eigenfaces.models.local_templates import SYMMETRIC, People, Split, pack, symmetric_lengths
from eigenfaces.models.method import Comparison, Evidence, Method, Templates

# The templates of more people than this take two bits a value instead of four.
_FINE_PEOPLE = 300


@dataclass(frozen=True, eq=False)
class Local(Method):
    """A probe scores its whitened cosine with the mean of a person's features.

    With few people there is little to whiten against, and the plain cosine of the symmetric halves, less its
    mean for strangers, takes a share of the score: all of it with one person.
    """

    name = "local"
    prior_people = 60
    residual_limit = faceness.LIMIT

    space: Eigenspace
    people: int  # in the fit
    cohort: Cohort
    prototypes: np.ndarray  # see `faceness`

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
        groups = _by_person(features[:], labels)
        space, cohort = _fit(groups, components)
        return cls(space, len(groups), cohort, faceness.fit_prototypes(groups))

    def fit_like(self, features: np.ndarray, labels: np.ndarray, components: int | float | None) -> Self:
        space, cohort = _fit(_by_person(features, labels), components)
        return type(self)(space, self.people, cohort, self.prototypes)

    def prior_threshold(self, rate: float, templates: Templates) -> np.ndarray:
        return np.full(templates.people, local_prior.threshold(rate, templates.people, self.people))

    def least_thresholds(self, rate: float, templates: Templates) -> np.ndarray:
        return local_prior.room_thresholds(rate, self._unpack(templates).lifts, self.people)

    def template(self, features: np.ndarray) -> np.ndarray:
        return self.templates([features])[0]

    def templates(self, people: Sequence[np.ndarray]) -> list[np.ndarray]:
        if not len(people):
            return []
        means = np.array([features.mean(axis=0) for features in people])
        lengths = np.array([symmetric_lengths(features).mean() for features in people])
        split = Split.of(means, self.space, self._gains)
        lifts = self.cohort.lifts(means, split.weights, self.space)
        return list(pack(split, 4 if self.people <= _FINE_PEOPLE else 2, lengths, lifts)[:, None])

    def compare(self, features: np.ndarray, templates: Templates) -> Comparison:
        probes, people = Split.of(features, self.space, self._gains), self._unpack(templates)
        factors = self._share / np.outer(probes.lengths, people.lengths)
        scores = factors * ((probes.weights * self._gains) @ people.weights.T)
        if self._share < 1:
            cosines = features[:, SYMMETRIC] @ people.plain.T / symmetric_lengths(features)[:, None]
            scores += (1 - self._share) * (cosines - local_prior.PLAIN_MEAN)
        residuals = faceness.distances(features, self.prototypes)
        scores = people.rest.add_products(scores, factors, probes.rest)
        return Comparison(scores, residuals, residuals <= self.residual_limit)

    def evidence(self, crop: np.ndarray, templates: Templates, person: int) -> Evidence:
        """Regions that sum to the score, and the person's mean picture at the crop's exposure."""
        features, people = describe(crop[None]), People.unpack(templates.of(person), self.space)
        probe, basis = Split.of(features, self.space, self._gains), self.space.basis
        rest = people.rest.vectors[0]
        # Coding leaves a little of the rest inside the space, where no probe's rest meets it.
        whitened = rest + (people.weights[0] * self._gains - basis @ rest) @ basis
        whitened *= self._share / (probe.lengths[0] * people.lengths[0])
        regions = product_map(features[0] - self.space.mean, whitened, crop.shape)
        plain = np.zeros(LENGTH, np.float32)
        plain[SYMMETRIC] = people.plain[0] / symmetric_lengths(features)
        # With every region charged its own part of a stranger's cosine, a region of nothing special is 0.
        charge = np.zeros(LENGTH, np.float32)
        charge[SYMMETRIC] = features[0, SYMMETRIC] / symmetric_lengths(features) ** 2
        regions += (1 - self._share) * product_map(
            features[0], plain - local_prior.PLAIN_MEAN * charge, crop.shape
        )
        usual = templates.crops_of(person).mean(axis=0)
        return Evidence((usual - usual.mean()) * crop.std() / max(usual.std(), 1) + crop.mean(), regions)

    def to_arrays(self) -> dict[str, np.ndarray]:
        cohort = {f"cohort.{name}": array for name, array in self.cohort._asdict().items()}
        return (
            self.space.to_arrays() | cohort | {"people": np.array(self.people), "prototypes": self.prototypes}
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        cohort = Cohort(*(arrays[f"cohort.{name}"] for name in Cohort._fields))
        return cls(Eigenspace.from_arrays(arrays), int(arrays["people"]), cohort, arrays["prototypes"])

    @property
    def _share(self) -> float:
        return local_prior.whitened_share(self.people)

    @cached_property
    def _gains(self) -> np.ndarray:
        return local_space.gains(self.space)

    def _unpack(self, templates: Templates) -> People:
        if People not in templates.derived:
            templates.derived[People] = People.unpack(templates.rows, self.space)
        return templates.derived[People]


def _by_person(features: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    return np.split(features, np.flatnonzero(np.diff(labels)) + 1)


def _fit(groups: list[np.ndarray], components: int | float | None) -> tuple[Eigenspace, Cohort]:
    means = np.array([group.mean(axis=0) for group in groups])
    space = local_space.fit_space(groups, means, components)
    return space, Cohort.of(means, space)
