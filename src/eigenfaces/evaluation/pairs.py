"""Evaluating on LFW's pairs: do these two pictures show one person?"""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.folds import fitted_sample
from eigenfaces.errors import InputError
from eigenfaces.evaluation.contenders import Components, Contenders, Names
from eigenfaces.evaluation.cutting import Cut, cut_all, stacked, usable
from eigenfaces.evaluation.duplicates import DuplicateFinder
from eigenfaces.evaluation.enrolment import People, by_person, flattened
from eigenfaces.evaluation.metrics import best_threshold
from eigenfaces.evaluation.results import Evaluation, Trial
from eigenfaces.evaluation.tally import Tally, titles_of
from eigenfaces.features.extractor import Extractor
from eigenfaces.methods import METHODS
from eigenfaces.models.scorer import Scorer, Templates
from eigenfaces.recognition.match import Outcome
from eigenfaces.recognition.setup import Setup
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure, Input
from eigenfaces.sources.pairs import read_pairs

# One fold to test, one to set the threshold and one to fit on.
_FEWEST_FOLDS = 3
_DEALT_FOLDS = 10


class _Pair(NamedTuple):
    first: int
    second: int
    same: bool


def evaluate_pairs(
    pairs: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    methods: Names = None,
    features: Names = None,
    components: Components = None,
    crops: bool = False,
    photos: bool = False,
    size: tuple[int, int] | None = None,
    false_accept_rate: float | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure each method on a pairs file, whose pictures are `folder/name/name_0001.jpg`.

    For each fold, the next few folds set the threshold and the space is fitted to the rest. The threshold
    needs folds of its own because a space sets the pictures that it was fitted to further apart than others.
    """
    contenders = Contenders.of(methods, features, components, crops, photos, size, false_accept_rate)
    pictures, folds = _read(pairs, folder)
    setups, notes = contenders.for_pictures([pictures[index] for index in _pictures(folds[-1])])
    tallies = [Tally(each.settings) for each in setups]
    failures = list[Failure]()
    duplicates = DuplicateFinder()
    cuts = usable(cut_all(pictures, setups, progress).probes, range(len(pictures)), failures)
    readable = [[pair for pair in part if pair.first in cuts and pair.second in cuts] for part in folds]
    for fold, tested in enumerate(readable):
        rest = readable[fold + 1 :] + readable[:fold]
        tuned = max(1, len(rest) // 4)
        tuning = [pair for part in rest[:tuned] for pair in part]
        seen = [cuts[index] for index in _pictures([pair for part in rest[tuned:] for pair in part])]
        duplicates.look([cuts[index] for index in _pictures(tested)], seen)
        held = {cuts[index].digest for index in _pictures(tested + tuning)}
        people = by_person((cut for cut in seen if cut.face and cut.digest not in held), [])
        if not (people and tuning):
            cause = failures[0].message if failures else "the other folds hold no face of their own"
            raise InputError(
                f"{pairs}: too few usable pictures to fit fold {fold + 1} and set its threshold; {cause}"
            )
        for number, (setup, tally) in enumerate(zip(setups, tallies, strict=True)):
            if progress:
                progress("Evaluating", fold * len(tallies) + number, len(folds) * len(tallies))
            scorer, same = _fit(people, setup), np.array([pair.same for pair in tuning])
            threshold = best_threshold(_scores(scorer, setup.extractor, tuning, cuts), same)
            _record(tally, tested, cuts, _scores(scorer, setup.extractor, tested, cuts), threshold, fold + 1)
            tally.components = max(tally.components, _components(scorer, setup, people))
            tally.is_promised = False
    results = tuple(tally.verification() for tally in tallies)
    rate, trials = tallies[0].settings.false_accept_rate, results[0].trials
    others = len(tallies[0].strangers)
    if others * rate < 1:
        notes.append(f"{others:,} pairs of two people are too few to measure a rate of {100 * rate:g}%.")
    if lost := sum(map(len, folds)) - len(trials):
        notes.append(f"Pairs with a picture that cannot be read are left out: {lost:,}.")
    if faceless := sum(trial.outcome == "not_a_face" for trial in trials):
        notes.append(f"Pairs with a picture in which no face was found are refused: {faceless:,}.")
    return Evaluation(
        f"Pairs in {len(folds)} folds (of one person {len(trials) - others:,}, of two people {others:,})",
        setups[0].framing.describe() if setups[0].framing else "",
        rate,
        results,
        titles_of(results, rate),
        tuple(duplicates.found),
        tuple(failures),
        tuple(notes),
    )


def _read(
    path: str | os.PathLike[str], folder: str | os.PathLike[str]
) -> tuple[list[Input], list[list[_Pair]]]:
    """The distinct pictures, and each fold's pairs of their indices."""
    listed = read_pairs(path, folder)
    paths = dict.fromkeys(picture for pair in listed for picture in pair[:2])
    indices = {picture: index for index, picture in enumerate(paths)}
    pairs = [_Pair(indices[pair.first], indices[pair.second], pair.same) for pair in listed]
    pictures = [Input(picture, str(picture), picture.parent.name) for picture in paths]
    if (count := listed[-1].fold + 1) >= _FEWEST_FOLDS:
        each = len(pairs) // count
        return pictures, [pairs[start : start + each] for start in range(0, len(pairs), each)]
    count = min(_DEALT_FOLDS, len(pairs) // 2)
    if count < _FEWEST_FOLDS:
        raise InputError(f"{path}: holds {len(pairs)} pairs; at least {2 * _FEWEST_FOLDS} are needed")
    pairs.sort(key=lambda pair: pair.same)
    return pictures, [pairs[start::count] for start in range(count)]


def _pictures(pairs: Sequence[_Pair]) -> list[int]:
    return sorted({index for pair in pairs for index in pair[:2]})


def _fit(people: People, setup: Setup) -> Scorer:
    kind, (cuts, labels) = METHODS[str(setup.settings.method)].scorer_class(), flattened(people)
    sample = fitted_sample(labels, kind.sample_size)
    vectors = setup.extractor.vectors(stacked([cuts[index] for index in sample], setup.extractor))
    return kind.fit(vectors, np.unique(labels[sample], return_inverse=True)[1], setup.settings.components)


def _components(scorer: Scorer, setup: Setup, people: People) -> int:
    """How many take part in a score against one picture."""
    vectors = setup.extractor.vectors(stacked(next(iter(people.values()))[:1], setup.extractor))
    return scorer.components_used(Templates.stack([scorer.template(vectors)], lambda _: vectors))


def _scores(
    scorer: Scorer, extractor: Extractor, pairs: Sequence[_Pair], cuts: Mapping[int, Cut]
) -> np.ndarray:
    """Each second picture against a gallery of the first alone, so that no other pair has a say."""
    scores = np.full(len(pairs), -np.inf)
    numbers = [at for at, pair in enumerate(pairs) if cuts[pair.first].face and cuts[pair.second].face]
    if not numbers:
        return scores
    firsts, seconds = (
        extractor.vectors(stacked([cuts[pairs[at][side]] for at in numbers], extractor))[:, None]
        for side in (0, 1)
    )
    for at, first, rows, probe in zip(numbers, firsts, scorer.templates(list(firsts)), seconds, strict=True):
        scores[at] = scorer.compare(probe, Templates.stack([rows], [first].__getitem__)).scores[0, 0]
    return scores


def _record(
    tally: Tally,
    pairs: Sequence[_Pair],
    cuts: Mapping[int, Cut],
    scores: np.ndarray,
    threshold: float,
    fold: int,
) -> None:
    for pair, score in zip(pairs, scores.tolist(), strict=True):
        first, second = cuts[pair.first].sample, cuts[pair.second].sample
        if score == -np.inf:
            trial = Trial(second, fold, not pair.same, "not_a_face", reference=first)
        else:
            outcome: Outcome = "known" if score >= threshold else "unknown"
            trial = Trial(
                second, fold, not pair.same, outcome, first.label, score, threshold, reference=first
            )
        tally.trials.append(trial)
    same = np.array([pair.same for pair in pairs], bool)
    tally.genuine += scores[same].tolist()
    tally.impostor.append(scores[~same])
