"""The sentences that describe an evaluation's protocol, and say what its figures leave out."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from eigenfaces.evaluation.results import Duplicate, Result
from eigenfaces.evaluation.splits import Splits
from eigenfaces.evaluation.tally import Tally
from eigenfaces.methods import METHODS
from eigenfaces.recognition.setup import Setup
from eigenfaces.sources.inputs import Failure, Input
from eigenfaces.wording import listed


def protocol(plan: Mapping[int | None, Sequence[Splits]], tally: Tally) -> str:
    first, repeats = next(iter(plan.items()))
    text, strangers = repeats[0].description, len(tally.strangers)
    counts = f"people {tally.people:,}, probes {len(tally.members):,}, strangers' pictures {strangers:,}"
    if len(plan) > 1:
        text, counts = text.replace(str(first), " or ".join(map(str, plan)), 1), f"with {first}: {counts}"
    return f"{text}{f', repeated {len(repeats)} times' * (len(repeats) > 1)} ({counts})"


def why_none_left(failures: Sequence[Failure], duplicates: Collection[Duplicate]) -> str:
    if copy := next((duplicate for duplicate in duplicates if duplicate.exact), None):
        return f"the probes are duplicates of enrolled pictures, as {copy.probe} is of {copy.enrolled}"
    if failures:
        return failures[0].message
    return "somebody needs two pictures under one label, one to enrol and one to recognise"


def on_components(setups: Sequence[Setup]) -> Iterator[str]:
    for method in dict.fromkeys(str(setup.settings.method) for setup in setups):
        if note := METHODS[method].scorer_class().lesson.components:
            yield f"The components of {method} are those{note.removeprefix(',')}."


def on_rates(results: Sequence[Result], tally: Tally, rate: float) -> Iterator[str]:
    if unpromised := [result.title for result in results if not result.promised_rate]:
        yield f"Too few people are enrolled for {listed(unpromised, 5)} to promise any false-accept rate."
    if not (strangers := len(tally.strangers)):
        yield "No strangers were tested: give some with --strangers, or keep people out with --hold-out."
    elif strangers * rate < 1:
        yield f"{strangers:,} pictures of strangers are too few to measure a rate of {100 * rate:g}%."


def on_counts(
    tally: Tally, duplicates: Collection[Duplicate], inputs: Sequence[Input], splits: Splits
) -> Iterator[str]:
    counts = {
        "Probes in which no face was found count as misses": sum(not each.nearest for each in tally.members),
        "Strangers in which no face was found count as refused": sum(
            not each.nearest for each in tally.strangers
        ),
        "Probes of people with no picture that could be enrolled count as misses": sum(
            bool(each.nearest) and not each.rank for each in tally.members
        ),
        "Probes that are exact copies of an enrolled picture are left out": len(
            {each.probe for each in duplicates if each.exact}
        ),
    }
    yield from (f"{text}: {count:,}." for text, count in counts.items() if count)
    intended = {inputs[index].label for index in splits.strangers}
    if unmatched := {str(each.probe.label) for each in tally.strangers if each.probe.label not in intended}:
        example = min(unmatched)
        yield f"Labels with no picture to enrol count as strangers: {len(unmatched):,}, such as {example}."
