"""The faces of a video's frames, each with its track."""

from collections.abc import Iterable, Iterator

from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import load_frame
from eigenfaces.imaging.framing import Face, Framing
from eigenfaces.imaging.tracking import Moment, follow
from eigenfaces.imaging.video import Frame
from eigenfaces.sources.parallel import ordered_map


def moments(frames: Iterable[Frame], name: str, framing: Framing, *, live: bool = False) -> Iterator[Moment]:
    """Find and follow the faces. A source that fails midway raises after the frames that it gave."""
    failures = []

    def readable() -> Iterator[Frame]:
        try:
            yield from frames
        except InputError as error:
            failures.append(error)

    def find(frame: Frame) -> tuple[float, list[Face]]:
        return frame.seconds, framing.faces(load_frame(frame.pixels, name))

    # Reading ahead would make a camera's answers late.
    yield from follow(map(find, readable()) if live else ordered_map(find, readable()))
    if failures:
        raise failures[0]
