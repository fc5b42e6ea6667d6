"""`eigenfaces explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, print_json, say
from eigenfaces.errors import InputError
from eigenfaces.wording import counted

if TYPE_CHECKING:
    from eigenfaces.recognition.explanation import Explanation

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
@click.option(
    "--json", "as_json", is_flag=True, help="Print each face's numbers as a JSON line. Draws only with -o."
)
def command(
    gallery_path: Path,
    image: Path,
    output: Path | None,
    name: str | None,
    face: int | None,
    as_json: bool,
    **decision: Any,
) -> None:
    """Draw why a picture gets its answer.

    \b
    Example:
      eigenfaces explain club.gallery party.jpg -o why.png
      eigenfaces explain club.gallery badge.jpg --name Ada --json
    """
    if output and output.suffix.lower() != ".png":
        raise click.UsageError("the output is a PNG picture, so its name must end in .png")
    from eigenfaces.gallery import Gallery

    with Gallery(gallery_path, create=False, **decision) as gallery:
        explanations = gallery.explain(image, name=name)
        found = sum(each.crop is not None for each in explanations)
        if face and face > found:
            raise InputError(f"{image}: has {counted(found, 'face')}, so there is no face {face}")
        chosen = {face: explanations[face - 1]} if face else dict(enumerate(explanations, 1))
        written = _draw(list(chosen.values()), image, output, name) if output or not as_json else None
    for number, each in chosen.items():
        if as_json:
            print_json(each.to_json())
        else:
            say(f"{f'Face {number}. ' * (found > 1)}{each.verdict}. {each.reason}")
    if not as_json and len(chosen) == 1 and each.score_meaning:
        say(each.score_meaning)
    if written:
        (note if as_json else say)(written)


def _draw(explanations: "list[Explanation]", image: Path, output: Path | None, name: str | None) -> str:
    """Write the picture, and return what to say of it."""
    from eigenfaces.outputs import write_output
    from eigenfaces.report import explanation_png
    from eigenfaces.report.files import is_ours

    if name:  # asked about one person in a crowd, the faces most like them are the ones to see
        explanations.sort(key=lambda each: -(each.match.score or 0))
    path = write_output(
        output or f"{image.stem}-explained.png",
        explanation_png(explanations[:_MOST_DRAWN]),
        lambda path: is_ours("explanation", path) and not path.samefile(image),
    )
    if len(explanations) <= _MOST_DRAWN:
        return f"Wrote {path}"
    return f"Wrote {path}, with {_MOST_DRAWN} of the {len(explanations)} faces; --face N draws any other."
