"""Which pictures a scorer is fitted to, and which are held out to calibrate it. Seeded, so repeatable."""

from dataclasses import dataclass

import numpy as np

# A sample keeps at least this many pictures of a person, or it would show nothing of how one face varies.
_FEWEST_PICTURES = 8
# With this many people outside the fitted sample, they calibrate it and no second fit is needed.
_ENOUGH_OUTSIDERS = 100
_MOST_STRANGERS = 1500
_ENOUGH_GENUINE, _MOST_GENUINE = 30, 500


@dataclass(frozen=True, eq=False)
class Fold:
    """A validation fold: the gallery without some people, or without some pictures of each."""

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
    """Up to `count` folds that hold out different people, and at most as many that hold out pictures.

    No fold does both: templates that lack a picture would attract fewer strangers than the real ones.
    """
    places, counts = _places(labels), np.bincount(labels)
    people = np.random.default_rng(1).permutation(len(counts))
    outsiders = people[np.bincount(labels[sample], minlength=len(counts))[people] == 0]
    spare = counts[labels] > 1
    if len(outsiders) >= _ENOUGH_OUTSIDERS:
        groups = [outsiders[: min(len(outsiders) * 3 // 4, len(people) // 4, _MOST_STRANGERS)]]
        spare[sample] = False
    else:
        groups = [people[start::count] for start in range(min(count, len(people))) if len(people) > 1]
    folds, none = [], np.empty(0, np.intp)
    for group in groups:
        absent = np.zeros(len(counts), bool)
        absent[group] = True
        folds.append(Fold(absent, _earliest(absent[labels], places, _MOST_STRANGERS // len(groups)), none))
    # Up to a tenth of a person's pictures at a time, so that a fold's templates stay like the real ones.
    turns, held = places // np.maximum(1, counts // 10)[labels], 0
    for turn in range(count):
        if held < _ENOUGH_GENUINE and len(
            genuine := _earliest(spare & (turns == turn), places, _MOST_GENUINE)
        ):
            folds.append(Fold(np.zeros(len(counts), bool), none, genuine))
            held += len(genuine)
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
