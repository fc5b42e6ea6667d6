"""`eigenfaces watch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import note, print_json, say
from eigenfaces.cli.progress import progress_bar

if TYPE_CHECKING:
    from eigenfaces.video.tracks import Track


@click.command("watch")
@options.gallery
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@options.as_json
@click.option(
    "--annotate",
    type=options.PATH,
    metavar="FILE",
    help="Write a copy with boxes and names, such as named.mp4.",
)
@options.false_accept_rate
@options.threshold
def command(
    gallery_path: Path, sources: tuple[str, ...], as_json: bool, annotate: Path | None, **decision: Any
) -> None:
    """Say who appears in a video, from when to when.

    A SOURCE is a video file, a camera's number, or a network camera's rtsp:// or http:// address. Ctrl-C
    stops a camera. Each face is followed across frames, and reported when it leaves.

    \b
    Example:
      eigenfaces watch club.gallery meeting.mp4 --annotate named.mp4
      eigenfaces watch club.gallery monday.mp4 tuesday.mp4
      eigenfaces watch club.gallery 0 --json
    """
    from eigenfaces.gallery import Gallery
    from eigenfaces.imaging.video_cameras import Address, is_address

    videos = [Address(source) if is_address(source) else source for source in sources]
    seen = False
    with Gallery(gallery_path, create=False, **decision) as gallery, progress_bar() as progress:
        for track in gallery.watch(videos, annotate=annotate, progress=progress):
            seen = True
            if as_json:
                print_json(track.to_json())
            else:
                say(f"{track.file}  {_line(track)}" if len(videos) > 1 else _line(track))
    if not seen:
        note("No face appeared.")


def _line(track: "Track") -> str:
    who = track.name or f"unknown, nearest {track.nearest}"
    threshold = "" if track.threshold is None else f", threshold {track.threshold:.4g}"
    reason = f": {track.reason}" if track.reason else ""
    return f"{_clock(track.start)} to {_clock(track.end)}  {who} (score {track.score:.4g}{threshold}){reason}"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
