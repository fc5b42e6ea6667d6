"""A tracklet: one face's sightings so far, of which it keeps an evenly spaced sample."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median
from weakref import WeakSet

import numpy as np

from eigenfaces.imaging.decode import resize
from eigenfaces.imaging.face import Face

_RECENT_SIGHTINGS = 8
_THUMBNAIL = (20, 24)


@dataclass(frozen=True, eq=False)
class Description:
    """What the extractor made of a face at `seconds`. Sightings that nearly repeat that one share it."""

    seconds: float
    features: np.ndarray  # (d,)
    vector: np.ndarray  # (d,) of unit length
    edges: np.ndarray  # see `edges_of`


@dataclass(frozen=True, eq=False)
class Sighting:
    seconds: float
    face: Face
    description: Description


@dataclass(eq=False)
class Tracklet:
    """Past `most_samples`, every second sample is dropped, so memory does not grow with time."""

    number: int
    most_samples: int
    boxes: deque[tuple[float, list[int]]]  # (seconds, box)
    count: int = 0
    samples: list[Sighting] = field(default_factory=list)
    recent: deque[Sighting] = field(default_factory=lambda: deque(maxlen=_RECENT_SIGHTINGS))
    companions: WeakSet["Tracklet"] = field(default_factory=WeakSet)  # those seen in one frame with it
    _stride: int = 1

    @property
    def start(self) -> float:
        return self.samples[0].seconds

    @property
    def end(self) -> float:
        return self.last.seconds

    @property
    def last(self) -> Sighting:
        return self.recent[-1]

    def add(self, sighting: Sighting) -> None:
        self.recent.append(sighting)
        self.boxes.append((sighting.seconds, sighting.face.box))
        if self.count % self._stride == 0:
            self.samples.append(sighting)
        if len(self.samples) > self.most_samples:
            self.samples, self._stride = self.samples[::2], 2 * self._stride
        self.count += 1

    def vectors(self) -> np.ndarray:
        """The samples' vectors (n, d)."""
        return np.array([sample.description.vector for sample in self.samples])

    def likeness(self, vector: np.ndarray, until: float = math.inf) -> float:
        """The vector's best cosine with the face as it was seen up to this time."""
        seen = {each.description for each in (*self.samples, *self.recent) if each.seconds <= until}
        return max(float(description.vector @ vector) for description in seen)

    def steadiness(self) -> float:
        """The usual cosine between one recent frame and the next, or −1 before there are two."""
        vectors = [sighting.description.vector for sighting in self.recent]
        return median([float(first @ second) for first, second in pairwise(vectors)] or [-1])

    def absorb(self, other: "Tracklet") -> None:
        """Take over another tracklet of the same face."""
        stride = max(self._stride, other._stride)
        samples = [sample for part in (self, other) for sample in part.samples[:: stride // part._stride]]
        self.samples, self._stride = sorted(samples, key=_time), stride
        self.recent = deque(sorted([*self.recent, *other.recent], key=_time), _RECENT_SIGHTINGS)
        self.boxes = deque(sorted([*self.boxes, *other.boxes]), self.boxes.maxlen)
        self.count += other.count
        for companion in other.companions:
            self.companions.add(companion)
            companion.companions.add(self)

    def split(self, index: int) -> tuple["Tracklet", "Tracklet"]:
        """The parts before and from one of its samples. They are for judging, not for following further."""
        first, second = self.samples[:index], self.samples[index:]
        return self._part(first, first[-1]), self._part(second, self.last)

    def _part(self, samples: list[Sighting], last: Sighting) -> "Tracklet":
        boxes = deque(box for box in self.boxes if samples[0].seconds <= box[0] <= last.seconds)
        return replace(self, boxes=boxes, count=len(boxes), samples=samples, recent=deque([last]))


def _time(sighting: Sighting) -> float:
    return sighting.seconds


def edges_of(crop: np.ndarray) -> np.ndarray:
    """A cheap unit vector that changes with pose and expression, which features are made to ignore."""
    small = np.log(resize(crop, _THUMBNAIL) + np.float32(16))
    edges = np.concatenate([np.diff(small, axis=0).ravel(), np.diff(small, axis=1).ravel()])
    return edges / (np.linalg.norm(edges) + 1e-6)
