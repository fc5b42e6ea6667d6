"""`eigenfaces unnamed`."""

from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import box_text, note, print_json, print_table
from eigenfaces.cli.progress import progress_bar


@click.command("unnamed")
@options.gallery
@click.option(
    "--group", type=click.IntRange(1), metavar="GROUP", help="List this group's faces, with their ids."
)
@options.as_json
def command(gallery_path: Path, group: int | None, as_json: bool) -> None:
    """List the groups of scanned faces that have no name, the largest first.

    \b
    Example:
      eigenfaces unnamed family.gallery
      eigenfaces unnamed family.gallery --group 1
    """
    from eigenfaces.errors import NotFoundError
    from eigenfaces.gallery import Gallery
    from eigenfaces.library.library import Library

    with Gallery(gallery_path, create=False) as gallery, progress_bar() as progress:
        groups = [each for each in Library(gallery).unnamed(progress=progress) if group in (None, each.id)]
    if group and not groups:
        raise NotFoundError(f"there is no unnamed group {group}")
    if not groups:
        note("No group is waiting for a name; `eigenfaces scan` adds photos.")
    elif as_json:
        for each in groups:
            print_json(each.to_json())
    elif group:
        print_table(
            ("Face", "Box", "File"), [(face.id, box_text(face.box), face.file) for face in groups[0].faces]
        )
    else:
        rows = [(each.id, len(each.faces), each.cover.file, box_text(each.cover.box)) for each in groups]
        print_table(("Group", "Faces", "Example", "Box"), rows)
        note(f"To name one, run: eigenfaces name {gallery_path} GROUP NAME")
