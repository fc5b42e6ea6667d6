"""A tracklet: one face's sightings so far, of which it keeps an evenly spaced sample."""

from collections import deque
from dataclasses import dataclass, field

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

    def likeness(self, vector: np.ndarray) -> float:
        """The vector's best cosine with the face as it has been seen."""
        seen = {sighting.description for sighting in (*self.samples, *self.recent)}
        return max(float(description.vector @ vector) for description in seen)

    def overlaps(self, other: "Tracklet") -> bool:
        return self.start <= other.end and other.start <= self.end


def edges_of(crop: np.ndarray) -> np.ndarray:
    """A cheap unit vector that changes with pose and expression, which features are made to ignore."""
    small = np.log(resize(crop, _THUMBNAIL) + np.float32(16))
    edges = np.concatenate([np.diff(small, axis=0).ravel(), np.diff(small, axis=1).ravel()])
    return edges / (np.linalg.norm(edges) + 1e-6)
