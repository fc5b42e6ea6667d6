"""Local features, whitened by the gallery's eigenspace and compared by cosine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.models import faceness, local_prior, local_space
from eigenfaces.models.local_cohort import Cohort
from eigenfaces.models.local_templates import SYMMETRIC, Split, Unpacked, pack, symmetric_lengths
from eigenfaces.models.scorer import Comparison, Evidence, Scorer, Templates
from eigenfaces.sampling import by_label

# The templates of more people than this take two bits a value instead of four.
_FINE_PEOPLE = 300
_EXEMPLARS = 6


@dataclass(frozen=True, eq=False)
class Local(Scorer):
    """A probe scores its whitened cosine with the mean of a person's features.

    With few people there is little to whiten against. The plain cosine with the person's closest picture,
    less its mean for strangers, then takes a share of the score: all of it with one person. So a template is
    a row for the mean and, only then, a row for each of a few pictures.
    """

    name = "local"
    prior_people = 60
    folds = 3
    residual_limit = faceness.LIMIT

    space: Eigenspace
    people: int  # in the fit
    cohort: Cohort
    prototypes: np.ndarray  # see `faceness`

    @property
    def components(self) -> int:
        return len(self.space.basis)

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray, components: int | float | None = None) -> Self:
        groups = by_label(features[:], labels)
        space, cohort = _fit(groups, components)
        return cls(space, len(groups), cohort, faceness.fit_prototypes(groups))

    @classmethod
    def stored_numbers(cls, counts: np.ndarray, length: int, components: int | None) -> tuple[int, int]:
        rank = min(components or local_space.DEFAULT_COMPONENTS, 2 * int(counts.sum()))
        # A template takes at most four bits, an eighth of a number, for each feature.
        return (rank + 1) * length, len(counts) * (rank + length // 8)

    def fit_like(self, features: np.ndarray, labels: np.ndarray, components: int | float | None) -> Self:
        space, cohort = _fit(by_label(features, labels), components)
        return type(self)(space, self.people, cohort, self.prototypes)

    def prior_threshold(self, rate: float, templates: Templates) -> np.ndarray:
        return local_prior.thresholds(rate, self._means(templates).lengths, self.people)

    def least_thresholds(self, rate: float, templates: Templates) -> np.ndarray:
        return local_prior.room_thresholds(rate, self._means(templates).lifts, self.people)

    def template(self, features: np.ndarray) -> np.ndarray:
        return self.templates([features])[0]

    def templates(self, people: Sequence[np.ndarray]) -> list[np.ndarray]:
        if not len(people):
            return []
        count = _EXEMPLARS if self._share < 1 else 0
        groups = [np.vstack([own.mean(axis=0), _evenly(own, count)]) for own in people]
        rows, heights = np.concatenate(groups), np.array([len(group) for group in groups])
        split, starts = Split.of(rows, self.space, self._gains), heights.cumsum() - heights
        growths = local_prior.best_of(np.maximum(heights - 1, 1))
        divisors = symmetric_lengths(rows) * np.repeat(growths, heights)
        means = Split(*(part[starts] for part in split))
        lifts = np.repeat(self.cohort.lifts(people, rows[starts], means, self.space), heights)
        packed = pack(split, 4 if self.people <= _FINE_PEOPLE else 2, divisors, lifts)
        return np.split(packed, starts[1:])

    def compare(self, features: np.ndarray, templates: Templates) -> Comparison:
        probes, means = self._probes(features), self._means(templates)
        factors = self._share / np.outer(probes.lengths, means.lengths)
        scores = factors * ((probes.weights * self._gains) @ means.weights.T)
        if self._share < 1:
            products = features[:, SYMMETRIC] @ self._plain(templates).T
            starts = templates.starts[:-1] - np.arange(templates.people)  # without the means' rows
            cosines = np.maximum.reduceat(products, starts, axis=1) / symmetric_lengths(features)[:, None]
            scores += (1 - self._share) * (cosines - local_prior.PLAIN_MEAN)
        scores = means.rest.add_products(scores, factors, probes.rest)
        residuals = faceness.distances(features, self.prototypes)
        return Comparison(scores, residuals, residuals <= self.residual_limit)

    def evidence(self, vector: np.ndarray, templates: Templates, person: int) -> Evidence:
        features, own = vector[None], Unpacked.of(templates.of(person), self.space)
        probe, basis, rest = self._probes(features), self.space.basis, own.rest.vectors[0]
        # Coding leaves a little of the rest inside the space, where no probe's rest meets it.
        whitened = rest + (own.weights[0] * self._gains - basis @ rest) @ basis
        whitened *= self._share / (probe.lengths[0] * own.lengths[0])
        products = [(vector - self.space.mean, whitened)]
        if self._share < 1:
            unit, pictures = features[0, SYMMETRIC] / symmetric_lengths(features), own.plain[1:]
            # Each region is charged its own part of a stranger's cosine, so an ordinary likeness counts 0.
            closest = pictures[(pictures @ unit).argmax()] - local_prior.PLAIN_MEAN * unit
            unit, closest = np.pad([unit, closest], ((0, 0), (0, len(unit))))
            products.append((unit, (1 - self._share) * closest))
        return Evidence(probe.weights[0], self.space.reconstruct(probe.weights[0]), products)

    def to_arrays(self) -> dict[str, np.ndarray]:
        cohort = {f"cohort.{name}": array for name, array in self.cohort._asdict().items()}
        own = {"people": np.array(self.people), "prototypes": self.prototypes}
        return self.space.to_arrays() | cohort | own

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

    def _probes(self, features: np.ndarray) -> Split:
        split = Split.of(features, self.space, self._gains)
        divisors = local_prior.strangeness(self.cohort.texture_gaps(features).min(axis=1))
        return split._replace(lengths=split.lengths * divisors)

    def _means(self, templates: Templates) -> Unpacked:
        if (self, "means") not in templates.derived:
            rows = templates.rows[templates.starts[:-1]] if self._share < 1 else templates.rows
            templates.derived[self, "means"] = Unpacked.of(rows, self.space)
        return templates.derived[self, "means"]

    def _plain(self, templates: Templates) -> np.ndarray:
        if (self, "plain") not in templates.derived:
            rows = np.delete(templates.rows, templates.starts[:-1], axis=0)
            templates.derived[self, "plain"] = Unpacked.of(rows, self.space).plain
        return templates.derived[self, "plain"]


def _evenly(features: np.ndarray, most: int) -> np.ndarray:
    return features[np.linspace(0, len(features) - 1, min(len(features), most)).astype(int)]


def _fit(groups: list[np.ndarray], components: int | float | None) -> tuple[Eigenspace, Cohort]:
    means = np.array([group.mean(axis=0) for group in groups])
    space = local_space.fit_space(groups, means, components)
    return space, Cohort.of(means, space)
