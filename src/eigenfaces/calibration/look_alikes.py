"""Pairs of names that look like one person: suspected from the templates, and confirmed by the pictures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from eigenfaces.models.scorer import BATCH, Templates
from eigenfaces.runtime.blas import serial_blas
from eigenfaces.sampling import thinned

if TYPE_CHECKING:
    from eigenfaces.calibration.recogniser import Recogniser

# Half of one person's pictures must pass as the other's at this rate, shared among the gallery's people.
_RATE = 0.05
# A mean that scores this share of what another person's own mean does is suspect.
_SUSPECT = 0.2
_PICTURES, _MOST_PAIRS = 6, 100
# The templates that are compared with everybody's hold at most about so many bytes.
_MOST_BYTES = 7_000_000

Pair = tuple[int, int]


@serial_blas()  # on such small products, BLAS's threads only wait for each other
def look_alikes(recogniser: "Recogniser", templates: Templates, people: Sequence[int]) -> list[Pair]:
    """The pairs of one of `people` and anybody else who look like one person."""
    if not (people and recogniser.calibration.is_promised):
        return []
    suspects = _suspects(
        recogniser, templates, thinned(list(people), _MOST_BYTES // templates.rows[0].nbytes + 1)
    )
    if suspects is None:
        return _named_as_each_other(recogniser, templates, people[: 2 * _MOST_PAIRS])
    return sorted(pair for pair in suspects[:_MOST_PAIRS] if _is_one_person(recogniser, templates, pair))


def _suspects(recogniser: "Recogniser", templates: Templates, people: list[int]) -> list[Pair] | None:
    """Each of `people` with the closest other, the closest pair first. None if the templates do not tell."""
    found: dict[Pair, float] = {}
    for start in range(0, len(people), BATCH):
        some = people[start : start + BATCH]
        if (shares := recogniser.scorer.likenesses(templates, some)) is None:
            return None
        shares[np.arange(len(some)), some] = 0
        for person, other, share in zip(
            some, shares.argmax(axis=1).tolist(), shares.max(axis=1), strict=True
        ):
            if share > _SUSPECT:
                found[_pair(person, other)] = share
    return sorted(found, key=found.__getitem__, reverse=True)


def _is_one_person(recogniser: "Recogniser", templates: Templates, pair: Pair) -> bool:
    """Whether either passes as the other, in a gallery of that other alone.

    The real gallery cannot say, since it is fitted to tell these very pictures apart.
    """
    if recogniser.calibration.source != "model":
        return pair in _named_as_each_other(recogniser, templates, pair)
    both = [thinned(templates.vectors_of(person), _PICTURES) for person in pair]
    return any(
        _passes(*recogniser.cosine_gallery([enrolled]), [asked], _RATE / templates.people).item()
        for enrolled, asked in (both, both[::-1])
    )


def _named_as_each_other(recogniser: "Recogniser", templates: Templates, people: Sequence[int]) -> list[Pair]:
    """For a measured threshold, which has no gallery of one to ask."""
    asked = [thinned(templates.vectors_of(person), _PICTURES // 2) for person in people]
    found = np.argwhere(_passes(recogniser, templates, asked, _RATE / 10)).tolist()
    return sorted({_pair(people[row], other) for row, other in found if people[row] != other})


def _passes(
    recogniser: "Recogniser", templates: Templates, asked: list[np.ndarray], rate: float
) -> np.ndarray:
    """Whether (m, p) half of each group's pictures reach each person's threshold."""
    judgement, counts = (
        recogniser.judge(np.concatenate(asked), templates, rate),
        np.array(list(map(len, asked))),
    )
    passed = np.add.reduceat(judgement.scores >= judgement.thresholds, counts.cumsum() - counts, dtype=int)
    return 2 * passed >= counts[:, None]


def _pair(first: int, second: int) -> Pair:
    return min(first, second), max(first, second)
