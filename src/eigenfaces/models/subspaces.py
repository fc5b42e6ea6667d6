"""One mean and one basis for each class; the smallest least-squares residual wins."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from eigenfaces import linalg
from eigenfaces.models import flats, lessons
from eigenfaces.models.scorer import Comparison, Evidence, Scorer, Templates
from eigenfaces.sampling import by_label, thinned

DEFAULT_COMPONENTS = 25
# From this many classes on, their flats are kept inside one shared face space.
CROWD = 300
_SHARED_COMPONENTS = 64
_FIRST_SHORTLIST, _LONGEST_SHORTLIST = 4, 48
_LEAST_MISSED = 0.5
# A crowd's flats are solved afresh at each query, so each rests on a bounded number of pictures.
_MOST_CROWD_PICTURES = 64


@dataclass(frozen=True, eq=False)
class Subspaces(Scorer):
    """Classes are flats in pixel space. A crowd's are shortlisted in a shared space, then solved."""

    name: ClassVar[str] = "subspaces"
    lesson = lessons.SUBSPACES

    origin: np.ndarray  # (d,) the mean picture; measuring from it keeps float32 accurate
    shared: np.ndarray  # (s, d) the shared space's basis; s is 0 unless there is a crowd
    rank: int  # the most components that a class may have

    @property
    def components(self) -> int:
        return self.rank

    @classmethod
    def fit(cls, vectors: np.ndarray, labels: np.ndarray, components: int | float | None = None) -> Self:
        pixels = vectors[:]
        if isinstance(components, float):  # as many as leave every class that share of its variance
            classes = by_label(pixels, labels)
            components = max(len(linalg.fit_eigenspace(images, components).basis) for images in classes)
        rank = int(components or DEFAULT_COMPONENTS)
        if len(np.unique(labels)) < CROWD:
            origin = pixels.mean(axis=0, dtype=np.float32)
            return cls(origin, np.empty((0, len(origin)), np.float32), rank)
        space = linalg.fit_eigenspace(pixels, _SHARED_COMPONENTS)
        return cls(space.mean, space.basis, rank)

    @classmethod
    def stored_numbers(cls, counts: np.ndarray, length: int, components: int | None) -> tuple[int, int]:
        rows = int(np.minimum(counts, 1 + (components or DEFAULT_COMPONENTS)).sum())
        if len(counts) < CROWD:
            return length, rows * length
        return (_SHARED_COMPONENTS + 1) * length, rows * _SHARED_COMPONENTS

    def components_used(self, templates: Templates) -> int:
        return int(np.diff(templates.starts).max()) - 1

    def face_space_components(self, *, of_one_person: bool) -> int | None:
        return self.rank if of_one_person else None

    def fit_like(self, vectors: np.ndarray, labels: np.ndarray, components: int | float | None) -> Self:
        return self  # a residual depends on its own class alone

    def template(self, vectors: np.ndarray) -> np.ndarray:
        if not len(self.shared):
            return flats.flat_rows(linalg.fit_eigenspace(vectors, self.rank), self.origin)
        weights = (thinned(vectors, _MOST_CROWD_PICTURES) - self.origin) @ self.shared.T
        # A flat that filled the shared space would be on every shortlist.
        return flats.flat_rows(linalg.fit_eigenspace(weights, min(self.rank, max(1, len(self.shared) // 2))))

    def compare(self, vectors: np.ndarray, templates: Templates) -> Comparison:
        if len(self.shared):
            residuals = self._search_crowd(vectors, templates)
        else:
            residuals = flats.residuals(vectors - self.origin, templates)
        return Comparison(-residuals, residuals.min(axis=1))

    def _search_crowd(self, vectors: np.ndarray, templates: Templates) -> np.ndarray:
        """Residuals (n, p): exact for each probe's shortlist, and worse estimates for the rest."""
        squared = flats.squared_residuals((vectors - self.origin) @ self.shared.T, templates)
        count = min(_LONGEST_SHORTLIST, templates.people)
        for probe, row in zip(vectors, squared, strict=True):
            ranked = np.argpartition(row, count - 1)[:count]
            ranked = ranked[np.argsort(row[ranked])]
            inside = row[ranked]
            exact = self._solve(probe, templates, ranked[:_FIRST_SHORTLIST])
            # The shared space misses much the same for every class. Whoever could still win is solved too.
            missed = _LEAST_MISSED * (exact - inside[: len(exact)]).min()
            if len(rivals := ranked[len(exact) : np.searchsorted(inside, exact.min() - missed)]):
                exact = np.concatenate([exact, self._solve(probe, templates, rivals)])
            row += (exact - inside[: len(exact)]).max()
            row[ranked[: len(exact)]] = exact
        return np.sqrt(np.maximum(squared, 0, out=squared), out=squared)

    def _solve(self, probe: np.ndarray, templates: Templates, people: np.ndarray) -> np.ndarray:
        classes = [self._pictures(templates, person) for person in people.tolist()]
        return flats.residuals_from_images(probe, classes, self.rank) ** 2

    def _pictures(self, templates: Templates, person: int) -> np.ndarray:
        return thinned(templates.vectors_of(person), _MOST_CROWD_PICTURES)

    def evidence(self, vector: np.ndarray, templates: Templates, person: int) -> Evidence:
        """The least-squares fit ū + Ax̂, where A's columns are the person's vectors less their mean ū."""
        own = templates.vectors_of(person)
        used = thinned(np.arange(len(own)), _MOST_CROWD_PICTURES if len(self.shared) else len(own))
        space = linalg.fit_eigenspace(own[used], self.rank)
        weights, coefficients = space.project(vector), np.zeros(len(own))
        # x̂ = A⁺(v − ū). In the basis U, A becomes the pictures' weights, and v − ū the probe's.
        coefficients[used] = np.linalg.lstsq(space.project(own[used]).T.astype(float), weights)[0]
        fitted = space.reconstruct(weights)
        return Evidence(weights, fitted, [(vector - fitted, fitted - vector)], coefficients)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"origin": self.origin, "shared": self.shared, "rank": np.array(self.rank, np.int64)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(arrays["origin"], arrays["shared"], int(arrays["rank"]))
