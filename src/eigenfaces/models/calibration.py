"""From held-out scores to the threshold that keeps a false-accept rate."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Calibration:
    """What pictures that a model had never seen scored against it."""

    genuine: np.ndarray  # enrolled people's held-out pictures against themselves
    strangers: np.ndarray  # each held-out person's pictures against the closest of the others
    stranger_people: np.ndarray  # who each of those pictures shows
    counter_examples: np.ndarray  # the user's counter-examples against the closest person
    compared: float  # how many people a stranger was compared with
    people: int  # how many were enrolled
    residual_limit: float  # anything further from the method's subspace is not a face
    own_threshold: float  # what most of the enrolled people's own held-out pictures pass
    prior_share: float  # the part that the method's prior takes in the threshold

    @property
    def basis(self) -> str:
        """What the threshold rests on, in a sentence."""
        return f"{len(self.strangers)} pictures of people held out of the fit in turn."

    def threshold(self, rate: float, people: int) -> float:
        """The score that `rate` of strangers pass against any of `people`."""
        if len(self.strangers) < 3:
            return self.own_threshold
        return float(np.quantile(self.strangers, (1 - rate) ** (self.compared / people)))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        stored = (arrays[field.name] for field in fields(cls))
        return cls(*(array if array.ndim else array.item() for array in stored))  # type: ignore[arg-type]
