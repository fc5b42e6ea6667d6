"""What a face detector gives."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from eigenfaces.imaging.decode import Picture


@dataclass(frozen=True, eq=False)
class Detection:
    """A face in the upright picture: box (x, y, width, height), five landmarks (5, 2), confidence in 0..1."""

    box: np.ndarray
    landmarks: np.ndarray
    confidence: float

    @property
    def area(self) -> float:
        return float(self.box[2] * self.box[3])

    @property
    def centre(self) -> np.ndarray:
        return self.box[:2] + self.box[2:] / 2


class Detector(Protocol):
    """Safe to call from several threads."""

    def find(self, picture: Picture) -> list[Detection]: ...


def distinct(detections: list[Detection]) -> list[Detection]:
    """One detection for each face, the surest, where several share most of the smaller one's box."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda detection: -detection.confidence):
        if all(overlap(detection.box, other.box) < 0.5 for other in kept):
            kept.append(detection)
    return kept


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """The share of the smaller box that lies in the other."""
    sides = np.minimum(first[:2] + first[2:], second[:2] + second[2:]) - np.maximum(first[:2], second[:2])
    return float(sides.clip(0).prod() / min(first[2:].prod(), second[2:].prod()))
