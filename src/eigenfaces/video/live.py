"""Naming the faces of a live picture, frame by frame, from each face's frames so far."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isfinite
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import ImageLike, load_picture
from eigenfaces.imaging.framing import decide_framing
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.matching import match_vectors
from eigenfaces.recognition.reading import HOLDS_VECTORS
from eigenfaces.recognition.snapshot import Snapshot, until_current
from eigenfaces.video.evidence import Evidence, decide_together, weigh
from eigenfaces.video.tracking import LEAST_FRAMES, Tracker
from eigenfaces.video.tracklets import Sighting, Tracklet

# A running mean is tested again at every frame. By the reflection principle, it ever passes a threshold at
# most twice as often as its first value does. So each test is made at half the false-accept rate.
_STRICTNESS = 0.5
# After a pause of this many seconds, a face in the same place is no longer taken for the same one.
_LONGEST_PAUSE = 10
_TOO_NEW = Match(None, None, "unknown", reason="not seen for long enough yet")


class TrackedFace(NamedTuple):
    track: int  # stays the same while the face is followed
    match: Match  # this frame's box, with the answer from all of the track's frames so far


class Live:
    """Follows one camera. `current` gives the gallery's present state, as `Gallery.snapshot` does.

    It may be called from any thread, and its memory does not grow with time.
    """

    def __init__(self, current: Callable[[], Snapshot]) -> None:
        self._current, self._lock = current, threading.Lock()
        self._tracker: Tracker | None = None
        self._setup: object = None
        self._seconds = 0.0
        self._weighed: dict[tuple[Snapshot, Sighting], Evidence] = {}

    def push(self, image: ImageLike, seconds: float) -> list[TrackedFace]:
        """The faces of the next frame, the largest first. A step back in time starts all tracks afresh."""
        if not isfinite(seconds):
            raise InputError(f"a frame's time must be a number of seconds, not {seconds}")
        picture = replace(load_picture(image), bare=False)
        with self._lock:
            tracker = self._tracker_for(self._current(), seconds)
            tracklets = tracker.push(seconds, tracker.framing.faces(picture, tracker.extractor.wants))
            while tracker.pop_ended(seconds):
                pass
            matches = until_current(lambda: self._matches(self._current(), tracklets, tracker))
            faces = [tracklet.last.face for tracklet in tracklets]
        return [
            TrackedFace(tracklet.number, replace(match, box=face.box, crop=face.crop, face=face, features={}))
            for tracklet, match, face in zip(tracklets, matches, faces, strict=True)
        ]

    def _tracker_for(self, snapshot: Snapshot, seconds: float) -> Tracker:
        if snapshot.extractor and not snapshot.framing:
            raise InputError(f"the gallery {HOLDS_VECTORS}")
        setup = snapshot.framing, snapshot.extractor and snapshot.extractor.identity
        if self._tracker is None or setup != self._setup:
            framing = snapshot.framing or decide_framing([], "photos")
            self._tracker, self._setup = Tracker(framing, snapshot.extractor, boxes=0), setup
        if not 0 <= seconds - self._seconds <= _LONGEST_PAUSE:
            self._tracker.tracklets.clear()
        self._seconds = seconds
        return self._tracker

    def _matches(self, snapshot: Snapshot, tracklets: Sequence[Tracklet], tracker: Tracker) -> list[Match]:
        if not snapshot.names:
            return match_vectors(snapshot, np.empty((len(tracklets), 0)))
        settings = snapshot.settings
        rate = _STRICTNESS * settings.false_accept_rate if settings.threshold is None else None
        # A long tracklet seldom gains a sample, and is weighed again only then, or when the gallery changes.
        keys = {each: (snapshot, each.samples[-1]) for each in tracklets if each.count >= LEAST_FRAMES}
        self._weighed = {
            key: self._weighed.get(key) or weigh(snapshot, tracklet, tracker.extractor.identity, rate)
            for tracklet, key in keys.items()
        }
        matches = decide_together(snapshot, list(self._weighed.values()), rate=rate) if keys else []
        decided = dict(zip(keys, matches, strict=True))
        return [decided.get(tracklet, _TOO_NEW) for tracklet in tracklets]
