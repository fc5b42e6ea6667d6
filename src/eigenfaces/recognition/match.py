"""The answer for one face."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple

import numpy as np

from eigenfaces.imaging.face import Face

Outcome = Literal["known", "unknown", "not_a_face", "error"]


class Candidate(NamedTuple):
    name: str
    score: float


@dataclass(frozen=True)
class Match:
    """One face of one picture; or the whole picture, if it holds no face or cannot be read."""

    file: str | None
    box: list[int] | None  # x, y, width and height in the upright picture
    outcome: Outcome
    name: str | None = None  # None unless known
    nearest: str | None = None  # the best candidate, even when refused
    score: float | None = None  # higher is closer
    threshold: float | None = None
    residual: float | None = None
    candidates: tuple[Candidate, ...] = ()  # the `top` best, when asked for
    learned: str | None = None  # the person whom learning added this face to
    message: str | None = None  # the cause of an error
    crop: np.ndarray | None = field(default=None, repr=False, compare=False)
    reason: str | None = None  # why it was refused, in words that a person can act on
    is_close: bool = False  # refused, but near enough to `nearest` to be worth a look
    face: Face | None = field(default=None, repr=False, compare=False)
    # The face's features by their extractor's identity, where they are costly to compute again.
    features: dict[str, np.ndarray] = field(default_factory=dict, repr=False, compare=False)
    # Shared by the faces of one picture, which `file` cannot show for a picture in memory.
    photo: bytes = field(default_factory=lambda: os.urandom(8), repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """The fields of a line of `identify --json`."""
        always = ("file", "box", "outcome", "name", "nearest", "score", "threshold", "residual")
        line = {key: getattr(self, key) for key in always}
        if self.candidates:
            line["candidates"] = [candidate._asdict() for candidate in self.candidates]
        return line | {
            key: getattr(self, key) for key in ("reason", "learned", "message") if getattr(self, key)
        }


def by_photo(matches: Iterable[Match]) -> list[list[Match]]:
    """The runs of matches that came from one picture."""
    return [list(own) for _, own in groupby(matches, key=lambda match: match.photo)]
