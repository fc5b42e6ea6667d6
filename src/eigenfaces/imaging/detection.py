"""What the face detectors share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from eigenfaces.imaging.align import apply, similarity, turned
from eigenfaces.imaging.decode import Picture
from eigenfaces.imaging.mean_face import is_in_profile, span

# Detectors find a close crop's face on a plain ground, and lose it among repeated edges.
SURROUND = 128
# The mean face's fit counts for this share. It is lost if it is unlike a face and lies this many spans off.
_FIT_SHARE, _FIRM_LIKENESS, _WIDEST_GAP = 0.6, 0.5, 0.3


@dataclass(frozen=True, eq=False)
class Detection:
    """A face in the upright picture: box (x, y, width, height), five landmarks (5, 2), confidence in 0..1.

    Once the mean face has been fitted, `landmarks` and `likeness` are those of the fit, and
    `detected_landmarks` are the detector's own, if it gives any.
    """

    box: np.ndarray
    landmarks: np.ndarray
    confidence: float
    likeness: float = 0
    detected_landmarks: np.ndarray | None = None

    @property
    def area(self) -> float:
        return float(self.box[2] * self.box[3])

    @property
    def centre(self) -> np.ndarray:
        return self.box[:2] + self.box[2:] / 2

    def holds(self, point: np.ndarray) -> bool:
        return bool((np.abs(point - self.centre) <= self.box[2:] / 2).all())

    @property
    def best_landmarks(self) -> np.ndarray:
        """Between the fit's and the detector's, whose errors partly cancel, unless the fit is lost."""
        detected = self.detected_landmarks
        if detected is None:
            return self.landmarks
        gap = math.sqrt(np.square(self.landmarks - detected).sum() / len(detected)) / span(detected)
        is_lost = self.likeness < _FIRM_LIKENESS and (is_in_profile(detected) or gap > _WIDEST_GAP)
        return detected if is_lost else detected + _FIT_SHARE * (self.landmarks - detected)


class Detector(Protocol):
    """Safe to call from several threads."""

    def find(self, picture: Picture) -> list[Detection]: ...


def at_point(detections: list[Detection], point: np.ndarray) -> Detection | None:
    """Of the detections whose boxes hold the point, the one that has it nearest its middle."""
    holders = [face for face in detections if face.holds(point)]
    return min(holders, key=lambda face: np.abs((point - face.centre) / face.box[2:]).max(), default=None)


def distinct(
    detections: list[Detection], by: Callable[[Detection], float] = lambda face: face.confidence
) -> list[Detection]:
    """One detection for each face, the best first, where several share half of the smaller one's box."""
    if len(detections) < 2:
        return detections
    boxes, costs = np.array([face.box for face in detections]), np.array([-by(face) for face in detections])
    return [detections[index] for index in non_maximum_suppression(boxes, costs, 0.5, len(detections))]


def non_maximum_suppression(boxes: np.ndarray, costs: np.ndarray, overlap: float, most: int) -> list[int]:
    """The indices of up to `most` boxes (n, 4), the lowest cost first.

    A box is dropped if it and a kept one share `overlap` of the smaller one's area.
    """
    low, high, areas = boxes[:, :2], boxes[:, :2] + boxes[:, 2:], boxes[:, 2] * boxes[:, 3]
    waiting, kept = np.argsort(costs, kind="stable"), list[int]()
    while len(waiting) and len(kept) < most:
        best, waiting = int(waiting[0]), waiting[1:]
        kept.append(best)
        shared = np.maximum(np.minimum(high[waiting], high[best]) - np.maximum(low[waiting], low[best]), 0)
        waiting = waiting[shared.prod(axis=1) < overlap * np.minimum(areas[waiting], areas[best])]
    return kept


def view(
    picture: Picture, scale: float, degrees: float = 0, margin: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The whole picture scaled and framed, turned so that a head tilted by `degrees` clockwise is upright.

    Returns the uint8 view and the transform (2, 3) from it back to the picture.
    """
    import cv2

    size = [max(1, round(side * scale)) for side in picture.size]
    grey = picture.grey_at(scale)
    # Averaging by a whole factor is OpenCV's quick path, and leaves too little for interpolation to alias.
    if (factor := min(grey.shape[1] // size[0], grey.shape[0] // size[1])) > 1:
        grey = cv2.resize(
            grey, (grey.shape[1] // factor, grey.shape[0] // factor), interpolation=cv2.INTER_AREA
        )
    grey = cv2.resize(grey, size)
    corners = np.array([[0, 0], [size[0], 0], [0, size[1]], size]) - 0.5
    placed = turned(corners, -degrees)
    placed += margin - 0.5 - placed.min(axis=0)
    if degrees or margin:
        extent = np.rint(np.ptp(placed, axis=0)).astype(int) + 2 * margin
        grey = cv2.warpAffine(grey, similarity(corners, placed), extent.tolist(), borderValue=(SURROUND,))
    return grey, similarity(placed, (corners + 0.5) * picture.size / size - 0.5)


def quarter_turned(grey: np.ndarray, back: np.ndarray, quarters: int) -> tuple[np.ndarray, np.ndarray]:
    """A view and its transform to the picture, turned anticlockwise by so many right angles."""
    for _ in range(quarters):
        grey, back = np.rot90(grey), back @ [[0, -1, grey.shape[1] - 1], [1, 0, 0], [0, 0, 1]]
    return grey, back


def in_picture(box: np.ndarray, landmarks: np.ndarray, confidence: float, back: np.ndarray) -> Detection:
    """A detection in a view, as one in the picture."""
    sides = box[2:] * np.hypot(*back[:, 0])
    if abs(back[1, 0]) > abs(back[0, 0]):  # The face lies on its side.
        sides = sides[::-1]
    centre = apply(back, box[:2] + box[2:] / 2)
    return Detection(np.concatenate([centre - sides / 2, sides]), apply(back, landmarks), float(confidence))
