"""`eigenfaces people`."""

from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import print_json, print_table


@click.command("people")
@options.gallery
@click.option("--name", help="List this person's pictures instead.")
@options.as_json
def command(gallery_path: Path, name: str | None, as_json: bool) -> None:
    """List who is enrolled, or one person's pictures.

    \b
    Example:
      eigenfaces people club.gallery
      eigenfaces people club.gallery --name Ada
    """
    from eigenfaces.gallery import Gallery

    with Gallery(gallery_path, create=False) as gallery:
        listed = gallery.people() if name is None else gallery.pictures(name)
    if as_json:
        for item in listed:
            print_json(item.to_json())
    elif name is None:
        print_table(("Name", "Images", "Learned"), listed)
    else:
        print_table(
            ("Picture", "Source", "Learned"), [(*row[:2], "yes" if row[2] else "no") for row in listed]
        )
