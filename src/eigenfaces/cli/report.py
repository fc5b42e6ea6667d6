"""`eigenfaces report`."""

from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say


@click.command("report")
@options.gallery
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FILE",
    help="The page to write. Default: GALLERY-report.html.",
)
def command(gallery_path: Path, output: Path | None) -> None:
    """Write one HTML page that shows what a gallery has learned. It contains faces.

    \b
    Example:
      eigenfaces report club.gallery -o club.html
    """
    from eigenfaces.gallery import Gallery
    from eigenfaces.report import write_report

    with Gallery(gallery_path, create=False) as gallery:
        path = write_report(gallery, output or f"{gallery_path.stem}-report.html")
    say(f"Wrote {path}, which contains faces and names. Open it in a browser.")
