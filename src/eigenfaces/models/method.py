"""What every recognition method provides: crop → features → subspace → score."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from eigenfaces.linalg.rows import Mapper, Rows


@dataclass(frozen=True)
class Templates:
    """What a method keeps of p people: person i owns `rows[starts[i]:starts[i + 1]]`."""

    rows: np.ndarray  # (m, width) float32
    starts: np.ndarray  # (p + 1,)
    crops_of: Callable[[int], np.ndarray]  # person i's crops, for methods that rescore a shortlist exactly

    @property
    def people(self) -> int:
        return len(self.starts) - 1


@dataclass(frozen=True)
class Comparison:
    """n probes against p people."""

    scores: np.ndarray  # (n, p); higher is closer
    residuals: np.ndarray  # (n,) distances from the method's subspace


@dataclass(frozen=True)
class Evidence:
    """Why one crop scored as it did against one person. Both arrays have the crop's shape."""

    reconstruction: np.ndarray  # the crop as the method's model rebuilds it, in grey levels
    regions: np.ndarray  # each pixel's part in the score; higher speaks for the match


class Method(ABC):
    """A fitted, immutable space shared by all people. People join it later through `template`."""

    name: ClassVar[str]

    @classmethod
    @abstractmethod
    def describe(cls, crops: np.ndarray) -> np.ndarray:
        """Features (n, ...) of uint8 crops (n, h, w). Depends on nothing that is fitted."""

    @classmethod
    @abstractmethod
    def fit(
        cls, features: Rows, labels: np.ndarray, components: int | float | None = None, mapper: Mapper = map
    ) -> Self:
        """Fit the shared space to features (n, ...) with ascending labels (n,); one image is enough."""

    @abstractmethod
    def template(self, features: np.ndarray) -> np.ndarray:
        """The float32 rows (r, width) that stand for one person, from all their features."""

    @abstractmethod
    def compare(self, features: np.ndarray, templates: Templates) -> Comparison:
        """Score probes against every person."""

    @abstractmethod
    def evidence(self, crop: np.ndarray, templates: Templates, person: int) -> Evidence:
        """Take apart the score of one crop (h, w) against one person."""

    @abstractmethod
    def to_arrays(self) -> dict[str, np.ndarray]:
        """The whole fitted state, for storing."""

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""
