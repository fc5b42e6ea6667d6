"""Running the folds of an identification protocol: enrol, then ask about each probe."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from eigenfaces.calibration.decision import decide
from eigenfaces.errors import InputError
from eigenfaces.evaluation import notes
from eigenfaces.evaluation.cutting import Cut, Cuts, stacked, usable
from eigenfaces.evaluation.duplicates import DuplicateFinder
from eigenfaces.evaluation.enrolment import People, admitted, enrol, faces_of
from eigenfaces.evaluation.metrics import ranks_of
from eigenfaces.evaluation.results import Evaluation, Trial
from eigenfaces.evaluation.splits import Splits
from eigenfaces.evaluation.tally import Tally, over_repeats, titles_of
from eigenfaces.models.scorer import BATCH
from eigenfaces.recognition.setup import Setup
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure, Input

DEFAULT_RANK = 5
# Past this many impostor scores, a seeded sample of them draws the ROC curve.
_MOST_IMPOSTORS = 2_000_000


def run_splits(
    inputs: Sequence[Input],
    cuts: Cuts,
    plan: Mapping[int | None, Sequence[Splits]],
    setups: Sequence[Setup],
    rank: int = DEFAULT_RANK,
    progress: Progress | None = None,
) -> Evaluation:
    """Evaluate each setup on each split. `plan` holds the repeats of a split under its `first`, if any."""
    failures, duplicates, done = list[Failure](), DuplicateFinder(), 0
    total = len(setups) * sum(splits.folds for repeats in plan.values() for splits in repeats)
    tallies = [{first: [Tally(setup.settings) for _ in plan[first]] for first in plan} for setup in setups]
    for first, repeat, splits, fold in _folds(plan):
        enrolled = usable(cuts.enrolled, splits.enrolled(fold), failures).values()
        asked = usable(cuts.probes, splits.probes(fold), failures).values()
        duplicates.look(asked, enrolled)
        seen = {cut.digest for cut in enrolled}
        probes = [cut for cut in asked if cut.digest not in seen]
        # Somebody whose pictures all failed to enrol is missed, not a stranger.
        members = {inputs[index].label for index in splits.enrolled(fold)}
        share = _MOST_IMPOSTORS / (len(members) * len(plan[first]) * np.count_nonzero(splits.probe_fold >= 0))
        for setup, own in zip(setups, tallies, strict=True):
            if progress:
                progress("Evaluating", done, total)
            if not (people := admitted(enrolled, setup, failures)):
                raise InputError(f"no picture could be enrolled; {failures[-1].message}")
            if probes:
                _ask(own[first][repeat], setup, people, probes, members, fold + 1, share)
            done += 1
    if not all(tally.members for repeats in tallies[0].values() for tally in repeats):
        cause = notes.why_none_left(failures, duplicates.found)
        raise InputError(f"no picture of an enrolled person is left to test: {cause}")
    results = tuple(
        over_repeats(repeats, rank, first if len(plan) > 1 else None)
        for own in tallies
        for first, repeats in own.items()
    )
    rate, framing = setups[0].settings.false_accept_rate, setups[0].framing
    promised = rate if all(result.promised_rate for result in results) else None
    tally, (splits, *_) = next(iter(tallies[0].values()))[0], next(iter(plan.values()))
    return Evaluation(
        notes.protocol(plan, tally),
        framing.describe() if framing else "vectors",
        promised,
        results,
        titles_of(results, rate, promised),
        tuple(duplicates.found),
        tuple(dict.fromkeys(failures)),
        (
            *notes.on_components(setups),
            *notes.on_rates(results, tally, rate),
            *notes.on_counts(tally, duplicates.found, inputs, splits),
        ),
    )


def _folds(plan: Mapping[int | None, Sequence[Splits]]) -> Iterator[tuple[int | None, int, Splits, int]]:
    for first, repeats in plan.items():
        for repeat, splits in enumerate(repeats):
            yield from ((first, repeat, splits, fold) for fold in range(splits.folds))


def _ask(
    tally: Tally,
    setup: Setup,
    people: People,
    probes: Sequence[Cut],
    members: Collection[str | None],
    fold: int,
    impostor_share: float,
) -> None:
    """Enrol the people, and add their gallery's answers to the tally."""
    gallery, random = enrol(people, setup), np.random.default_rng(fold)
    tally.components = max(tally.components, gallery.components)
    tally.people = max(tally.people, len(people))
    tally.is_promised &= gallery.promised_rate is not None
    columns = {name: column for column, name in enumerate(people)}
    described, answers = [cut for cut in probes if cut.features], {}
    for start in range(0, len(described), BATCH):
        batch = described[start : start + BATCH]
        faces = faces_of(batch)
        judgement = gallery.judge(stacked(batch, setup.extractor), faces)
        decisions, scores = decide(judgement, detected=[face.is_sure for face in faces]), judgement.scores
        own = np.array([columns.get(cut.sample.label, -1) for cut in batch])
        is_other, ranks = own[:, None] != np.arange(len(people)), ranks_of(scores, own).tolist()
        tally.impostor.append(scores[is_other & (random.random(scores.shape) < impostor_share)])
        for row, (cut, decision) in enumerate(zip(batch, decisions, strict=True)):
            name, threshold = gallery.names[decision.person], judgement.thresholds[row, decision.person]
            trial = Trial(
                cut.sample,
                fold,
                cut.sample.label not in members,
                decision.outcome,
                name,
                float(scores[row, decision.person]),
                float(threshold) if np.isfinite(threshold) else None,
                ranks[row] if own[row] >= 0 else None,
                people[name][0].sample,
            )
            answers[cut] = trial, float(scores[row, own[row]]) if trial.rank else -np.inf
    for cut in probes:
        faceless = Trial(cut.sample, fold, cut.sample.label not in members, "not_a_face")
        trial, genuine = answers.get(cut, (faceless, -np.inf))
        tally.trials.append(trial)
        if not trial.is_stranger:
            tally.genuine.append(genuine)
