"""One answer for a tracklet, from the mean scores of its frames.

A mean varies no more than a single frame does, so one test of it keeps the false-accept rate for the whole
track. Testing each frame would give a stranger a new chance in every one.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.decision import Judgement, decide
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.matching import close_rate, decide_photo, features_of, matches_for
from eigenfaces.recognition.reading import Reading
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.video.tracking import LEAST_FRAMES
from eigenfaces.video.tracklets import Sighting, Tracklet

# A tracklet is of a face if this share of its frames pass the face test.
_FACE_SHARE = 0.25
# A stretch that is unlike a tracklet's person must last this long to be taken for somebody else.
_OTHER_PERSON_SECONDS = 0.7


class Evidence(NamedTuple):
    """A tracklet's frames, summed up as if they were one face."""

    scores: np.ndarray  # (p,)
    thresholds: np.ndarray  # (p,)
    residual: float
    is_face: bool
    flaw: str | None  # why no frame was good enough to judge
    is_detected: bool  # a detector vouches for most frames
    typical: Sighting  # the frame nearest to the mean of all
    features: np.ndarray  # that frame's, under the gallery's extractor


def weigh(snapshot: Snapshot, tracklet: Tracklet, identity: str, rate: float | None = None) -> Evidence:
    """Frames too poor to judge are left out, unless all are. `identity` names the tracker's extractor."""
    features, frames = _judge_samples(snapshot, tracklet, identity, rate)
    is_good = frames.is_face & np.array([flaw is None for flaw in frames.flaws])
    # An infinite threshold marks a frame whose scores cannot be trusted.
    is_trusted = is_good & np.isfinite(frames.thresholds).any(axis=1)
    used = np.flatnonzero(is_trusted if is_trusted.any() else is_good if is_good.any() else ~is_good)
    vectors = tracklet.vectors()[used]
    typical = used[(vectors @ vectors.mean(axis=0)).argmax()]
    flaws = Counter(flaw for flaw in frames.flaws if flaw)
    return Evidence(
        frames.scores[used].mean(axis=0),
        frames.thresholds[used].mean(axis=0),
        float(frames.residuals[used].mean()),
        bool(frames.is_face.mean() >= _FACE_SHARE),
        flaws.most_common(1)[0][0] if flaws and not is_good.any() else None,
        2 * sum(sample.face.is_sure for sample in tracklet.samples) >= len(tracklet.samples),
        tracklet.samples[typical],
        features[typical],
    )


def decide_together(
    snapshot: Snapshot, seen: Sequence[Evidence], taken: Collection[str] = (), rate: float | None = None
) -> list[Match]:
    """Decide tracklets that are in view at once, as the faces of one photo are decided.

    `taken` are the names that others in view have already been given for good.
    """
    rows = [
        *seen,
        *(_named_stand_in(snapshot.index(name), seen[0]) for name in taken if name in snapshot.names),
    ]
    judgement = Judgement(
        scores=np.array([row.scores for row in rows]),
        thresholds=np.array([row.thresholds for row in rows]),
        residuals=np.array([row.residual for row in rows]),
        is_face=np.array([row.is_face for row in rows]),
        flaws=[row.flaw for row in rows],
    )
    features = np.array([row.features for row in rows])
    decisions = decide_photo(snapshot, features, judgement, [row.is_detected for row in rows], rate=rate)
    return matches_for(snapshot, features, judgement, decisions[: len(seen)], 0)


def change_of_person(snapshot: Snapshot, tracklet: Tracklet, identity: str, name: str) -> int | None:
    """The sample at which to split a named tracklet whose first or last stretch is nothing like the name.

    Local features cannot tell a slow turn of the head from a dissolve to somebody else, but scores can.
    """
    lenient_rate = close_rate(snapshot)
    _, frames = _judge_samples(snapshot, tracklet, identity, lenient_rate)
    causes = [decision.cause for decision in decide(frames, claim=snapshot.index(name))]
    close = [index for index, cause in enumerate(causes) if cause == "known"]
    far = [index for index, cause in enumerate(causes) if cause in ("below", "rival")]
    if not close:
        return None
    before = [index for index in far if index < close[0]]
    after = [index for index in far if index > close[-1]]
    for split, stretch in ((close[0], before), (close[-1] + 1, after)):
        times = [tracklet.samples[index].seconds for index in stretch]
        if len(times) >= LEAST_FRAMES and times[-1] - times[0] >= _OTHER_PERSON_SECONDS:
            return split
    return None


def _judge_samples(
    snapshot: Snapshot, tracklet: Tracklet, identity: str, rate: float | None
) -> tuple[np.ndarray, Judgement]:
    """The samples' features under the gallery's extractor, and their judgement."""
    faces = [sample.face for sample in tracklet.samples]
    tracked = np.array([sample.description.features for sample in tracklet.samples])
    features = features_of(snapshot, Reading(None, faces, tracked, identity))
    return features, snapshot.judge(features, faces, rate)


def _named_stand_in(person: int, like: Evidence) -> Evidence:
    """Stands in for a tracklet that has this person's name and cannot lose it."""
    scores = np.where(np.arange(len(like.scores)) == person, np.inf, -np.inf)
    return like._replace(scores=scores, is_face=True, flaw=None)
