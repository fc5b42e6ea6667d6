"""`eigenfaces group`."""

import sys
from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import box_text, note, print_json, print_table
from eigenfaces.cli.progress import progress_bar
from eigenfaces.wording import counted


@click.command("group")
@options.sources
@click.option(
    "--output",
    "-o",
    type=options.PATH,
    metavar="DIR",
    help="Copy the pictures into a folder for each person.",
)
@options.crops
@options.photos
@options.as_json
def command(sources: tuple[Path, ...], output: Path | None, crops: bool, photos: bool, as_json: bool) -> None:
    """Sort unlabelled pictures into people, for you to name.

    The originals stay where they are. Check the new folders, give them names, and enrol them.

    \b
    Example:
      eigenfaces group camera-roll/ --output sorted/
    """
    from eigenfaces.library.grouping import check_folder, group, write_groups

    options.check_mode(crops, photos)
    if output:
        check_folder(output)
    with progress_bar() as progress:
        grouping = group(sources, crops=crops, photos=photos, progress=progress)
    for failure in grouping.failures:
        note(failure.message)
    if as_json:
        for face in grouping.faces:
            print_json(face.to_json())
    elif grouping.faces:
        by_group = sorted(grouping.faces, key=lambda face: face.group)
        print_table(
            ("Group", "File", "Box"), [(face.group, face.file, box_text(face.box)) for face in by_group]
        )
    people = counted(len({face.group for face in grouping.faces}), "person", "people")
    faceless = f"; {counted(len(grouping.no_face), 'picture')} held no face" if grouping.no_face else ""
    note(f"Sorted {counted(len(grouping.faces), 'face')} into {people}{faceless}.")
    if output and grouping.faces:
        write_groups(grouping.faces, output)
        note(f"Check and name the folders in {output}, then run: eigenfaces enroll GALLERY {output}")
    if grouping.failures:
        sys.exit(1)
