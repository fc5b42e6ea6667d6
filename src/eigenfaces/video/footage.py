"""Running a tracker over a video's frames."""

from collections.abc import Iterable, Iterator

from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import load_frame
from eigenfaces.imaging.face import Face, Wants
from eigenfaces.imaging.video import Frame
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.video.tracking import Tracker
from eigenfaces.video.tracklets import Tracklet


def follow(
    tracker: Tracker, frames: Iterable[Frame], wants: Wants, *, read_ahead: bool = True
) -> Iterator[Tracklet]:
    """Each tracklet as it ends. A failing source or Ctrl-C raises only after the tracklets seen so far."""
    stops: list[BaseException] = []

    def until_stopped() -> Iterator[Frame]:
        try:
            yield from frames
        except (InputError, KeyboardInterrupt) as stop:
            stops.append(stop)

    def find(frame: Frame) -> tuple[float, list[Face]]:
        return frame.seconds, tracker.framing.faces(load_frame(frame.pixels, "<frame>"), wants)

    try:
        for seconds, faces in ordered_map(find, until_stopped(), threads=None if read_ahead else 1):
            tracker.push(seconds, faces)
            while tracklet := tracker.pop_ended(seconds):
                yield tracklet
    except KeyboardInterrupt as stop:
        stops.append(stop)
    while tracklet := tracker.pop_ended():
        yield tracklet
    if stops:
        raise stops[0]
