"""`eigenfaces explain`."""

from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say
from eigenfaces.errors import InputError
from eigenfaces.wording import counted

_MOST_DRAWN = 6


@click.command("explain")
@options.gallery
@click.argument("image", type=options.PATH)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FILE",
    help="The PNG to write. Default: IMAGE-explained.png.",
)
@click.option("--name", help="Explain whether it is this person, as `verify` asks.")
@click.option("--face", type=click.IntRange(min=1), metavar="N", help="Only the Nth face, from the largest.")
@options.false_accept_rate
@options.threshold
def command(
    gallery_path: Path, image: Path, output: Path | None, name: str | None, face: int | None, **decision: Any
) -> None:
    """Draw why a picture gets its answer.

    \b
    Example:
      eigenfaces explain club.gallery party.jpg -o why.png
    """
    if output and output.suffix.lower() != ".png":
        raise click.UsageError("the output is a PNG picture, so its name must end in .png")
    from eigenfaces.gallery import Gallery
    from eigenfaces.outputs import write_output
    from eigenfaces.report import explanation_png
    from eigenfaces.report.explanation_figure import verdict
    from eigenfaces.report.files import is_ours

    with Gallery(gallery_path, create=False, **decision) as gallery:
        explanations = gallery.explain(image, name=name)
    found = sum(each.crop is not None for each in explanations)
    if face and face > found:
        raise InputError(f"{image}: has {counted(found, 'face')}, so there is no face {face}")
    numbers = [face - 1] if face else range(len(explanations))
    # Asked about one person in a crowd, the faces most like them are the ones to see.
    drawn = sorted(numbers, key=lambda at: -(explanations[at].match.score or 0)) if name else numbers
    path = write_output(
        output or f"{image.stem}-explained.png",
        explanation_png([explanations[at] for at in drawn[:_MOST_DRAWN]]),
        lambda path: is_ours("explanation", path) and not path.samefile(image),
    )
    for at in numbers:
        say(f"{f'Face {at + 1}. ' * (found > 1)}{verdict(explanations[at])}. {explanations[at].reason}")
    if len(drawn) > _MOST_DRAWN:
        say(f"Wrote {path}, with {_MOST_DRAWN} of the {found} faces; --face N draws any other.")
    else:
        say(f"Wrote {path}")
