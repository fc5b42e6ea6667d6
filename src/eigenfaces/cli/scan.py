"""`eigenfaces scan`."""

import sys
from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, print_json, say
from eigenfaces.cli.progress import progress_bar
from eigenfaces.wording import counted


@click.command("scan")
@options.gallery
@click.argument("folders", metavar="FOLDER...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="Leave out files and folders such as 'Screenshots' or '*.png'.",
)
@options.method
@options.as_json
def command(
    gallery_path: Path, folders: tuple[Path, ...], exclude: tuple[str, ...], method: str | None, as_json: bool
) -> None:
    """Remember every face in folders of photos, reading only what is new.

    The gallery is created if need be. No photo is ever changed.

    \b
    Example:
      eigenfaces scan family.gallery ~/Pictures --exclude Screenshots
    """
    from eigenfaces.gallery import Gallery
    from eigenfaces.library.library import Library
    from eigenfaces.library.survey import check_folders

    if not gallery_path.exists():
        check_folders(list(map(str, folders)), {})  # so that a mistyped folder leaves no gallery behind
    with Gallery(gallery_path, method=method) as gallery, progress_bar() as progress:
        report = Library(gallery).scan(folders, exclude=exclude, progress=progress)
    for message in [*(failure.message for failure in report.failures), *report.notes]:
        note(message)
    for folder in report.unplugged:
        note(f"{folder}: is out of reach or empty; its photos are kept, as its disk may be unplugged")
    if report.notice:
        note(report.notice)
    if as_json:
        print_json(vars(report) | {"failures": [failure._asdict() for failure in report.failures]})
    else:
        others = {
            "changed": report.changed,
            "moved": report.moved,
            "duplicate": report.duplicates,
            "removed": report.removed,
            "unchanged": report.unchanged,
            "camera raw, not read": report.skipped,
        }
        counts = [
            counted(report.added, "new photo"),
            *(f"{count:,} {what}" for what, count in others.items() if count),
        ]
        named = f"; {counted(report.tagged, 'face')} named from XMP" if report.tagged else ""
        say(f"{', '.join(counts)}; {counted(report.faces, 'face')} found{named}.")
        if report.faces:
            note(f"To see who still needs a name, run: eigenfaces unnamed {gallery_path}")
    if report.failures:
        sys.exit(1)
