"""`eigenfaces find`."""

import sys
from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import box_text, note, print_json, print_table
from eigenfaces.cli.progress import progress_bar
from eigenfaces.wording import counted


@click.command("find")
@options.gallery
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@options.as_json
@click.option("--copy", type=options.PATH, metavar="DIR", help="Copy the whole photos here.")
@click.option("--link", type=options.PATH, metavar="DIR", help="Make symbolic links to the photos here.")
def command(
    gallery_path: Path, names: tuple[str, ...], as_json: bool, copy: Path | None, link: Path | None
) -> None:
    """List the scanned photos of a person, or of several people together.

    \b
    Example:
      eigenfaces find family.gallery Ada
      eigenfaces find family.gallery Ada Grace --copy both/
    """
    from eigenfaces.gallery import Gallery
    from eigenfaces.library.library import Library

    if copy and link:
        raise click.UsageError("choose --copy or --link, not both")
    with Gallery(gallery_path, create=False) as gallery, progress_bar() as progress:
        faces = Library(gallery).find(*names, progress=progress)
    if not faces:
        note(f"No scanned photo shows {' with '.join(names)}.")
    elif as_json:
        for face in faces:
            print_json(face.to_json())
    else:
        rows = [(face.file, box_text(face.box), face.name, face.score, face.id) for face in faces]
        print_table(("File", "Box", "Name", "Score", "Face"), rows)
    if faces and (folder := copy or link):
        from eigenfaces.library.copying import gather_photos

        with progress_bar() as progress:
            gathered = gather_photos(
                [face.file for face in faces], folder, link=bool(link), progress=progress
            )
        for failure in gathered.failures:
            note(failure.message)
        present = f"; it held {gathered.present:,} already" if gathered.present else ""
        note(
            f"{'Linked' if link else 'Copied'} {counted(len(gathered.added), 'photo')} to {folder}{present}."
        )
        if gathered.failures:
            sys.exit(1)
