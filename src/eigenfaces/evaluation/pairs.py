"""Evaluating on LFW's pairs: do these two pictures show one person?"""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.folds import fitted_sample
from eigenfaces.errors import InputError
from eigenfaces.evaluation.cutting import Cut, Cutter
from eigenfaces.evaluation.duplicates import find_duplicates
from eigenfaces.evaluation.enrolment import People, by_person, flattened
from eigenfaces.evaluation.metrics import best_threshold
from eigenfaces.evaluation.options import Components, Methods, contenders
from eigenfaces.evaluation.results import Duplicate, Evaluation, Trial
from eigenfaces.evaluation.tally import Tally, titles_of
from eigenfaces.methods import DEFAULT_METHOD, method_class
from eigenfaces.models.scorer import BATCH, Method, Templates
from eigenfaces.recognition.match import Outcome
from eigenfaces.recognition.settings import Settings
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Input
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
    methods: Methods = DEFAULT_METHOD,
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
    tallies = [
        Tally(each) for each in contenders(methods, components, crops, photos, size, false_accept_rate)
    ]
    pictures, folds = _read(pairs, folder)
    cutter, features = Cutter(pictures, progress), _Features()
    duplicates: list[Duplicate] = []
    framings: Counter[str] = Counter()
    for fold, tested in enumerate(folds):
        rest = folds[fold + 1 :] + folds[:fold]
        tuned = max(1, len(rest) // 4)
        tuning = [pair for part in rest[:tuned] for pair in part]
        fitting = _pictures([pair for part in rest[tuned:] for pair in part])
        unseen = sorted(set(fitting) - set(_pictures(tested + tuning)))
        if not unseen:
            raise InputError(f"{pairs}: its folds share all their pictures, so none is left to fit on")
        framing = cutter.framing(unseen, tallies[0].settings)
        framings[framing.describe()] += 1
        cuts = cutter.probes(range(len(pictures)), framing)
        tested, tuning = (
            [p for p in part if p.first in cuts and p.second in cuts] for part in (tested, tuning)
        )
        probes, seen = (
            [cuts[index] for index in side if index in cuts] for side in (_pictures(tested), fitting)
        )
        duplicates += find_duplicates(probes, seen)
        held = {cuts[index].digest for index in _pictures(tested + tuning)}
        people, _ = by_person(cut for cut in seen if cut.face and cut.digest not in held)
        if not (people and tuning):
            cause = next((failure.message for failure in cutter.failures), "no face was found")
            raise InputError(
                f"{pairs}: too few usable pictures to fit fold {fold + 1} and set its threshold; {cause}"
            )
        for number, tally in enumerate(tallies):
            if progress:
                progress("Evaluating", fold * len(tallies) + number, len(folds) * len(tallies))
            method = _fit(people, tally.settings, features)
            same = np.array([pair.same for pair in tuning])
            threshold = best_threshold(_scores(method, tuning, cuts, features), same)
            _record(tally, tested, cuts, _scores(method, tested, cuts, features), threshold, fold + 1)
            tally.components = max(tally.components, method.components)
    results = tuple(tally.verification() for tally in tallies)
    rate, trials = tallies[0].settings.false_accept_rate, results[0].trials
    others, notes = len(tallies[0].strangers), []
    if others * rate < 1:
        notes.append(f"{others:,} pairs of two people are too few to measure a rate of {100 * rate:g}%.")
    if lost := sum(map(len, folds)) - len(trials):
        notes.append(f"Pairs with a picture that cannot be read are left out: {lost:,}.")
    if faceless := sum(trial.outcome == "not_a_face" for trial in trials):
        notes.append(f"Pairs with a picture in which no face was found are refused: {faceless:,}.")
    return Evaluation(
        f"Pairs in {len(folds)} folds (of one person {len(trials) - others:,}, of two people {others:,})",
        "; or ".join(text for text, _ in framings.most_common()),
        rate,
        results,
        titles_of(results[0], rate),
        tuple(duplicates),
        tuple(cutter.failures),
        tuple(notes),
    )


class _Features:
    """Each crop's features, which depend on nothing fitted and so serve every fold."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, bytes], np.ndarray] = {}

    def of(self, kind: type[Method], cuts: Sequence[Cut]) -> np.ndarray:
        todo = [cut for cut in cuts if (kind.name, cut.digest) not in self._known]
        for start in range(0, len(todo), BATCH):
            batch = todo[start : start + BATCH]
            described = kind.describe(np.array([cut.sample.crop for cut in batch]))
            self._known.update(zip(((kind.name, cut.digest) for cut in batch), described, strict=True))
        return np.array([self._known[kind.name, cut.digest] for cut in cuts])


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


def _fit(people: People, settings: Settings, features: _Features) -> Method:
    kind, (cuts, labels) = method_class(settings.method), flattened(people)
    sample = fitted_sample(labels, kind.sample_size)
    renumbered = np.unique(labels[sample], return_inverse=True)[1]
    return kind.fit(features.of(kind, [cuts[index] for index in sample]), renumbered, settings.components)


def _scores(
    method: Method, pairs: Sequence[_Pair], cuts: Mapping[int, Cut], features: _Features
) -> np.ndarray:
    """Each second picture against a gallery of the first alone, so that no other pair has a say."""
    scores = np.full(len(pairs), -np.inf)
    usable = [number for number, pair in enumerate(pairs) if cuts[pair.first].face and cuts[pair.second].face]
    if not usable:
        return scores
    firsts, seconds = ([cuts[pairs[number][side]] for number in usable] for side in (0, 1))
    templates = method.templates(list(features.of(type(method), firsts)[:, None]))
    probes = features.of(type(method), seconds)[:, None]
    for number, first, rows, probe in zip(usable, firsts, templates, probes, strict=True):
        crops = [np.array([first.sample.crop])]
        scores[number] = method.compare(probe, Templates.stack([rows], crops.__getitem__)).scores[0, 0]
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
