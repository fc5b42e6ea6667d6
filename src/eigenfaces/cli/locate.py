"""`eigenfaces locate`."""

import sys
from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import box_text, note, print_json, print_table


@click.command("locate")
@options.gallery
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=options.PATH)
@options.as_json
@click.option("--top", type=click.IntRange(1), metavar="N", help="List the N best places, however poor.")
@click.option("--map", "map_path", type=options.PATH, metavar="FILE", help="Write the map as a PNG or JPEG.")
def command(
    gallery_path: Path, images: tuple[Path, ...], as_json: bool, top: int | None, map_path: Path | None
) -> None:
    """Find faces, or whatever the gallery holds, with no detector.

    Measures the distance from face space at every position and size: Turk and Pentland's face map.

    \b
    Example:
      eigenfaces locate twos.gallery page.png --map map.png
    """
    from eigenfaces.gallery import Gallery
    from eigenfaces.gallery.locate import locate
    from eigenfaces.imaging.annotate import is_annotated
    from eigenfaces.outputs import write_output

    if map_path:
        _check_map(map_path, images)
    rows, failed = [], False
    with Gallery(gallery_path, create=False) as gallery:
        for located in locate(gallery, images, top):
            if message := located.finds[0].match.message:
                failed = True
                note(message)
            elif map_path:
                write_output(map_path, located.picture(map_path.suffix), is_annotated)
            for line in located.to_json():
                if as_json:
                    print_json(line)
                else:
                    box, outcome = box_text(line["box"]), line["outcome"].replace("_", " ")
                    rows.append((line["file"], box, line["distance"], line["limit"], outcome, line["name"]))
    if rows:
        print_table(("File", "Box", "Distance", "Limit", "Outcome", "Name"), rows)
    if failed:
        sys.exit(1)


def _check_map(path: Path, images: tuple[Path, ...]) -> None:
    from eigenfaces.imaging.annotate import is_annotated
    from eigenfaces.outputs import check_output
    from eigenfaces.sources.inputs import in_order

    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise click.UsageError("the name given to --map must end in .png or .jpg")
    files = [Path(item.file) for item in in_order(images)]
    if len(files) != 1:
        raise click.UsageError(f"--map draws one picture's map, but {len(files)} pictures were given")
    if path.exists() and files[0].exists() and path.samefile(files[0]):
        raise click.UsageError("--map names the picture that is searched; choose another name")
    check_output(path, is_annotated)
