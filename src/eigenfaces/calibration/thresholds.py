"""What a fit found out about strangers, kept in a form that serves every rate and size of gallery."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from math import log, log1p
from typing import Literal, Self

import numpy as np

from eigenfaces.wording import counted

# If each of p people admits a stranger with a small chance h, then 1 − exp(−ph) of strangers get a name.
# Thresholds are tabulated against log h, so one table serves every rate and number of people.
LOG_CHANCES = np.linspace(-21, 2, 93)

# What keeps strangers out:
#   model           the shipped model of strangers, in `strangers.py`
#   second opinion  for a classical method with few people, that model must agree
#   held out        the gallery's own people, played as strangers
#   own pictures    nothing that was measured on strangers
#   nothing         nobody is named
Source = Literal["model", "second opinion", "held out", "own pictures", "nothing"]

_none = partial(np.empty, 0)


@dataclass(frozen=True, eq=False)
class Calibration:
    source: Source
    curve: np.ndarray = field(default_factory=_none)  # the threshold at each of `LOG_CHANCES`, if no model's
    floor: np.ndarray = field(default_factory=_none)  # likewise what the counter-examples demand
    model_factor: float = 1  # by which held-out people correct the model's thresholds
    residual_limit: float = np.inf  # anything further from the scorer's subspace is not a face
    misfit_limit: float = np.inf  # what fits its class worse than this is not learned from
    genuine: np.ndarray = field(default_factory=_none)  # held-out pictures' scores for their own person
    strangers: np.ndarray = field(default_factory=_none)  # held-out people's best scores
    stranger_people: int = 0  # how many people those show
    counter_examples: int = 0
    crop_height: int = 0  # of the crops that pixel vectors came from, for a second opinion

    @classmethod
    def unmeasured(cls) -> Self:
        """For pictures that say nothing about real faces: no face test, and no name by a rate."""
        return cls("nothing", np.full_like(LOG_CHANCES, np.inf))

    @property
    def names_nobody(self) -> bool:
        return self.source == "nothing"

    @property
    def is_promised(self) -> bool:
        """Whether a false-accept rate holds. It does not where names are given with no strangers measured."""
        return self.source != "own pictures" or self.counter_examples > 0

    @property
    def basis(self) -> str:
        """What the threshold rests on, in a sentence."""
        if self.names_nobody:
            return "There are too few people to measure what strangers score, so nobody is named."
        parts = []
        if self.source == "model":
            parts.append("a model of what strangers score in pictures of each quality")
        elif self.source == "second opinion":
            parts.append("a second opinion by the whitened cosine, as there are too few people to hold out")
        elif self.source == "own pictures":
            own = len(self.genuine)
            parts.append(
                f"{own} held-out pictures of those enrolled" if own else "shifted copies of the pictures"
            )
        if self.stranger_people:
            parts.append(
                f"{len(self.strangers)} pictures of {self.stranger_people} people held out of the fit"
            )
        if self.counter_examples:
            parts.append(counted(self.counter_examples, "counter-example"))
        caveat = "; with no strangers to measure on, the false-accept rate is not promised"
        return f"The threshold rests on {' and '.join(parts)}{'' if self.is_promised else caveat}."

    def threshold(self, rate: float, people: int) -> float:
        """The least score by the tables, if `rate` of strangers may get any of so many people's names."""
        chance = log(-log1p(-rate)) - log(max(people, 1))
        tables = [table for table in (self.curve, self.floor) if len(table)]
        return max((float(np.interp(chance, LOG_CHANCES, table)) for table in tables), default=-np.inf)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The whole state, for storing."""
        arrays = {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)}
        return arrays | {"source": np.frombuffer(self.source.encode(), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""
        values = {name: array if array.ndim else array.item() for name, array in arrays.items()}
        return cls(**values | {"source": arrays["source"].tobytes().decode()})  # type: ignore[arg-type]
