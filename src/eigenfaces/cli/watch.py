"""`eigenfaces watch`."""

from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, print_json, say
from eigenfaces.cli.progress import progress_bar


@click.command("watch")
@options.gallery
@click.argument("source")
@options.as_json
@click.option(
    "--annotate",
    type=options.PATH,
    metavar="FILE",
    help="Write a copy with boxes and names, such as named.mp4.",
)
@options.false_accept_rate
@options.threshold
def command(gallery_path: Path, source: str, as_json: bool, annotate: Path | None, **decision: Any) -> None:
    """Say who appears in a video, from when to when.

    SOURCE is a video file, or a camera's number; Ctrl-C stops a camera. Each face is followed across
    frames, and reported when it leaves.

    \b
    Example:
      eigenfaces watch club.gallery meeting.mp4 --annotate named.mp4
      eigenfaces watch club.gallery 0 --json
    """
    from eigenfaces.gallery import Gallery

    seen = False
    with Gallery(gallery_path, create=False, **decision) as gallery, progress_bar() as progress:
        for track in gallery.watch(source, annotate=annotate, progress=progress):
            seen = True
            if as_json:
                print_json(track.to_json())
            else:
                who = track.name or f"unknown, nearest {track.nearest}"
                scores = f"score {track.score:.4g}, threshold {track.threshold:.4g}"
                say(f"{_clock(track.start)} to {_clock(track.end)}  {who} ({scores})")
    if not seen:
        note("No face appeared.")


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
