"""What held-out pictures showed, kept as the threshold for every rate and size of gallery."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import log, log1p
from typing import Any, Self

import numpy as np

from eigenfaces.wording import counted

# If each of p people admits a stranger with a small chance h, then 1 − exp(−ph) of strangers get a name.
# Thresholds are tabulated against log h, so one table serves every rate and number of people.
LOG_CHANCES = np.linspace(-21, 2, 93)


@dataclass(frozen=True, eq=False)
class Calibration:
    """The scores of pictures that the model had not seen, and the thresholds drawn from them."""

    genuine: np.ndarray  # enrolled people's held-out pictures, against themselves
    strangers: np.ndarray  # held-out people's pictures, against the closest of the others
    curve: np.ndarray  # the gallery's own threshold at each of `LOG_CHANCES`
    floor: np.ndarray  # likewise what the counter-examples demand; empty without them
    prior_share: float  # the part that the method's prior takes in the threshold
    residual_limit: float  # anything further from the method's subspace is not a face
    stranger_people: int  # how many people `curve` rests on; 0 if it rests on none
    counter_examples: int

    @classmethod
    def unmeasured(cls) -> Self:
        """For pictures that say nothing about real faces: no face test, and no name by a rate."""
        none = np.empty(0)
        return cls(none, none, np.full_like(LOG_CHANCES, np.inf), none, 0.0, np.inf, 0, 0)

    @property
    def names_nobody(self) -> bool:
        return not np.isfinite(self.curve).any()

    @property
    def is_promised(self) -> bool:
        """Whether a false-accept rate holds. It does not where names are given with no strangers measured."""
        return bool(self.stranger_people or self.prior_share or self.counter_examples or self.names_nobody)

    @property
    def basis(self) -> str:
        """What the threshold rests on, in a sentence."""
        if self.names_nobody:
            return "There are too few people to measure what strangers score, so nobody is named."
        parts = []
        if self.stranger_people:
            parts.append(
                f"{len(self.strangers)} pictures of {self.stranger_people} people held out of the fit"
            )
        if self.prior_share:
            weight = f" (weighted {self.prior_share:.0%})" if parts else ""
            parts.append(f"the method's prior for strangers{weight}")
        if not parts:
            own = len(self.genuine)
            parts.append(
                f"{own} held-out pictures of those enrolled" if own else "shifted copies of the pictures"
            )
        if self.counter_examples:
            parts.append(counted(self.counter_examples, "counter-example"))
        caveat = (
            ""
            if self.is_promised
            else "; with no strangers to measure on, the false-accept rate is not promised"
        )
        return f"The threshold rests on {' and '.join(parts)}{caveat}."

    def thresholds(self, rate: float, people: int, prior: np.ndarray | None = None) -> np.ndarray:
        """The scores (people,) that `rate` of strangers pass against anybody."""
        chance = log(-log1p(-rate)) - log(max(people, 1))
        thresholds = np.full(people, np.interp(chance, LOG_CHANCES, self.curve))
        if prior is not None:
            thresholds += self.prior_share * (prior - thresholds)
        if len(self.floor):
            thresholds = np.maximum(thresholds, np.interp(chance, LOG_CHANCES, self.floor))
        return thresholds

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The whole state, for storing."""
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""
        stored = [arrays[field.name] for field in fields(cls)]
        values: list[Any] = [array if array.ndim else array.item() for array in stored]
        return cls(*values)
