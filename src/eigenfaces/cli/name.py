"""`eigenfaces name`."""

from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, say
from eigenfaces.cli.progress import progress_bar
from eigenfaces.wording import counted


@click.command("name")
@options.gallery
@click.argument("group", type=int)
@click.argument("name")
def command(gallery_path: Path, group: int, name: str) -> None:
    """Give a group that `unnamed` lists to a new or enrolled person.

    \b
    Example:
      eigenfaces name family.gallery 1 Ada
    """
    from eigenfaces.gallery import Gallery
    from eigenfaces.library.library import Library
    from eigenfaces.sources.names import clean_name

    name = clean_name(name)
    with Gallery(gallery_path, create=False) as gallery, progress_bar() as progress:
        library = Library(gallery)
        edit = library.name(group, name, progress=progress)
        photos = counted(len({face.file for face in library.find(name)}), "photo")
        look_alikes = gallery.snapshot().look_alikes([name])
    say(f"Named {counted(edit.faces, 'face')}, enrolled {edit.enrolled}; {name} is in {photos}.")
    for first, second in look_alikes:
        note(f"{first} and {second} look like one person; `eigenfaces rename --merge` joins them.")
