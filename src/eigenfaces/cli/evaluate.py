"""`eigenfaces evaluate`."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, print_json, print_table, say
from eigenfaces.cli.progress import progress_bar
from eigenfaces.methods import FEATURE_NAMES, METHOD_NAMES, PHOTO_METHOD, PLAIN_METHOD
from eigenfaces.outputs import check_output, write_output
from eigenfaces.wording import counted

if TYPE_CHECKING:
    from eigenfaces.evaluation import Evaluation

_SPLITS = ("folds", "first", "leave_one_out", "probes")
_NOT_FOR_PAIRS = (*_SPLITS, "strangers", "hold_out", "repeats", "seed", "rank")
_SIDE_BY_SIDE = 4
_SHOWN = 5


def _several(*names: str, parse: Callable[[str], Any], metavar: str, text: str) -> Any:
    """An option that takes values with commas between them, and may be repeated."""

    def values(given: str) -> list[Any]:
        return [parse(part.strip()) for part in given.split(",")]

    def joined(_: click.Context, __: click.Parameter, parts: Sequence[list[Any]]) -> tuple[Any, ...]:
        return tuple(value for part in parts for value in part)

    return click.option(*names, multiple=True, type=values, callback=joined, metavar=metavar, help=text)


def _count(name: str, least: int, text: str) -> Any:
    return click.option(name, type=click.IntRange(least), metavar="N", help=text)


def _source(*names: str, text: str) -> Any:
    return click.option(*names, multiple=True, type=options.PATH, metavar="SOURCE", help=text)


def _file(name: str, text: str) -> Any:
    return click.option(name, type=options.PATH, metavar="FILE", help=text)


@click.command("evaluate")
@options.sources
@_count("--folds", 2, "Cross-validate in N folds. The default split, with 5.")
@_several(
    "--first",
    parse=click.IntRange(1),
    metavar="N,...",
    text="Enrol each person's first N pictures and test the rest.",
)
@click.option("--leave-one-out", is_flag=True, help="Test each picture with all the others enrolled.")
@_source("--probes", text="Test these pictures, with all of SOURCE enrolled.")
@_file("--pairs", "Test the pairs of a file in LFW's format; SOURCE is the folder of people.")
@_source("--strangers", text="Pictures of people who are not enrolled, and must get no name.")
@_count("--hold-out", 0, "Never enrol N of the people, and test them as strangers.")
@_count("--repeats", 1, "Draw the split at random N times, and give each figure's mean and spread.")
@_count("--seed", 0, "Another shuffle for --folds, --hold-out and --repeats. The default is 0.")
@_several(
    "--method",
    "methods",
    parse=click.Choice([*METHOD_NAMES, "all"]),
    metavar="M,...",
    text=f"Any of {', '.join(METHOD_NAMES)}, or all. The default is {PHOTO_METHOD} for photos and"
    f" {PLAIN_METHOD} for crops.",
)
@_several(
    "--features",
    parse=click.Choice(FEATURE_NAMES),
    metavar="F,...",
    text=f"What eigenfaces, subspaces and fisherfaces run on: {', '.join(FEATURE_NAMES)}.",
)
@_several(
    "--components",
    parse=options.parse_components,
    metavar="K,...",
    text="Counts or shares of variance to try, such as 10,20,0.95.",
)
@_count("--rank", 1, "Also count the probes whose person is among the nearest N. The default is 5.")
@options.crops
@options.photos
@options.size
@options.false_accept_rate
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of a table.")
@_file("--csv", "Write the figures, a row for each method and K.")
@_file("--answers", "Write every probe's answer as CSV.")
@_file("--report", "Write an HTML page with curves and the worst mistakes. It contains faces.")
def command(
    sources: tuple[Path, ...],
    pairs: Path | None,
    as_json: bool,
    csv: Path | None,
    answers: Path | None,
    report: Path | None,
    **chosen: Any,
) -> None:
    """Measure how well people are recognised, and strangers refused, on labelled pictures.

    A SOURCE is a folder (a sub-folder for each person, or the name in each file's name) or a list of
    path;label lines, or an .npz file with the arrays `vectors` and `labels`. No gallery is read or made.

    \b
    Example:
      eigenfaces evaluate faces/ --method all --hold-out 10
      eigenfaces evaluate faces/ --first 5 --method eigenfaces --components 5,10,20,40
      eigenfaces evaluate faces/ --first 1,2,3 --repeats 10
      eigenfaces evaluate enroll.csv --probes probe.csv --strangers strangers.csv
      eigenfaces evaluate lfw/ --pairs pairs.txt
    """
    from eigenfaces.evaluation import evaluate, evaluate_pairs, export

    options.check_mode(chosen["crops"], chosen["photos"])
    given = {name: value for name, value in chosen.items() if value not in (None, ()) and value is not False}
    _check_protocol(given, sources, pairs)
    _check_apart([csv, answers, report], [*sources, *chosen["probes"], *chosen["strangers"], pairs])
    for path in filter(None, (csv, answers)):
        check_output(path, export.is_our_csv)
    if report:
        from eigenfaces.report.evaluation import write_evaluation_report
        from eigenfaces.report.files import is_report

        check_output(report, is_report)

    with progress_bar() as progress:
        if pairs:
            evaluation = evaluate_pairs(pairs, sources[0], progress=progress, **given)
        else:
            evaluation = evaluate(sources, progress=progress, **given)

    for failure in evaluation.failures:
        note(failure.message)
    if as_json:
        print_json(export.to_json(evaluation))
    else:
        _print(evaluation)
    for target, content in ((csv, export.figures_csv), (answers, export.answers_csv)):
        if target:
            note(f"Wrote {write_output(target, content(evaluation), export.is_our_csv)}.")
    if report:
        write_evaluation_report(evaluation, report)
        note(f"Wrote {report}. It contains faces.")
    if evaluation.failures:
        sys.exit(1)


def _check_protocol(given: dict[str, Any], sources: tuple[Path, ...], pairs: Path | None) -> None:
    flags = [
        f"--{name.replace('_', '-')}" for name in (_NOT_FOR_PAIRS if pairs else _SPLITS) if name in given
    ]
    if pairs and flags:
        raise click.UsageError(f"--pairs brings its own folds and impostors; leave out {flags[0]}")
    if len(flags) > 1:
        raise click.UsageError(f"choose {flags[0]} or {flags[1]}, not both")
    if pairs and (len(sources) > 1 or not sources[0].is_dir()):
        raise click.UsageError(
            "with --pairs, SOURCE is the one folder that holds a sub-folder for each person"
        )


def _check_apart(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """An earlier result may be replaced, but not while it serves as a list or as another result."""
    taken = {os.path.realpath(path) for path in inputs if path}
    for path in filter(None, outputs):
        if os.path.realpath(path) in taken:
            raise click.UsageError(f"{path} is also an input or another output; choose another name")
        taken.add(os.path.realpath(path))


def _print(evaluation: "Evaluation") -> None:
    results, titles = evaluation.results, evaluation.titles
    say(f"{evaluation.protocol}.")
    say(f"Taken as {evaluation.framing}.")
    corner = "(mean ± standard deviation)" if evaluation.is_repeated else "(95% intervals)"
    for start in range(0, len(results), _SIDE_BY_SIDE):
        shown = results[start : start + _SIDE_BY_SIDE]
        say("")
        print_table(
            [corner, *(result.title for result in shown)],
            [
                *([title, *(result.figures.get(key) for result in shown)] for key, title in titles.items()),
                ["Components", *(str(result.components_used) for result in shown)],
            ],
        )
    best = max(results, key=lambda result: result.figures[next(iter(titles))].value)
    if confusions := best.confusions():
        say("")
        say(f"Commonest confusions of {best.title} ({len(confusions):,} in all):")
        print_table(["Picture of", "Nearest to", "Pictures", "Given that name"], confusions[:_SHOWN])
    lines = [*evaluation.notes]
    if evaluation.failures:
        lines.append(f"Left out, for the causes above: {counted(len(evaluation.failures), 'input')}.")
    if evaluation.duplicates:
        lines.append(f"Duplicates across the split: {len(evaluation.duplicates):,} (--json lists all).")
    for probe, enrolled, exact in evaluation.duplicates[:_SHOWN]:
        lines.append(f"  {probe} is {'the same' if exact else 'nearly the same'} as {enrolled}")
    for line in ["", *lines] if lines else []:
        say(line)
