"""The default method: local features, whitened by the gallery's eigenspace and compared by cosine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from eigenfaces.imaging.features import LENGTH, describe, product_map
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.rows import Mapper, Rows
from eigenfaces.models import faceness, local_codes, local_prior, local_space
from eigenfaces.models.local_codes import Codes
from eigenfaces.models.method import Comparison, Evidence, Method, Templates

# Templates of more people than this are coded in two bits a value instead of four.
_FINE_PEOPLE = 300
_MOST_ANCHORS = 1000
_TINY = 1e-4


class _Split(NamedTuple):
    """Rows of features as the mean, plus weights in the space, plus a rest outside it."""

    weights: np.ndarray  # (n, k)
    rest: np.ndarray  # (n, d)
    lengths: np.ndarray  # (n,) whitened
    along: np.ndarray  # (n,) the row's product with the mean


class _People(NamedTuple):
    """The columns of templates."""

    rest: Codes
    weights: np.ndarray  # (p, k)
    lengths: np.ndarray  # (p,) whitened
    offsets: np.ndarray  # (p,) the part of the score that no probe changes


@dataclass(frozen=True, eq=False)
class Local(Method):
    """A person is the mean t of their features; a probe x scores s·cos(x, t) + (1 − s)·xᵀt − offset.

    The cosine is whitened. Its share s grows with the people whom the space was fitted to.
    """

    name = "local"
    residual_limit = faceness.LIMIT

    space: Eigenspace
    people: int  # in the fit
    share: float
    anchors: np.ndarray  # (a, k + 1): fitted people's weights, and their products with the mean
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
        return cls._fit(features[:], labels, components, None)

    def fit_like(self, features: np.ndarray, labels: np.ndarray, components: int | float | None) -> Self:
        return self._fit(features, labels, components, self)

    @classmethod
    def _fit(
        cls, features: np.ndarray, labels: np.ndarray, components: int | float | None, like: "Local | None"
    ) -> Self:
        starts = np.unique(labels, return_index=True)[1]
        groups = np.split(features, starts[1:])
        means = np.array([group.mean(axis=0) for group in groups])
        space = local_space.fit_space(features, starts, means, components)
        chosen = means[:: -(-len(means) // _MOST_ANCHORS)]
        anchors = np.column_stack([space.project(chosen), chosen @ space.mean])
        prototypes = like.prototypes if like else faceness.fit_prototypes(groups)
        return cls(space, len(means), local_prior.whitened_share(len(means)), anchors, prototypes)

    def prior_threshold(self, rate: float, templates: Templates) -> np.ndarray:
        return np.full(templates.people, local_prior.threshold(rate, templates.people))

    def template(self, features: np.ndarray) -> np.ndarray:
        return self.templates([features])[0]

    def templates(self, people: Sequence[np.ndarray]) -> list[np.ndarray]:
        means = np.array([features.mean(axis=0) for features in people], np.float32).reshape(-1, LENGTH)
        split = self._split(means)
        planes, scales = local_codes.encode(split.rest, 4 if self.people <= _FINE_PEOPLE else 2)
        along = split.along - self.space.mean @ self.space.mean
        plain = along - local_prior.usual_products(np.vecdot(means, means))
        offsets = (1 - self.share) * plain
        if len(self.anchors) > 1:
            products = split.weights @ self.anchors[:, :-1].T + self.anchors[:, -1] + along[:, None]
            # The closest anchor is the person's own, if they were fitted.
            others = np.sort(products, axis=1)[:, -1 - local_prior.NEIGHBOURS : -1]
            offsets -= self.share * local_prior.isolation(others.mean(axis=1))
        padding = np.zeros((len(means), 1 - self.components % 2), np.float32)
        columns = [planes, padding, split.weights, scales, split.lengths, offsets]
        return list(np.column_stack(columns)[:, None])

    def compare(self, features: np.ndarray, templates: Templates) -> Comparison:
        probes, people = self._split(features), self._people(templates)
        whitening = self.share / np.outer(probes.lengths, people.lengths)
        inside = whitening * ((probes.weights * self._gains) @ people.weights.T) + people.offsets
        inside += (1 - self.share) * (probes.weights @ people.weights.T + probes.along[:, None])
        outside = whitening + (1 - self.share)
        if templates.people <= local_codes.MOST_UNPACKED:
            scores = inside + outside * (probes.rest @ people.rest.vectors.T)
        else:
            scores = np.array(
                [people.rest.scores(*row) for row in zip(probes.rest, outside, inside, strict=True)]
            )
        residuals = faceness.distances(features, self.prototypes)
        return Comparison(scores, residuals, residuals <= self.residual_limit)

    def evidence(self, crop: np.ndarray, templates: Templates, person: int) -> Evidence:
        """Each region's part in the score, and the person's mean picture at the crop's exposure."""
        features, people = describe(crop[None]), self._people(templates)
        probe, weights, basis = self._split(features), people.weights[person], self.space.basis
        rest = people.rest.decode(slice(person, person + 1))[0]
        rest -= (basis @ rest) @ basis  # coding's noise, which no probe's rest meets
        whitened = ((weights * self._gains) @ basis + rest) / (probe.lengths[0] * people.lengths[person])
        plain = weights @ basis + rest
        direction = self.share * whitened + (1 - self.share) * (plain + self.space.mean)
        regions = product_map(features[0] - self.space.mean, direction, crop.shape)
        constant = people.offsets[person] + (1 - self.share) * (self.space.mean @ self.space.mean)
        usual = templates.crops_of(person).mean(axis=0)
        usual = (usual - usual.mean()) * crop.std() / max(usual.std(), 1) + crop.mean()
        return Evidence(usual, regions + constant / regions.size)

    def to_arrays(self) -> dict[str, np.ndarray]:
        own = {"people": np.array(self.people), "anchors": self.anchors, "prototypes": self.prototypes}
        return self.space.to_arrays() | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        people = int(arrays["people"])
        return cls(
            Eigenspace.from_arrays(arrays),
            people,
            local_prior.whitened_share(people),
            arrays["anchors"],
            arrays["prototypes"],
        )

    @cached_property
    def _gains(self) -> np.ndarray:
        return local_space.gains(self.space)

    def _split(self, features: np.ndarray) -> _Split:
        rest = features - self.space.mean
        weights = rest @ self.space.basis.T
        rest -= weights @ self.space.basis
        lengths = np.sqrt(weights**2 @ self._gains + np.vecdot(rest, rest) + _TINY)
        return _Split(weights, rest, lengths, features @ self.space.mean)

    def _people(self, templates: Templates) -> _People:
        if _People not in templates.derived:
            rows, words = templates.rows, local_codes.words(LENGTH)
            planes = rows[:, : (rows.shape[1] - self.components - 3) // words * words]
            scales, lengths, offsets = rows[:, -3:].T.copy()
            weights = rows[:, -3 - self.components : -3]
            templates.derived[_People] = _People(Codes(planes, scales, LENGTH), weights, lengths, offsets)
        return templates.derived[_People]
