"""`eigenfaces identify`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import box_text, note, print_json, print_table
from eigenfaces.cli.progress import progress_bar

if TYPE_CHECKING:
    from eigenfaces.gallery import Match


@click.command("identify")
@options.gallery
@options.sources
@options.as_json
@click.option("--top", type=click.IntRange(1), metavar="N", help="Also list the N nearest people.")
@click.option(
    "--learn", is_flag=True, help="Add confident matches, and open new people for recurring strangers."
)
@click.option(
    "--annotate", type=options.PATH, metavar="DIR", help="Write the pictures with boxes and names here."
)
@options.false_accept_rate
@options.threshold
@options.cluster
def command(
    gallery_path: Path,
    sources: tuple[Path, ...],
    as_json: bool,
    top: int | None,
    learn: bool,
    annotate: Path | None,
    cluster: str | None,
    **decision: Any,
) -> None:
    """Say who is in pictures: known, unknown or not a face.

    \b
    Example:
      eigenfaces identify club.gallery party.jpg
      eigenfaces identify club.gallery holiday/ --json --annotate named/
    """
    from eigenfaces.gallery import Gallery

    with Gallery(gallery_path, create=False, **decision) as gallery, progress_bar() as progress:
        if not gallery.snapshot().names:
            note(f"{gallery_path}: holds nobody yet, so every face is unknown")
        matches: Iterable[Match] = gallery.identify_all(
            sources, top=top or 0, cluster=cluster, progress=progress
        )
        if learn:
            matches = gallery.learn(matches)
        if annotate:
            from eigenfaces.gallery.annotation import annotated

            matches = annotated(matches, annotate)
        rows, failed = [], False
        for match in matches:
            if match.outcome == "error":
                failed = True
                note(match.message)
            if as_json:
                print_json(match.to_json())
            else:
                rows.append(table_row(match, top=bool(top), learn=learn))
    if rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    if failed:
        sys.exit(1)


def table_row(match: "Match", *, top: bool = False, learn: bool = False) -> dict[str, object]:
    row: dict[str, object] = {
        "File": match.file,
        "Box": box_text(match.box),
        "Outcome": match.outcome.replace("_", " "),
        "Name": match.name,
        "Nearest": match.nearest,
        "Score": match.score,
        "Threshold": match.threshold,
    }
    if top:
        row["Candidates"] = ", ".join(f"{name} {score:.4g}" for name, score in match.candidates)
    if learn:
        row["Learned as"] = match.learned
    row["Reason"] = match.reason
    return row
