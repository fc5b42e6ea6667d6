"""`eigenfaces import`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from eigenfaces.cli import options
from eigenfaces.cli.enroll import print_enrolment
from eigenfaces.cli.output import note
from eigenfaces.cli.progress import progress_bar

if TYPE_CHECKING:
    from eigenfaces.gallery.transfer import Transfer


@click.command("import")
@options.gallery
@click.argument("source", type=options.PATH)
@click.option(
    "--size",
    type=options.parse_size,
    metavar="WxH",
    help="The size of an OpenCV model's images, such as 92x112.",
)
@options.as_json
def command(gallery_path: Path, source: Path, size: tuple[int, int] | None, as_json: bool) -> None:
    """Make a gallery from an OpenCV model or an exported folder.

    SOURCE is a file of OpenCV's Eigen or Fisher recogniser, or a folder that `export` wrote. OpenCV does not
    store the size of its images, so it is asked for. A gallery that exists gains the people.

    \b
    Example:
      eigenfaces import club.gallery model.yml --size 92x112
      eigenfaces import copy.gallery exported/
    """
    from eigenfaces.exchange.folder_import import read_folder
    from eigenfaces.gallery import Gallery

    if source.is_dir() and size:
        raise click.UsageError("--size is for an OpenCV model; an exported folder has its own")
    transfer = None if source.is_dir() else _from_opencv(source, size)
    with progress_bar() as progress:
        transfer = transfer or read_folder(source, progress)
        with Gallery(gallery_path) as gallery:
            report = gallery.unpack(transfer, progress=progress)
    if transfer.settings.stand_ins:
        caution = "names people at a fixed threshold, with no promised rate"
        note(
            "The model was too reduced to keep its pictures, so the gallery holds rough likenesses and"
            f" {caution if transfer.settings.threshold else 'gives the nearest person but no name'}."
            " Enrol the original pictures in a new gallery if you have them."
        )
    elif report.added and not source.is_dir():
        note("The pictures were recovered whole. `eigenfaces refit --method local` recognises them better.")
    print_enrolment(report, as_json)


def _from_opencv(source: Path, size: tuple[int, int] | None) -> "Transfer":
    from eigenfaces.opencv.reading import read_model_file
    from eigenfaces.opencv.to_gallery import as_transfer, likeliest_size

    file = read_model_file(source)
    likely = likeliest_size(file.model)
    if size is None and len(file.model.shape) != 2:
        guess = f"{likely[0]}x{likely[1]}"
        if not sys.stdin.isatty():
            raise click.UsageError(f"OpenCV stores no image size, so give it; it looks like --size {guess}")
        size = click.prompt("The images' width and height", guess, value_proc=_typed_size, err=True)
    return as_transfer(file, size or likely, str(source))


def _typed_size(text: str) -> tuple[int, int]:
    try:
        return options.parse_size(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error  # the prompt then asks again
