"""`eigenfaces enroll`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, print_json, say
from eigenfaces.cli.progress import progress_bar
from eigenfaces.errors import InputError
from eigenfaces.wording import counted

if TYPE_CHECKING:
    from eigenfaces.gallery.enrolment import Enrolment


@click.command("enroll")
@options.gallery
@options.sources
@click.option("--name", help="Whose pictures these are, in place of the sources' own labels.")
@options.method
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
    """
    from eigenfaces.gallery import Gallery

    options.check_mode(settings["crops"], settings["photos"])
    if not any(source.exists() for source in sources):
        raise InputError(f"{sources[0]}: there is no such file or folder")
    with Gallery(gallery_path, **settings) as gallery, progress_bar() as progress:
        was_set_up = gallery.framing is not None
        report = gallery.enroll_all(
            sources,
            name=name,
            counter_examples=counter_examples,
            cluster=cluster,
            memory=memory,
            progress=progress,
        )
        if not was_set_up and gallery.framing:
            note(f"This gallery takes {gallery.framing.describe()}.")
    print_enrolment(report, as_json)


def print_enrolment(report: "Enrolment", as_json: bool) -> None:
    """Say what became of the pictures, and exit with status 1 if any could not be enrolled."""
    for problem in report.problems:
        note(problem.message)
    if as_json:
        print_json(report.to_json())
    else:
        pictures, people = sum(report.added.values()), len(report.added)
        whose = f" of {next(iter(report.added)) if people == 1 else counted(people, 'person', 'people')}"
        extras = {
            counted(report.counter_examples, "counter-example") + " added": report.counter_examples,
            f"{report.resumed:,} taken over from an interrupted run": report.resumed,
            f"{len(report.duplicates):,} already enrolled": report.duplicates,
            counted(len(report.conflicts), "conflict"): report.conflicts,
            f"{len(report.failures):,} failed": report.failures,
            f"skipped {counted(len(report.skipped), 'file')} other than pictures": report.skipped,
        }
        summary = f"Enrolled {counted(pictures, 'picture')}{whose if people else ''}"
        say("; ".join([summary, *(text for text, count in extras.items() if count)]) + ".")
    if report.problems:
        sys.exit(1)
