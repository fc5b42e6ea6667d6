"""What the face detectors share."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from eigenfaces.imaging.align import apply, similarity, turned
from eigenfaces.imaging.decode import Picture

# Detectors find a close crop's face on a plain ground, and lose it among repeated edges.
SURROUND = 128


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


def at_point(detections: list[Detection], point: np.ndarray) -> Detection | None:
    """Of the detections whose boxes hold the point, the one that has it nearest its middle."""

    def offset(face: Detection) -> float:
        return float(np.abs((point - face.centre) / face.box[2:]).max())

    return min((face for face in detections if offset(face) <= 0.5), key=offset, default=None)


def distinct(detections: list[Detection]) -> list[Detection]:
    """One detection for each face, the surest, where several share most of the smaller one's box."""
    if len(detections) < 2:
        return detections
    boxes, doubts = np.array([each.box for each in detections]), [-each.confidence for each in detections]
    return [detections[index] for index in apart(boxes, np.array(doubts), 0.5, len(detections))]


def apart(boxes: np.ndarray, costs: np.ndarray, overlap: float, most: int) -> list[int]:
    """The indices of the cheapest boxes (n, 4) with which no cheaper one shares `overlap` of the smaller."""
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


def in_picture(box: np.ndarray, landmarks: np.ndarray, confidence: float, back: np.ndarray) -> Detection:
    """A detection in a view, as one in the picture."""
    sides = box[2:] * np.hypot(*back[:, 0])
    if abs(back[1, 0]) > abs(back[0, 0]):  # The face lies on its side.
        sides = sides[::-1]
    centre = apply(back, box[:2] + box[2:] / 2)
    return Detection(np.concatenate([centre - sides / 2, sides]), apply(back, landmarks), float(confidence))
