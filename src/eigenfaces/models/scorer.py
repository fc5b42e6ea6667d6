"""What every scorer provides: from vectors and their labels to a subspace, and from there to scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.models import lessons

if TYPE_CHECKING:
    from eigenfaces.features.extractor import Extractor

# `compare` is given at most this many probes at once, which bounds its memory.
BATCH = 256


@dataclass(frozen=True)
class Templates:
    """What a scorer keeps of p people: person i owns `rows[starts[i]:starts[i + 1]]`."""

    rows: np.ndarray  # (m, width)
    starts: np.ndarray  # (p + 1,)
    vectors_of: Callable[[int], np.ndarray]  # person i's vectors, for rescoring a shortlist exactly
    # Whatever follows from these rows and is worth keeping between queries, such as thresholds.
    derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def people(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def squared_norms(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.rows, self.rows)

    def of(self, person: int) -> np.ndarray:
        return self.rows[self.starts[person] : self.starts[person + 1]]

    @classmethod
    def stack(cls, rows: Sequence[np.ndarray], vectors_of: Callable[[int], np.ndarray]) -> Self:
        """Join each person's rows, as `Scorer.template` gave them."""
        return cls(np.concatenate(rows), np.cumsum([0, *map(len, rows)]), vectors_of)


@dataclass(frozen=True)
class Comparison:
    """n probes against p people."""

    scores: np.ndarray  # (n, p); higher is closer
    residuals: np.ndarray  # (n,) distances from the method's subspace


@dataclass(frozen=True)
class Evidence:
    """Why one vector scored as it did against one person."""

    weights: np.ndarray  # (k,) the vector's coordinates in the subspace
    reconstruction: np.ndarray  # (d,) the vector as the subspace rebuilds it
    # Pairs of vectors (d,) whose dot products add up to the score, or to minus its square for a distance.
    products: Sequence[tuple[np.ndarray, np.ndarray]]
    coefficients: np.ndarray | None = None  # (n,) of the person's own vectors, in a least-squares fit


class Projection(NamedTuple):
    """The map x → basis · (x − mean), under which a score is minus the distance to the nearest picture."""

    mean: np.ndarray  # (d,)
    basis: np.ndarray  # (k, d)
    is_discriminant: bool


class Scorer(ABC):
    """A fitted, immutable space shared by all people. People join it later through `template`."""

    name: ClassVar[str]
    lesson: ClassVar[lessons.Lesson] = lessons.COSINE
    # Whether a model of what strangers' faces score is shipped for it; see `calibration.strangers`.
    has_stranger_model: ClassVar[bool] = False
    # Whether it is given the features themselves, to record their lengths, in place of unit vectors.
    reads_lengths: ClassVar[bool] = False
    # `fit` is given a sample of at most this many vectors, and so is each calibration fit.
    sample_size: ClassVar[int] = 3000
    # Calibration calls `fit_like` without each of so many parts of the people, then without some pictures.
    folds: ClassVar[int] = 5
    # With fewer people than this to hold out, the threshold rests on people's own pictures.
    fewest_strangers: ClassVar[int] = 2
    # Then, too, the residual of a stranger's face may be this many times that of an enrolled person's.
    strangers_residual: ClassVar[float] = 2.5
    # Strangers' scores usually spread by this share of their gap to people's own. None if by a share of the
    # distance, as pixels do.
    spread_per_gap: ClassVar[float | None] = None
    # A vector with a larger residual is not a face. None leaves that limit to the calibration.
    residual_limit: ClassVar[float | None] = None

    @property
    @abstractmethod
    def components(self) -> int:
        """The number of components in use."""

    @classmethod
    @abstractmethod
    def fit(cls, vectors: np.ndarray, labels: np.ndarray, components: int | float | None = None) -> Self:
        """Fit the shared space to vectors (n, d) with ascending labels (n,); one image is enough."""

    @classmethod
    @abstractmethod
    def stored_numbers(cls, counts: np.ndarray, length: int, components: int | None) -> tuple[int, int]:
        """About how many numbers the model and all templates hold, for `counts` (p,) rows of `length`."""

    def components_used(self, templates: Templates) -> int:
        """How many components take part in these people's scores."""
        return self.components

    def shared_space(self) -> Eigenspace | None:
        """The one eigenspace that it keeps of everybody's vectors, if it has one."""
        return getattr(self, "space", None)

    @classmethod
    def input_of(cls, extractor: "Extractor", features: np.ndarray) -> np.ndarray:
        """What it makes its templates from; see `reads_lengths`."""
        return features if cls.reads_lengths else extractor.vectors(features)

    def face_space_components(self, *, of_one_person: bool) -> int | None:
        """How many components it keeps of everybody's face space, or of one person's. None if unused."""
        return None

    def projection(self) -> Projection | None:
        """The one linear map that it compares everybody under, if it works so."""
        return None

    def fit_like(self, vectors: np.ndarray, labels: np.ndarray, components: int | float | None) -> Self:
        """Fit to part of this model's data, so that held-out scores are on this model's scale."""
        return self.fit(vectors, labels, components)

    def condense(self, vectors: np.ndarray) -> np.ndarray | None:
        """The vectors that this was fitted to, in fewer dimensions on which `fit_like` scores the same."""
        return None

    def likenesses(self, templates: Templates, people: Sequence[int]) -> np.ndarray | None:
        """What these people's means score (m, p) as a share of each person's own, if the templates tell."""
        return None

    def distances(self, scores: np.ndarray) -> np.ndarray:
        """The distances that scores stand for."""
        return -scores

    def scores_at(self, distances: np.ndarray) -> np.ndarray:
        """The inverse of `distances`."""
        return -distances

    def misfits(self, scores: np.ndarray, residuals: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """How badly vectors of these lengths fit their class, given their scores for it. All are (n,).

        A faint or thin image lies close to every subspace, so the residual counts as a share of the length.
        """
        return residuals / np.maximum(lengths, 1e-9)

    @abstractmethod
    def template(self, vectors: np.ndarray) -> np.ndarray:
        """The rows (r, width) that stand for one person, from all their vectors."""

    def templates(self, people: Sequence[np.ndarray]) -> list[np.ndarray]:
        """`template` of several people's vectors, for a method that is faster in bulk."""
        return [self.template(vectors) for vectors in people]

    @abstractmethod
    def compare(self, vectors: np.ndarray, templates: Templates) -> Comparison:
        """Score probes against every person."""

    @abstractmethod
    def evidence(self, vector: np.ndarray, templates: Templates, person: int) -> Evidence:
        """Take apart the score of one vector (d,) against one person."""

    @abstractmethod
    def to_arrays(self) -> dict[str, np.ndarray]:
        """The whole fitted state, for storing."""

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors (..., d) scaled to length 1. A vector of zeros stays so."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], np.float32(1e-30))
