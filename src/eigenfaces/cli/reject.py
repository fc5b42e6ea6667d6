"""`eigenfaces reject`."""

from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, say
from eigenfaces.wording import counted


@click.command("reject")
@options.gallery
@click.argument("name")
@click.argument("faces", metavar="FACE...", nargs=-1, required=True)
def command(gallery_path: Path, name: str, faces: tuple[str, ...]) -> None:
    """Say that scanned faces are not NAME's, for good.

    A FACE is an id that `find` lists, or a photo in which NAME was found.

    \b
    Example:
      eigenfaces reject family.gallery Ada 97 party.jpg
    """
    from eigenfaces.gallery import Gallery
    from eigenfaces.library.choosing import chosen_faces
    from eigenfaces.library.library import Library

    with Gallery(gallery_path, create=False) as gallery:
        library = Library(gallery)
        edit = library.reject(chosen_faces(library, faces, name), name)
    say(f"Marked {counted(edit.faces, 'face')} as not {name}.")
    if edit.dropped:
        note(f"{name} had no other pictures, and is no longer enrolled.")
