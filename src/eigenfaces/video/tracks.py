"""Who appears in a video: one answer for each face, given when it leaves."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.video import Frame
from eigenfaces.recognition.reading import HOLDS_VECTORS
from eigenfaces.recognition.snapshot import NOBODY_YET, Snapshot, until_current
from eigenfaces.video.evidence import decide_together, weigh
from eigenfaces.video.footage import follow
from eigenfaces.video.tracking import LEAST_FRAMES, Tracker
from eigenfaces.video.tracklets import Tracklet


@dataclass(frozen=True)
class Track:
    """One face, from `start` to `end` in seconds. Scores and thresholds are means over its frames."""

    name: str | None
    outcome: str  # "known" or "unknown"
    start: float
    end: float
    nearest: str
    score: float
    threshold: float | None  # None where no score would have been enough
    boxes: list[tuple[float, list[int]]] = field(repr=False)  # (seconds, box)
    file: str | None  # or the camera; None for the caller's own frames
    reason: str | None  # why it got no name
    is_poor: bool  # no frame was good enough to judge
    face: Face = field(repr=False, compare=False)  # its most typical frame
    face_time: float = field(repr=False)
    scores: dict[str, float] = field(repr=False)  # by name, against everybody
    thresholds: dict[str, float] = field(repr=False)
    vector: np.ndarray = field(repr=False, compare=False)  # the mean of its frames' vectors, of unit length

    def to_json(self) -> dict[str, Any]:
        """The fields of a line of `watch --json`."""
        always = ("file", "name", "outcome", "start", "end", "nearest", "score", "threshold")
        return {key: getattr(self, key) for key in always} | ({"reason": self.reason} if self.reason else {})


def tracks(
    current: Callable[[], Snapshot], frames: Iterable[Frame], file: str | None, *, read_ahead: bool = True
) -> Iterator[Track]:
    """Each track as it ends."""
    snapshot = current()
    if not snapshot.names:
        raise NotFoundError(NOBODY_YET)
    if snapshot.framing is None:
        raise InputError(f"the gallery {HOLDS_VECTORS}")
    tracker = Tracker(snapshot.framing, snapshot.extractor)
    # For each tracklet, the names of the finished tracks that were in view with it.
    taken: WeakKeyDictionary[Tracklet, set[str]] = WeakKeyDictionary()

    def decided(ended: Tracklet, beside: Sequence[Tracklet]) -> Track | None:
        rivals = [other for other in beside if other.count >= LEAST_FRAMES]
        return _track(current(), [ended, *rivals], taken.get(ended, ()), tracker.extractor.identity, file)

    for tracklet in follow(tracker, frames, tracker.extractor.wants, read_ahead=read_ahead):
        beside = [other for other in tracker.tracklets if other.overlaps(tracklet)]
        if tracklet.count >= LEAST_FRAMES and (track := until_current(partial(decided, tracklet, beside))):
            for other in beside:
                taken.setdefault(other, set()).update([track.name] if track.name else [])
            yield track


def _track(
    snapshot: Snapshot, in_view: Sequence[Tracklet], taken: Collection[str], identity: str, file: str | None
) -> Track | None:
    """The track of the first tracklet in view, or None if it is not a face."""
    tracklet, evidence = in_view[0], weigh(snapshot, in_view[0], identity)
    match = decide_together(snapshot, [evidence])[0]
    # The others can only take a name away, so they are not weighed for a stranger.
    if match.name and (in_view[1:] or taken):
        rivals = [weigh(snapshot, other, identity) for other in in_view[1:]]
        match = decide_together(snapshot, [evidence, *rivals], taken)[0]
    if match.outcome == "not_a_face" or match.nearest is None or match.score is None:
        return None
    return Track(
        name=match.name,
        outcome=match.outcome,
        start=round(tracklet.start, 2),
        end=round(tracklet.end, 2),
        nearest=match.nearest,
        score=match.score,
        threshold=match.threshold,
        boxes=list(tracklet.boxes),
        file=file,
        reason=match.reason,
        is_poor=bool(evidence.flaw or not evidence.is_face),
        face=evidence.typical.face,
        face_time=round(evidence.typical.seconds, 2),
        scores=dict(zip(snapshot.names, evidence.scores.tolist(), strict=True)),
        thresholds=dict(zip(snapshot.names, evidence.thresholds.tolist(), strict=True)),
        vector=evidence.vector,
    )
