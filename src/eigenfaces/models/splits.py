"""Which pictures a method is fitted to, and which are held out to calibrate it. Seeded, so repeatable."""

from dataclasses import dataclass

import numpy as np

# A sample keeps at least this many pictures of a person, or it would show nothing of how one face varies.
_FEWEST_PICTURES = 8
# With this many people outside the fitted sample, they calibrate it and no second fit is needed.
_ENOUGH_OUTSIDERS = 100
_MOST_STRANGERS = 1500
_MOST_GENUINE = 500


@dataclass(frozen=True, eq=False)
class Fold:
    """A rehearsal: the gallery without some people, and without some pictures of the rest."""

    absent: np.ndarray  # (p,) bool: the people who play strangers
    strangers: np.ndarray  # ascending indices of the absent people's pictures that are scored
    genuine: np.ndarray  # ascending indices of the present people's pictures that are held out


def fitted_sample(labels: np.ndarray, size: int) -> np.ndarray:
    """Ascending indices of at most `size` pictures, spread evenly over people."""
    if len(labels) <= size:
        return np.arange(len(labels))
    places, counts = _places(labels), np.bincount(labels)
    if np.minimum(counts, _FEWEST_PICTURES).sum() <= size:
        return np.sort(np.argsort(places, kind="stable")[:size])
    turns = np.random.default_rng(0).permutation(len(counts))
    eligible = np.flatnonzero(places < _FEWEST_PICTURES)
    return np.sort(eligible[np.argsort(turns[labels[eligible]], kind="stable")[:size]])


def plan_folds(labels: np.ndarray, sample: np.ndarray, count: int) -> list[Fold]:
    """At most `count` folds, in which each person plays a stranger at most once."""
    places, counts = _places(labels), np.bincount(labels)
    people = np.random.default_rng(1).permutation(len(counts))
    unfitted = np.ones(len(labels), bool)
    unfitted[sample] = False
    outsider = np.bincount(labels[sample], minlength=len(counts)) == 0
    if not count:
        return []
    if outsider.sum() >= _ENOUGH_OUTSIDERS:
        outsiders = people[outsider[people]]
        groups = [outsiders[: min(len(outsiders) * 3 // 4, len(people) // 4, _MOST_STRANGERS)]]
        spare = unfitted
    else:
        groups = [people[start::count] if len(people) > 1 else people[:0] for start in range(count)]
        spare = np.ones(len(labels), bool)
    # Up to a tenth of a person's pictures, so that a fold's templates stay like the real ones.
    share = np.maximum(1, counts // 10)[labels]
    folds, wanted = [], _MOST_GENUINE
    for number, group in enumerate(groups):
        absent = np.isin(np.arange(len(counts)), group)
        away = absent[labels]
        in_turn = (counts[labels] > 1) & (places // share == number)
        strangers = _earliest(away, places, _MOST_STRANGERS // min(len(groups), len(people)))
        genuine = _earliest(~away & in_turn & spare, places, wanted)
        wanted -= len(genuine)
        if len(strangers) or len(genuine):
            folds.append(Fold(absent, strangers, genuine))
    return folds


def _places(labels: np.ndarray) -> np.ndarray:
    """Each picture's place, from 0, in a shuffle of its person's pictures."""
    order = np.lexsort((np.random.default_rng(2).random(len(labels)), labels))
    places = np.empty(len(labels), np.intp)
    places[order] = np.arange(len(labels)) - np.searchsorted(labels, labels)
    return places


def _earliest(wanted: np.ndarray, places: np.ndarray, limit: int) -> np.ndarray:
    """Ascending indices of up to `limit` wanted pictures: everyone's first before anyone's second."""
    indices = np.flatnonzero(wanted)
    return np.sort(indices[np.argsort(places[indices], kind="stable")[:limit]])
