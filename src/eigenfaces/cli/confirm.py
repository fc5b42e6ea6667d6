"""`eigenfaces confirm`."""

from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say
from eigenfaces.wording import counted


@click.command("confirm")
@options.gallery
@click.argument("name")
@click.argument("faces", metavar="FACE...", nargs=-1, required=True)
def command(gallery_path: Path, name: str, faces: tuple[str, ...]) -> None:
    """Say that scanned faces are NAME's, for good.

    A FACE is an id that `find` or `unnamed --group` lists, or a photo of one face.

    \b
    Example:
      eigenfaces confirm family.gallery Ada 412 beach.jpg
    """
    from eigenfaces.gallery import Gallery
    from eigenfaces.library.choosing import chosen_faces
    from eigenfaces.library.library import Library

    with Gallery(gallery_path, create=False) as gallery:
        library = Library(gallery)
        edit = library.confirm(chosen_faces(library, faces), name)
    say(f"Confirmed {counted(edit.faces, 'face')} as {name}, and enrolled {edit.enrolled}.")
