"""Pairs of names that look like one person: suspected from the templates, and confirmed by the pictures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from eigenfaces.models.cosine import WhitenedCosine
from eigenfaces.models.scorer import BATCH, Templates, unit
from eigenfaces.sampling import thinned

if TYPE_CHECKING:
    from eigenfaces.calibration.recogniser import Recogniser

# Half of one person's pictures must pass as the other at this rate.
_RATE = 1e-3
_PICTURES, _MOST_EXAMINED = 4, 200
# Templates are compared on at most about so many values in all, and on at least so many each.
_SKETCH_VALUES, _LEAST_SKETCH = 5_000_000, 700
# Templates of one person reach this cosine. The fewer values they have, the more chance adds.
_ALIKE, _CHANCE = 0.1, 2.5


def look_alikes(
    recogniser: "Recogniser", templates: Templates, people: Sequence[int]
) -> list[tuple[int, int]]:
    """The pairs of one of `people` and anybody else who look like one person."""
    scorer, pairs = recogniser.scorer, set()
    if not recogniser.calibration.is_promised:
        return []
    suspects = _suspects(scorer, templates, people) if isinstance(scorer, WhitenedCosine) else people
    for person in suspects[:_MOST_EXAMINED]:
        judgement = recogniser.judge(thinned(templates.vectors_of(person), _PICTURES), templates, _RATE)
        is_alike = (judgement.scores >= judgement.thresholds).mean(axis=0) >= 0.5
        others = set(np.flatnonzero(is_alike).tolist()) - {person}
        pairs |= {(min(person, other), max(person, other)) for other in others}
    return sorted(pairs)


def _suspects(scorer: WhitenedCosine, templates: Templates, people: Sequence[int]) -> list[int]:
    """Those of `people` whose template is close to another's, the closest first."""
    length = max(_SKETCH_VALUES // templates.people, _LEAST_SKETCH)
    blocks = (scorer.directions(templates, slice(at, at + BATCH)) for at in range(0, templates.people, BATCH))
    sketches = np.concatenate([unit(thinned(block.T, length).T) for block in blocks])
    asked, closest = np.array(people), np.empty(len(people))
    for start in range(0, len(asked), BATCH):
        some = asked[start : start + BATCH]
        cosines = sketches[some] @ sketches.T
        cosines[np.arange(len(some)), some] = 0
        closest[start : start + BATCH] = cosines.max(axis=1)
    order = np.argsort(-closest, kind="stable")
    return asked[order[closest[order] > _ALIKE + _CHANCE / np.sqrt(sketches.shape[1])]].tolist()
