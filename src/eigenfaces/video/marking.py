"""A copy of a video with each track's box and name drawn in."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from eigenfaces.imaging.annotate import Mark, annotate_frame
from eigenfaces.imaging.video import Frame
from eigenfaces.video.tracking import FRAMES_PER_SECOND
from eigenfaces.video.tracks import Track

# Times may be rounded by this much when frames are recorded.
_ROUNDING = 0.02
# No box is drawn further than this from a sighting, since somebody else may be in a hidden face's place.
_NEAR = 1 / FRAMES_PER_SECOND


def marked(frames: Iterable[Frame], tracks: Sequence[Track]) -> Iterator[Frame]:
    """Between two searched frames, a box moves in a straight line."""
    waiting = sorted(tracks, key=lambda track: track.start, reverse=True)
    shown: list[tuple[Track, np.ndarray, np.ndarray]] = []  # with its times (n,) and box sides (4, n)
    for seconds, pixels in frames:
        while waiting and waiting[-1].start <= seconds + _ROUNDING:
            times, boxes = zip(*waiting[-1].boxes, strict=True)
            shown.append((waiting.pop(), np.array(times), np.array(boxes).T))
        shown = [(track, times, sides) for track, times, sides in shown if seconds < times[-1] + 0.9 * _NEAR]
        marks = [
            Mark(
                [round(np.interp(seconds, times, side)) for side in sides],
                track.name or "unknown",
                track.outcome,
            )
            for track, times, sides in shown
            if np.abs(times - seconds).min() < _NEAR
        ]
        yield Frame(seconds, annotate_frame(pixels, marks) if marks else pixels)
