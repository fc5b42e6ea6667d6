"""`eigenfaces export`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, say
from eigenfaces.cli.progress import progress_bar
from eigenfaces.wording import counted

if TYPE_CHECKING:
    from eigenfaces.gallery import Gallery


@click.command("export")
@options.gallery
@click.argument("destination", type=options.PATH)
def command(gallery_path: Path, destination: Path) -> None:
    """Write a gallery as a folder of crops and names, or as a model for OpenCV.

    A DESTINATION that ends in .yml, .yaml, .xml or .json, with or without .gz, gets the model. Any other
    becomes a folder, from which `import` makes the gallery again. Both hold people's faces.

    \b
    Example:
      eigenfaces export club.gallery exported/
      eigenfaces export club.gallery model.yml
    """
    from eigenfaces.gallery import Gallery

    is_model = re.search(r"\.(ya?ml|xml|json)(\.gz)?$", destination.name.lower())
    with Gallery(gallery_path, create=False) as gallery:
        pictures, people = (_write_model if is_model else _write_folder)(gallery, destination)
    say(f"Exported {counted(pictures, 'picture')} of {counted(people, 'person', 'people')} to {destination}.")


def _write_folder(gallery: "Gallery", destination: Path) -> tuple[int, int]:
    from eigenfaces.exchange.folder_export import write_folder

    transfer = gallery.pack()
    with progress_bar() as progress:
        write_folder(transfer, destination, progress)
    names = [crop.name for crop in transfer.crops if crop.name]
    return len(names), len(set(names))


def _write_model(gallery: "Gallery", destination: Path) -> tuple[int, int]:
    from eigenfaces.opencv.from_gallery import as_model_file, own_model
    from eigenfaces.opencv.model import FISHER
    from eigenfaces.opencv.writing import write_model_file
    from eigenfaces.recognition.snapshot import until_current

    snapshot, file = until_current(lambda: (state := gallery.snapshot(), as_model_file(state)))
    write_model_file(destination, file)
    height, width = file.model.shape
    aligned = (
        " aligned as the gallery's are" if snapshot.framing and snapshot.framing.mode == "photos" else ""
    )
    kind = "Fisher" if file.model.kind == FISHER else "Eigen"
    note(f"Read it with {kind}FaceRecognizer, and give that grey {width}x{height} crops{aligned}.")
    if own_model(snapshot):
        note(f"OpenCV names everybody unless you call setThreshold({-snapshot.thresholds().max():.6g}).")
    else:
        method = snapshot.settings.title
        note(f"OpenCV has no {method} method, so these are eigenfaces of the same crops, with no threshold.")
    return len(file.model.labels), len(file.names)
