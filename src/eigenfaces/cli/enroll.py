"""`eigenfaces enroll`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, print_json, print_table, say
from eigenfaces.cli.progress import progress_bar
from eigenfaces.errors import InputError
from eigenfaces.wording import counted, listed

if TYPE_CHECKING:
    from eigenfaces.gallery.enrolment import Enrolment


@click.command("enroll")
@options.gallery
@options.sources
@click.option("--name", help="Whose pictures these are, in place of the sources' own labels.")
@click.option(
    "--names-from",
    type=click.Choice(["folder", "file"]),
    help="Take each picture's name from the folder that holds it, or from its file's name.",
)
@click.option(
    "--face",
    type=click.IntRange(1),
    metavar="N",
    help="Take the Nth face of a group photo, as `identify --annotate` numbers them.",
)
@click.option("--dry-run", is_flag=True, help="Say who would be enrolled, and store nothing.")
@options.method
@options.features
@options.crops
@options.photos
@options.size
@options.components
@options.false_accept_rate
@options.threshold
@click.option(
    "--counter-examples",
    multiple=True,
    type=options.PATH,
    metavar="SOURCE",
    help="Pictures that must get no name; they help to set the threshold.",
)
@options.cluster
@options.memory
@options.as_json
def command(
    gallery_path: Path,
    sources: tuple[Path, ...],
    name: str | None,
    names_from: Any,
    face: int | None,
    dry_run: bool,
    counter_examples: tuple[Path, ...],
    cluster: str | None,
    memory: int | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Add people's pictures to a gallery, creating it if need be.

    A SOURCE is a picture, a video clip, a folder (a sub-folder for each person, or the name in each file's
    name) or a list of path;label lines. After an interruption, the same command carries on.

    \b
    Example:
      eigenfaces enroll club.gallery photos/
      eigenfaces enroll club.gallery one.jpg two.jpg --name Ada
      eigenfaces enroll club.gallery team.jpg --face 3 --name Ada
    """
    from eigenfaces.gallery import Gallery

    options.check_mode(settings["crops"], settings["photos"])
    if not any(source.exists() for source in sources):
        raise InputError(f"{sources[0]}: there is no such file or folder")
    if name and names_from:
        raise click.UsageError("choose --name or --names-from, not both")
    path = ":memory:" if dry_run and not gallery_path.exists() else gallery_path
    with Gallery(path, **settings) as gallery, progress_bar() as progress:
        was_set_up = gallery.framing is not None
        report = gallery.enroll_all(
            sources,
            name=name,
            names_from=names_from,
            face=face,
            dry_run=dry_run,
            counter_examples=counter_examples,
            cluster=cluster,
            memory=memory,
            progress=progress,
        )
        if not was_set_up and gallery.framing:
            title = gallery.writer.settings().title
            note(f"This gallery takes {gallery.framing.describe()}. Its method is {title}.")
    print_enrolment(report, as_json, dry_run)


def print_enrolment(report: "Enrolment", as_json: bool, dry_run: bool = False) -> None:
    """Say what became of the pictures, and exit with status 1 if any could not be enrolled."""
    for line in (*_problem_lines(report), *report.notes):
        note(line)
    if as_json:
        print_json(report.to_json())
    else:
        if dry_run and report.added:
            print_table(("Name", "New pictures"), report.added.items())
        pictures, people = sum(report.added.values()), len(report.added)
        whose = f" of {next(iter(report.added)) if people == 1 else counted(people, 'person', 'people')}"
        extras = {
            counted(report.counter_examples, "counter-example") + " added": report.counter_examples,
            f"{report.resumed:,} taken over from an interrupted run": report.resumed,
            f"{len(report.duplicates):,} already enrolled": report.duplicates,
            counted(len(report.conflicts), "conflict"): report.conflicts,
            f"{len(report.failures):,} failed": report.failures,
            f"no picture of {listed(report.empty)}": report.empty,
            f"skipped {counted(len(report.skipped), 'file')} (--json lists them)": report.skipped,
        }
        verb = "Would enrol" if dry_run else "Enrolled"
        summary = f"{verb} {counted(pictures, 'picture')}{whose if people else ''}"
        say("; ".join([summary, *(text for text, count in extras.items() if count)]) + ".")
    if report.problems:
        sys.exit(1)


def _problem_lines(report: "Enrolment") -> Iterator[str]:
    """A line for each problem, but one for all the pictures that lack a name for the same cause."""
    unnamed, files_by_cause = set(report.unnamed), dict[str, list[str]]()
    for file, message in report.problems:
        if file in unnamed:
            files_by_cause.setdefault(message.removeprefix(f"{file}: "), []).append(file)
        else:
            yield message
    for cause, (first, *others) in files_by_cause.items():
        more = f" and {len(others):,} more" if others else ""
        yield f"{first}{more}: {cause} (see --name and --names-from)"
