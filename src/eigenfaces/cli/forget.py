"""`eigenfaces forget`."""

from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, printable, say
from eigenfaces.cli.progress import progress_bar
from eigenfaces.wording import counted


@click.command("forget")
@options.gallery
@click.argument("name", required=False)
@click.option(
    "--picture",
    "pictures",
    type=int,
    multiple=True,
    metavar="ID",
    help="Only this picture (repeatable); `people --name` lists the ids.",
)
@click.option(
    "--learned", is_flag=True, help="Only what `identify --learn` added, for NAME or for everybody."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def command(
    gallery_path: Path, name: str | None, pictures: tuple[int, ...], learned: bool, yes: bool
) -> None:
    """Erase a person: their name, their pictures and their part in the model.

    \b
    Example:
      eigenfaces forget club.gallery Ada
      eigenfaces forget club.gallery --learned --yes
    """
    from eigenfaces.gallery import Gallery

    if (name is None and not pictures and not learned) or (learned and pictures):
        raise click.UsageError("give NAME, --picture, or --learned")
    ids = " and ".join(f"picture {picture}" for picture in pictures)
    part = "the learned pictures of " if learned else f"{ids} of " if pictures else ""
    with Gallery(gallery_path, create=False) as gallery, progress_bar() as progress:
        if not yes:
            if name is not None:
                gallery.pictures(name)  # a mistyped name fails before the question
            click.confirm(
                printable(f"Erase {part}{name or ('everybody' if learned else 'the gallery')} for good?"),
                abort=True,
                err=True,
            )
        with gallery.writer.database.read() as records:
            has_scans = not records.collection.is_empty()
        if learned:
            erased = gallery.unlearn(name, progress=progress)
        else:
            erased = gallery.forget(name, picture=pictures or None, progress=progress)
    say(f"Erased {counted(erased, 'picture')}{f' of {name}' if name else ''}.")
    if has_scans and not learned and not pictures:
        note(
            "Their scanned faces are erased too. Sidecars that are already written are beyond this command's"
            " reach: `eigenfaces tag` takes out the names that it wrote, but not another program's."
        )
