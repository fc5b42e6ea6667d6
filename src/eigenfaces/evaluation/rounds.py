"""Running the folds of an identification protocol: enrol, then ask about each probe."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.evaluation.cutting import Cut, Cutter
from eigenfaces.evaluation.duplicates import find_duplicates
from eigenfaces.evaluation.enrolment import People, by_person, enrol
from eigenfaces.evaluation.metrics import ranks_of
from eigenfaces.evaluation.results import Duplicate, Evaluation, Trial
from eigenfaces.evaluation.splits import Splits
from eigenfaces.evaluation.tally import Tally, titles_of
from eigenfaces.models.scorer import BATCH
from eigenfaces.recognition.settings import Settings
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.runtime.progress import Progress

DEFAULT_RANK = 5
# Past this many impostor scores, a seeded sample of them draws the ROC curve.
_MOST_IMPOSTORS = 2_000_000


def run_splits(
    cutter: Cutter,
    splits: Splits,
    contenders: Sequence[Settings],
    rank: int = DEFAULT_RANK,
    progress: Progress | None = None,
) -> Evaluation:
    """Evaluate each of the settings on the same crops. They differ only in method and components."""
    tallies = [Tally(settings) for settings in contenders]
    duplicates: list[Duplicate] = []
    framings: Counter[str] = Counter()
    for fold in range(splits.folds):
        listed = splits.enrolled(fold)
        framing = cutter.framing(listed, contenders[0])
        framings[framing.describe()] += 1
        enrolled = cutter.enrolled(listed, framing).values()
        people, conflicts = by_person(enrolled)
        if not people:
            raise InputError(f"no picture could be enrolled; {next(iter(cutter.failures)).message}")
        cutter.failures |= dict.fromkeys(conflicts)
        asked = cutter.probes(splits.probes(fold), framing).values()
        duplicates += find_duplicates(asked, enrolled)
        seen = {cut.digest for cut in enrolled}
        probes = [cut for cut in asked if cut.digest not in seen]
        # Somebody whose pictures all failed to enrol is missed, not a stranger.
        members = {cutter.pictures[index].label for index in listed}
        kept = _MOST_IMPOSTORS / (len(people) * np.count_nonzero(splits.turns >= 0))
        for number, tally in enumerate(tallies):
            if progress:
                progress("Evaluating", fold * len(tallies) + number, splits.folds * len(tallies))
            if probes:
                _ask(tally, enrol(people, tally.settings), people, probes, members, fold + 1, kept)
    own, strangers = tallies[0].own, tallies[0].strangers
    if not own:
        raise InputError(f"no picture of an enrolled person is left to test: {_why_none(cutter, duplicates)}")
    results = tuple(tally.identification(rank) for tally in tallies)
    rate = contenders[0].false_accept_rate
    counts = f"people {tallies[0].people:,}, probes {len(own):,}, strangers' pictures {len(strangers):,}"
    return Evaluation(
        f"{splits.description} ({counts})",
        "; or ".join(text for text, _ in framings.most_common()),
        rate,
        results,
        titles_of(results[0], rate),
        tuple(duplicates),
        tuple(cutter.failures),
        tuple(_notes(tallies[0], duplicates, rate)),
    )


def _ask(
    tally: Tally,
    gallery: Snapshot,
    people: People,
    probes: Sequence[Cut],
    members: Collection[str | None],
    fold: int,
    kept: float,
) -> None:
    """Add the gallery's answers to the tally, with the share `kept` of the impostor scores."""
    tally.components = max(tally.components, gallery.recogniser.components)
    tally.people = max(tally.people, len(people))
    columns = {name: column for column, name in enumerate(people)}
    random = np.random.default_rng(fold)
    faces = [(index, cut.face) for index, cut in enumerate(probes) if cut.face]
    answers = {}
    for start in range(0, len(faces), BATCH):
        batch = faces[start : start + BATCH]
        judgement = gallery.judge(np.array([face.crop for _, face in batch]))
        matches = gallery.matches([(None, face) for _, face in batch], judgement=judgement)
        scores = judgement.scores
        own = np.array([columns.get(probes[index].sample.label, -1) for index, _ in batch])
        others = own[:, None] != np.arange(len(people))
        tally.impostor.append(scores[others & (random.random(scores.shape) < kept)])
        for (index, _), match, row, column, rank in zip(
            batch, matches, scores, own, ranks_of(scores, own), strict=True
        ):
            answers[index] = (match, int(rank), float(row[column])) if column >= 0 else (match, None, -np.inf)
    for index, cut in enumerate(probes):
        is_stranger = cut.sample.label not in members
        trial, genuine = Trial(cut.sample, fold, is_stranger, "not_a_face"), -np.inf
        if index in answers:
            match, place, genuine = answers[index]
            answer = match.outcome, match.nearest, match.score, match.threshold
            trial = Trial(cut.sample, fold, is_stranger, *answer, place, people[match.nearest][0].sample)
        tally.trials.append(trial)
        if not is_stranger:
            tally.genuine.append(genuine)


def _why_none(cutter: Cutter, duplicates: Sequence[Duplicate]) -> str:
    if copy := next((duplicate for duplicate in duplicates if duplicate.exact), None):
        return f"the probes are duplicates of enrolled pictures, as {copy.probe} is of {copy.enrolled}"
    if cutter.failures:
        return next(iter(cutter.failures)).message
    return "somebody needs two pictures under one label, one to enrol and one to recognise"


def _notes(tally: Tally, duplicates: Sequence[Duplicate], rate: float) -> Iterator[str]:
    strangers = len(tally.strangers)
    if not strangers:
        yield "No strangers were tested: give some with --strangers, or keep people out with --hold-out."
    elif strangers * rate < 1:
        yield f"{strangers:,} pictures of strangers are too few to measure a rate of {100 * rate:g}%."
    if faceless := sum(trial.probe.crop is None for trial in tally.own):
        yield f"Probes in which no face was found count as misses: {faceless:,}."
    if faceless := sum(trial.probe.crop is None for trial in tally.strangers):
        yield f"Strangers in which no face was found count as refused: {faceless:,}."
    if unenrolled := sum(trial.probe.crop is not None and trial.rank is None for trial in tally.own):
        yield f"Probes of people with no picture that could be enrolled count as misses: {unenrolled:,}."
    if copies := sum(duplicate.exact for duplicate in duplicates):
        yield f"Probes that are exact copies of an enrolled picture are left out: {copies:,}."
