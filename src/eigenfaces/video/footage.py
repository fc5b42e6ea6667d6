"""The faces of a video's frames, each with its track."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import load_frame
from eigenfaces.imaging.framing import Face, Framing
from eigenfaces.imaging.video import Frame
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.video.tracking import Moment, follow

Item = TypeVar("Item")


def moments(frames: Iterable[Frame], name: str, framing: Framing, *, live: bool = False) -> Iterator[Moment]:
    """Find and follow the faces. A failing source or Ctrl-C raises only after the frames read so far."""
    stops: list[BaseException] = []

    def until_stopped(items: Iterable[Item]) -> Iterator[Item]:
        try:
            yield from items
        except (InputError, KeyboardInterrupt) as stop:
            stops.append(stop)

    def find(frame: Frame) -> tuple[float, list[Face]]:
        return frame.seconds, framing.faces(load_frame(frame.pixels, name))

    # Reading ahead would make a camera's answers late.
    found = map(find, frames) if live else ordered_map(find, until_stopped(frames))
    yield from follow(until_stopped(found))
    if stops:
        raise stops[0]
