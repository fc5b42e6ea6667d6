"""`eigenfaces tag`."""

import sys
from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, say
from eigenfaces.cli.progress import progress_bar
from eigenfaces.wording import counted


@click.command("tag")
@options.gallery
def command(gallery_path: Path) -> None:
    """Write the names into PHOTO.jpg.xmp beside each scanned photo, for photo managers.

    All else in a sidecar is kept, and no photo is changed.

    \b
    Example:
      eigenfaces tag family.gallery
    """
    from eigenfaces.gallery import Gallery
    from eigenfaces.library.library import Library

    with Gallery(gallery_path, create=False) as gallery, progress_bar() as progress:
        report = Library(gallery).tag(progress=progress)
    for failure in report.failures:
        note(failure.message)
    unchanged = f"; {report.unchanged:,} needed no change" if report.unchanged else ""
    say(f"Wrote {counted(len(report.written), 'sidecar')}{unchanged}.")
    if report.failures:
        sys.exit(1)
