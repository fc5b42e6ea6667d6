"""Who appears in a video: one answer for each face, given when it leaves."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.video import Frame
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.reading import HOLDS_VECTORS
from eigenfaces.recognition.snapshot import NOBODY_YET, Snapshot, until_current
from eigenfaces.video.evidence import Evidence, change_of_person, decide_together, weigh
from eigenfaces.video.footage import follow
from eigenfaces.video.tracking import LEAST_FRAMES, Tracker
from eigenfaces.video.tracklets import Tracklet


@dataclass(frozen=True)
class Track:
    """One face, from `start` to `end` in seconds. Its score and threshold are means over its frames."""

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

    def decided(ended: Tracklet) -> list[Track]:
        return _decided(current(), tracker, ended, taken.get(ended, ()), file)

    for tracklet in follow(tracker, frames, tracker.extractor.wants, read_ahead=read_ahead):
        for track in until_current(partial(decided, tracklet)):
            for other in tracklet.companions:
                taken.setdefault(other, set()).update([track.name] if track.name else [])
            yield track


def _decided(
    snapshot: Snapshot, tracker: Tracker, tracklet: Tracklet, taken: Collection[str], file: str | None
) -> list[Track]:
    """An ended tracklet's track: none if it is too brief or no face, and several if its person changed."""
    if tracklet.count < LEAST_FRAMES:
        return []
    identity = tracker.extractor.identity
    evidence = weigh(snapshot, tracklet, identity)
    match = decide_together(snapshot, [evidence])[0]
    # The further checks run only on a named track, so they give a stranger no second chance.
    if match.name:
        if tracker.extractor.same_track is None and (
            at := change_of_person(snapshot, tracklet, identity, match.name)
        ):
            parts = tracklet.split(at)
            return [track for part in parts for track in _decided(snapshot, tracker, part, taken, file)]
        beside = [other for other in tracker.tracklets if other in tracklet.companions]
        rivals = [weigh(snapshot, other, identity) for other in beside if other.count >= LEAST_FRAMES]
        match = decide_together(snapshot, [evidence, *rivals], taken)[0]
    return [] if match.outcome == "not_a_face" else [_track(snapshot, tracklet, evidence, match, file)]


def _track(
    snapshot: Snapshot, tracklet: Tracklet, evidence: Evidence, match: Match, file: str | None
) -> Track:
    nearest = int(evidence.scores.argmax())
    return Track(
        name=match.name,
        outcome=match.outcome,
        start=round(tracklet.start, 2),
        end=round(tracklet.end, 2),
        nearest=snapshot.names[nearest],
        score=float(evidence.scores[nearest]),
        threshold=match.threshold,
        boxes=list(tracklet.boxes),
        file=file,
        reason=match.reason,
        is_poor=bool(evidence.flaw or not evidence.is_face),
        face=evidence.typical.face,
        face_time=round(evidence.typical.seconds, 2),
    )
