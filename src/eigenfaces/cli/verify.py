"""`eigenfaces verify`."""

import sys
from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import print_json, say


@click.command("verify")
@options.gallery
@click.argument("name")
@click.argument("image", type=options.PATH)
@options.as_json
@options.false_accept_rate
@options.threshold
def command(gallery_path: Path, name: str, image: Path, as_json: bool, **decision: Any) -> None:
    """Check that a picture shows one person. Exits with 0 only for a match.

    A printed photo passes as well as a live face, so this must not guard a door.

    \b
    Example:
      eigenfaces verify club.gallery Ada badge.jpg
    """
    from eigenfaces.gallery import Gallery

    with Gallery(gallery_path, create=False, **decision) as gallery:
        match = gallery.verify(name, image)
        claimed = gallery.snapshot().names[gallery.snapshot().index(name)]
    if as_json:
        print_json(match.to_json())
    elif match.outcome == "not_a_face":
        say(f"No match: {image} shows no face.")
    else:
        verdict = f"Match: {image} shows" if match.name else f"No match: {image} does not show"
        needed = "" if match.threshold is None else f", threshold {match.threshold:.4g}"
        reason = f": {match.reason}" if match.reason else ""
        say(f"{verdict} {claimed} (score {match.score:.4g}{needed}){reason}.")
    if match.outcome != "known":
        sys.exit(1)
