"""Who appears in a video: one decision for each track, from all its frames."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.imaging.video import Frame
from eigenfaces.recognition.snapshot import Snapshot, until_current
from eigenfaces.video.footage import moments
from eigenfaces.video.tracking import Moment

# A shorter track is a flicker of the detector, or too brief to judge.
_LEAST_FRAMES = 3
# A long track is judged on an even sample of between this many frames and twice as many.
_JUDGED_FRAMES = 32


@dataclass(frozen=True)
class Track:
    """One face, from `start` to `end` in seconds. `score` is its mean over the judged frames."""

    name: str | None
    outcome: str
    start: float
    end: float
    nearest: str
    score: float
    threshold: float
    boxes: list[tuple[float, list[int]]] = field(repr=False)  # (seconds, box)

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "boxes"}


@dataclass
class _Sightings:
    boxes: list[tuple[float, list[int]]] = field(default_factory=list)
    crops: list[np.ndarray] = field(default_factory=list)
    stride: int = 1

    def add(self, seconds: float, box: list[int], crop: np.ndarray) -> None:
        if len(self.boxes) % self.stride == 0:
            self.crops.append(crop)
        if len(self.crops) > 2 * _JUDGED_FRAMES:
            self.crops, self.stride = self.crops[::2], 2 * self.stride
        self.boxes.append((seconds, box))


def tracks(
    current: Callable[[], Snapshot], frames: Iterable[Frame], name: str, live: bool
) -> Iterator[Track]:
    """Each track as it ends."""
    snapshot = current()
    if not (snapshot.names and snapshot.framing):
        raise NotFoundError("the gallery holds nobody yet; enrol someone first")
    for sightings in _finished(moments(frames, name, snapshot.framing, live=live)):
        if len(sightings.boxes) >= _LEAST_FRAMES and (track := _decide_now(current, sightings)):
            yield track


def _finished(footage: Iterable[Moment]) -> Iterator[_Sightings]:
    going: dict[int, _Sightings] = {}
    try:
        for seconds, faces, ended in footage:
            yield from (going.pop(number) for number in ended)
            for number, face in faces.items():
                going.setdefault(number, _Sightings()).add(seconds, face.box, face.crop)
    except (InputError, KeyboardInterrupt):
        yield from going.values()
        raise
    yield from going.values()


def _decide_now(current: Callable[[], Snapshot], sightings: _Sightings) -> Track | None:
    return until_current(lambda: _decide(current(), sightings))


def _decide(snapshot: Snapshot, sightings: _Sightings) -> Track | None:
    """None for a track of something that is not a face.

    The mean score is tested once. A mean varies no more than one frame does, so the false-accept rate holds
    for the whole track, whereas testing each frame would give a stranger a new chance in every one.
    """
    judgement = snapshot.judge(np.array(sightings.crops))
    if 4 * judgement.is_face.sum() < len(sightings.crops):
        return None
    scores = judgement.scores[judgement.is_face].mean(axis=0)
    person = int(scores.argmax())
    nearest, score, threshold = (
        snapshot.names[person],
        float(scores[person]),
        float(judgement.thresholds[person]),
    )
    known = score >= threshold
    start, end = sightings.boxes[0][0], sightings.boxes[-1][0]
    return Track(
        nearest if known else None,
        "known" if known else "unknown",
        round(start, 2),
        round(end, 2),
        nearest,
        score,
        threshold,
        sightings.boxes,
    )
