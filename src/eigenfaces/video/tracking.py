"""Following faces from frame to frame, by their place and their look."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from eigenfaces.features.local import describe
from eigenfaces.imaging.framing import Face

FRAMES_PER_SECOND = 8
# One face in one shot reaches this cosine of local features in some pair of frames; two people's seldom do.
SAME_LOOK = 0.89

# A face may be hidden for this long, and move by this many of its widths a second.
_GAP_SECONDS = 1.0
_WIDTHS_PER_SECOND = 3.0
# Where faces cross, a tenth in likeness outweighs half of the reach.
_LOOK_WEIGHT = 5.0
# A cut is judged from up to this many frames on each side of it, and from no fewer than half as many.
_CUT_FRAMES = 8


class Moment(NamedTuple):
    seconds: float
    faces: dict[int, Face]  # by track
    ended: list[int]  # the tracks that are over


def follow(frames: Iterable[tuple[float, Sequence[Face]]]) -> Iterator[Moment]:
    """Number the faces of successive (seconds, faces), so that one face keeps one number."""
    ahead: deque[_Frame] = deque()
    tracks: dict[_Trail, int] = {}
    past: dict[_Trail, deque[np.ndarray]] = {}
    numbers = count(1)
    for frame in chain(_trails(frames), [None]):
        ahead.extend([frame] if frame else [])
        while len(ahead) > (_CUT_FRAMES if frame else 0):
            seconds, seen, lost = ahead[0]
            ended = [tracks.pop(trail) for trail in lost]
            for trail in lost:
                del past[trail]
            for trail, (_, appearance) in seen.items():
                coming = [later.seen[trail][1] for later in ahead if trail in later.seen]
                if trail in tracks and _is_cut(past[trail], coming):
                    ended.append(tracks.pop(trail))
                if trail not in tracks:
                    tracks[trail], past[trail] = next(numbers), deque(maxlen=_CUT_FRAMES)
                past[trail].append(appearance)
            ahead.popleft()
            yield Moment(seconds, {tracks[trail]: face for trail, (face, _) in seen.items()}, ended)


def _is_cut(before: Sequence[np.ndarray], after: Sequence[np.ndarray]) -> bool:
    """Whether somebody else took this place. A turned head or a passing hand changes only a few frames."""
    if min(len(before), len(after)) < _CUT_FRAMES // 2:
        return False
    return (np.array(before) @ np.array(after).T).max() < SAME_LOOK


@dataclass(eq=False)
class _Trail:
    """A face's last sighting, in a run that is continuous in place."""

    seconds: float = 0
    box: np.ndarray = field(default_factory=lambda: np.zeros(4))
    look: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def distance(self, face: Face, seconds: float) -> float:
        """How far the face is, as a share of how far this one can have moved."""
        box = np.array(face.box)
        if not 0.5 < box[2] / self.box[2] < 2:
            return np.inf
        moved = np.linalg.norm(box[:2] + box[2:] / 2 - self.box[:2] - self.box[2:] / 2) / self.box[2]
        return float(moved) / (0.4 + _WIDTHS_PER_SECOND * (seconds - self.seconds))


class _Frame(NamedTuple):
    seconds: float
    seen: dict[_Trail, tuple[Face, np.ndarray]]
    lost: list[_Trail]


def _trails(frames: Iterable[tuple[float, Sequence[Face]]]) -> Iterator[_Frame]:
    trails: list[_Trail] = []
    for seconds, faces in frames:
        lost = [trail for trail in trails if seconds - trail.seconds > _GAP_SECONDS]
        trails = [trail for trail in trails if trail not in lost]
        looks = [describe(face.crop[None])[0] for face in faces]
        pairs = [
            (distance - _LOOK_WEIGHT * float(looks[index] @ trail.look), index, trail)
            for index, face in enumerate(faces)
            for trail in trails
            if (distance := trail.distance(face, seconds)) <= 1
        ]
        owners: dict[int, _Trail] = {}
        for _, index, trail in sorted(pairs, key=lambda pair: pair[0]):
            if index not in owners and trail not in owners.values():
                owners[index] = trail
        for index, face in enumerate(faces):
            if index not in owners:
                trails.append(owners.setdefault(index, _Trail()))
            trail = owners[index]
            trail.seconds, trail.box, trail.look = seconds, np.array(face.box), looks[index]
        yield _Frame(seconds, {owners[index]: (face, looks[index]) for index, face in enumerate(faces)}, lost)
