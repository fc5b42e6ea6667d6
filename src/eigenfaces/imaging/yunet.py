"""YuNet (Wu, Peng and Yu, 2023), run by OpenCV: a scan for candidates, then a close look at each."""

import threading

import cv2
import numpy as np

from eigenfaces.errors import StoreError
from eigenfaces.imaging.align import cut, similarity, tilt, turned
from eigenfaces.imaging.decode import PREVIEW_SIDE, Picture
from eigenfaces.imaging.detection import SURROUND, Detection, distinct, in_picture, view
from eigenfaces.imaging.mean_face import IN_WINDOW, settle
from eigenfaces.imaging.networks import is_known

_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{kind}_{stride}" for stride in _STRIDES for kind in ("cls", "obj", "bbox", "kps")]

_CANDIDATE, _SURE, _PLAIN = 0.4, 0.75, 0.88
_DOUBTFUL_LIKENESS, _PLAIN_LIKENESS = 0.35, 0.45
# The network sees faces of about 12 to 300 pixels, so larger ones are sought in a small overview.
_OVERVIEW_SIDE, _RETRY_SIDE = 128, 160
_CLOSE_SIDE = 96
# Enlarged further, a small face is a blur that the network does not know.
_MAX_ZOOM = 1.25
_IN_CLOSE_LOOK = (IN_WINDOW - IN_WINDOW.mean(axis=0)) * 1.5 + [47.5, 52]
# The network's landmarks understate a tilt, so a face is looked at again while it keeps turning.
_STILL_TURNING, _MAX_LOOKS = 8.0, 4


class YuNet:
    def __init__(self, model: bytes) -> None:
        # A gallery may come from anyone, and OpenCV's model reader is not made for hostile files.
        if not is_known("yunet", model):
            raise StoreError("the gallery's copy of the face detector is damaged")
        self._model = np.frombuffer(model, np.uint8)
        self._nets = threading.local()

    def find(self, picture: Picture) -> list[Detection]:
        side = max(picture.size)
        candidates = self._candidates("overview", *view(picture, _OVERVIEW_SIDE / side))
        # In a small portrait, all that the overview can miss is a bystander too small to recognise.
        portrait = any(face.confidence >= _PLAIN and face.box[2] > side / 4 for face in candidates)
        if side > _OVERVIEW_SIDE * (2 if portrait else 1):
            candidates += self._candidates("scan", *view(picture, min(1, PREVIEW_SIDE / side)))
        faces = self._confirmed(picture, candidates)
        # Only when that fails: a face that overflows the picture, or that lies on its side.
        for degrees, margin in ((0, 32), (75, 0), (-75, 0)):
            if faces:
                break
            retry = view(picture, (_RETRY_SIDE - 2 * margin) / side, degrees, margin)
            faces = self._confirmed(picture, self._candidates("retry", *retry))
        return faces

    def look_closely(self, picture: Picture, landmarks: np.ndarray) -> Detection | None:
        """The face near these landmarks, seen upright and at the size that suits the network."""
        placement = similarity(_IN_CLOSE_LOOK, landmarks)
        if (zoom := 1 / np.hypot(*placement[:, 0])) > _MAX_ZOOM:
            placement = similarity(turned(_IN_CLOSE_LOOK, 0, _MAX_ZOOM / zoom), landmarks)
        window = cut(picture, placement, (_CLOSE_SIDE, _CLOSE_SIDE), sharp=False, fill=SURROUND)
        central = [row for row in self._faces("close", window) if _holds(row, _CLOSE_SIDE / 2)]
        return _detection(central[0], placement) if central else None

    def _confirmed(self, picture: Picture, candidates: list[Detection]) -> list[Detection]:
        faces = (self._confirm(picture, candidate) for candidate in distinct(candidates))
        return distinct([face for face in faces if face])

    def _confirm(self, picture: Picture, candidate: Detection) -> Detection | None:
        if candidate.confidence >= _PLAIN:
            # Most faces are so plain that the mean face's agreement saves a second look.
            landmarks, likeness = settle(picture, candidate.landmarks)
            if (
                likeness >= _PLAIN_LIKENESS
                and abs(tilt(landmarks) - tilt(candidate.landmarks)) < _STILL_TURNING
            ):
                return Detection(candidate.box, landmarks, candidate.confidence)
        face, likeness = self._followed(picture, candidate.landmarks, candidate.confidence)
        if face and likeness < _DOUBTFUL_LIKENESS:
            # The network notices a face on its side or upside down, but gives it upright landmarks.
            for degrees in (90, -90, 180):
                other, better = self._followed(picture, turned(face.landmarks, degrees), 0)
                if better >= max(likeness + 0.15, _DOUBTFUL_LIKENESS):
                    return other
        return face

    def _followed(
        self, picture: Picture, landmarks: np.ndarray, prior: float
    ) -> tuple[Detection | None, float]:
        """The face that close looks lead to, if sure enough with the scan's `prior`, and its likeness."""
        for _ in range(_MAX_LOOKS):
            face = self.look_closely(picture, landmarks)
            if face is None:
                return None, 0
            turn, landmarks = tilt(face.landmarks) - tilt(landmarks), face.landmarks
            if abs(turn) < _STILL_TURNING:
                break
        if not face or (confidence := max(face.confidence, (face.confidence + prior) / 2)) < _SURE:
            return None, 0
        landmarks, likeness = settle(picture, landmarks)
        return Detection(face.box, landmarks, confidence), likeness

    def _candidates(self, purpose: str, grey: np.ndarray, back: np.ndarray) -> list[Detection]:
        return [_detection(row, back) for row in self._faces(purpose, grey)]

    def _faces(self, purpose: str, grey: np.ndarray) -> list[np.ndarray]:
        """Rows of box, landmarks and score, the surest first, averaged over the cells that saw each face."""
        rows, faces = self._cells(purpose, grey), []
        while len(rows):
            best = rows[surest := rows[:, 14].argmax()]
            offsets = rows[:, :2] + rows[:, 2:4] / 2 - best[:2] - best[2:4] / 2
            same = (np.abs(offsets) <= 0.4 * best[2:4]).all(axis=1)
            same[surest] = True  # even if its box has overflowed, or this would never end
            weights = rows[same, 14] ** 8
            faces.append(np.append(weights @ rows[same, :14] / weights.sum(), best[14]))
            rows = rows[~same]
        return faces

    def _cells(self, purpose: str, grey: np.ndarray) -> np.ndarray:
        """The network's answers (n, 15) from every cell that may hold a face."""
        # A network takes longer to change its input's shape than to run, so each purpose has its own.
        if not hasattr(self._nets, purpose):
            setattr(self._nets, purpose, cv2.dnn.readNetFromONNX(self._model))
        net = getattr(self._nets, purpose)
        height, width = (side + -side % _STRIDES[-1] for side in grey.shape)
        blob = np.zeros((1, 3, height, width), np.float32)
        blob[..., : grey.shape[0], : grey.shape[1]] = grey
        net.setInput(blob)
        outputs, found = net.forward(_OUTPUTS), [np.empty((0, 15))]
        for index, stride in enumerate(_STRIDES):
            face, present, boxes, points = (output[0] for output in outputs[4 * index : 4 * index + 4])
            squared = (face * present).ravel()
            if len(cells := np.flatnonzero(squared > _CANDIDATE**2)):
                corners = np.column_stack(np.divmod(cells, width // stride)[::-1])
                sides = np.exp(boxes[cells, 2:])
                places = [corners + boxes[cells, :2] - sides / 2, sides, points[cells] + np.tile(corners, 5)]
                found.append(np.column_stack([np.hstack(places) * stride, np.sqrt(squared[cells])]))
        return np.concatenate(found)


def _holds(row: np.ndarray, middle: float) -> bool:
    return bool(row[0] < middle < row[0] + row[2] and row[1] < middle < row[1] + row[3])


def _detection(row: np.ndarray, back: np.ndarray) -> Detection:
    return in_picture(row[:4], row[4:14].reshape(5, 2), row[14], back)
