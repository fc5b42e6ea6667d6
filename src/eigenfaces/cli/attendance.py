"""`eigenfaces attendance`."""

import sys
from collections import Counter
from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, print_json, print_table, say
from eigenfaces.cli.progress import progress_bar
from eigenfaces.wording import counted


@click.command("attendance")
@options.gallery
@options.sources
@click.option(
    "--csv", "csv_path", type=options.PATH, metavar="FILE", help="Also write the rows to a new CSV file."
)
@options.as_json
def command(gallery_path: Path, sources: tuple[Path, ...], csv_path: Path | None, as_json: bool) -> None:
    """Say which enrolled people are in photos and clips, and count the visitors.

    \b
    Example:
      eigenfaces attendance club.gallery monday.jpg door.mp4 --csv monday.csv
    """
    from eigenfaces.gallery import Gallery
    from eigenfaces.library.attendance import attendance
    from eigenfaces.outputs import check_output, write_output

    if csv_path:
        check_output(csv_path)
    with Gallery(gallery_path, create=False) as gallery, progress_bar() as progress:
        result = attendance(gallery, sources, progress=progress)
    for failure in result.failures:
        note(failure.message)
    if csv_path:
        write_output(csv_path, result.to_csv_bytes())
    statuses = Counter(row.status for row in result.rows)
    summary = ", ".join(f"{statuses[status]:,} {status}" for status in ("present", "unsure", "absent"))
    unclear = f"; {counted(result.unclear, 'face')} too poor to judge" if result.unclear else ""
    if as_json:
        for row in result.rows:
            print_json(row._asdict() | {"visitors": result.visitors})
    else:
        print_table(("Name", "Status", "Score", "File", "Time"), result.rows)
    (note if as_json else say)(f"{summary}; {counted(result.visitors, 'visitor')}{unclear}.")
    if result.failures:
        sys.exit(1)
