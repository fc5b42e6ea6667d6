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
    from eigenfaces.library.grouping import group
    from eigenfaces.outputs import check_output_folder

    options.check_mode(crops, photos)
    if output:
        check_output_folder(output)
    with progress_bar() as progress:
        grouping = group(sources, crops=crops, photos=photos, progress=progress)
    for message in [*(failure.message for failure in grouping.failures), *filter(None, [grouping.notice])]:
        note(message)
    if as_json:
        for line in grouping.json_lines():
            print_json(line)
    elif grouping.faces:
        by_group = sorted(grouping.faces, key=lambda face: face.group)
        rows = [
            (face.group if grouping.is_sorted(face) else None, face.file, box_text(face.box))
            for face in by_group
        ]
        print_table(("Group", "File", "Box"), rows)
    done = sum(map(grouping.is_sorted, grouping.faces))
    left = f", and left {len(grouping.faces) - done:,} unsorted" if done < len(grouping.faces) else ""
    faceless = f"; {counted(len(grouping.no_face), 'picture')} held no face" if grouping.no_face else ""
    note(
        f"Sorted {counted(done, 'face')} into {counted(grouping.people, 'person', 'people')}{left}{faceless}."
    )
    if output and grouping.faces:
        grouping.write(output)
        note(f"Check and name the folders in {output}, then run: eigenfaces enroll GALLERY {output}")
    if grouping.failures:
        sys.exit(1)
