"""`eigenfaces rename`."""

from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say


@click.command("rename")
@options.gallery
@click.argument("name")
@click.argument("new_name")
@click.option(
    "--merge", is_flag=True, help="NEW_NAME may be enrolled already, and then gets NAME's pictures."
)
def command(gallery_path: Path, name: str, new_name: str, merge: bool) -> None:
    """Give a person another name.

    \b
    Example:
      eigenfaces rename club.gallery "Stranger 1" Ada
    """
    from eigenfaces.gallery import Gallery

    with Gallery(gallery_path, create=False) as gallery:
        gallery.rename(name, new_name, merge=merge)
    say(f"{name} is now {new_name}.")
