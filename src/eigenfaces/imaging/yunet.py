"""Finding faces with YuNet: a scan for candidates, then a close look at the doubtful ones."""

import math
from dataclasses import replace

import numpy as np

from eigenfaces.imaging.align import cut, similarity, tilt, turned
from eigenfaces.imaging.decode import MOST_SEARCHED_PIXELS, Picture, search_scale
from eigenfaces.imaging.detection import SURROUND, Detection, at_point, distinct, quarter_turned, view
from eigenfaces.imaging.mean_face import IN_WINDOW, is_in_profile, settle
from eigenfaces.imaging.yunet_network import CANDIDATE, YuNetNetwork

# The network's scores: enough if the mean face agrees, enough alone, and enough to skip the close look.
_LIKELY, _SURE, _PLAIN = 0.7, 0.75, 0.88
# Likeness to the mean face: so low that the face may be turned, enough to agree, and plainly upright.
_DOUBTFUL_LIKENESS, _FAIR_LIKENESS, _PLAIN_LIKENESS = 0.35, 0.4, 0.45
# The network sees faces of about 12 to 300 pixels, so larger ones are sought in a small overview.
_OVERVIEW_SIDE, _RETRY_SIDE = 128, 160
# Where no face is clearly upright, the picture is scanned each other way up at this longer side.
_TURNED_SIDE = 448
# Where the scan finds a face this narrow, it has probably missed smaller ones.
_SMALL_FACE = 20
# Beside a large face, this scale will do for the scan. At 0.6, faces 30 pixels wide are lost.
_BYSTANDER_SCALE = 0.7
_MEDIUM_SIDE = 640
# The lowest score that earns a close look, and how many such looks a scan may take.
_FAINT, _MOST_FAINT = 0.06, 5
_CLOSE_SIDE = 96
# Enlarged further, a small face is a blur that the network does not know.
_MAX_ZOOM = 1.25
_IN_CLOSE_LOOK = (IN_WINDOW - IN_WINDOW.mean(axis=0)) * 1.5 + [47.5, 52]
# The network's landmarks understate a tilt, so a face is looked at again while it keeps turning.
_STILL_TURNING, _MAX_LOOKS = 8.0, 4
_QUARTER_TURNS = (90, -90, 180)


class YuNet:
    def __init__(self, file: bytes) -> None:
        self._scan, self._overview, self._retry, self._close = (YuNetNetwork(file) for _ in range(4))

    def find(self, picture: Picture) -> list[Detection]:
        faces = self._confirmed(picture, self._candidates(picture))
        if degrees := self._turn_of_picture(picture, faces):
            upright = self._confirmed(picture, self._candidates(picture, degrees))
            faces = distinct([*upright, *filter(_is_clear, faces)], by=lambda face: face.likeness)
        # Only when that fails: a face that overflows the picture, or that lies on its side.
        for degrees, margin in ((0, 32), (75, 0), (-75, 0)):
            if faces:
                break
            retry = view(picture, (_RETRY_SIDE - 2 * margin) / max(picture.size), degrees, margin)
            faces = self._confirmed(picture, self._retry.detect(*retry))
        return faces

    def look_closely(
        self, picture: Picture, landmarks: np.ndarray, from_preview: bool = False
    ) -> Detection | None:
        """The face near these landmarks, seen upright and at the size that suits the network."""
        placement = similarity(_IN_CLOSE_LOOK, landmarks)
        if (zoom := 1 / np.hypot(*placement[:, 0])) > _MAX_ZOOM:
            placement = similarity(turned(_IN_CLOSE_LOOK, 0, _MAX_ZOOM / zoom), landmarks)
        window = cut(
            picture,
            placement,
            (_CLOSE_SIDE, _CLOSE_SIDE),
            sharp=False,
            fill=SURROUND,
            from_preview=from_preview,
        )
        middle = placement @ (_CLOSE_SIDE / 2, _CLOSE_SIDE / 2, 1)
        return next((face for face in self._close.detect(window, placement) if face.holds(middle)), None)

    def _candidates(self, picture: Picture, degrees: float = 0) -> list[Detection]:
        """What may be faces, if heads are tilted by `degrees`."""
        side, scale = max(picture.size), search_scale(picture.size)
        if 2 * _OVERVIEW_SIDE < side <= _MEDIUM_SIDE:
            # The scan for bystanders is so small here that it shows the subject too, and spares the overview.
            found = self._scanned(picture, _BYSTANDER_SCALE, degrees)
            sure = [face.box[2] for face in found if face.confidence >= _SURE]
            if sure and max(sure) > side / 8 and min(sure) * _BYSTANDER_SCALE >= _SMALL_FACE:
                return found
        found = self._overview.detect(*view(picture, _OVERVIEW_SIDE / side, degrees))
        plain = [face for face in found if face.confidence >= _PLAIN]
        if side <= _OVERVIEW_SIDE * (2 if any(face.box[2] > side / 4 for face in plain) else 1):
            return found  # All that it can have missed is a bystander too small to recognise.
        if any(face.confidence >= _SURE for face in found):
            scale = min(scale, _BYSTANDER_SCALE)
        found += self._scanned(picture, scale, degrees)
        narrowest = min((min(face.box[2:]) for face in found if face.confidence >= _SURE), default=math.inf)
        finer = min(1, 2 * scale, math.sqrt(MOST_SEARCHED_PIXELS / math.prod(picture.size)))
        if narrowest * scale < _SMALL_FACE and finer > 1.2 * scale:
            found += self._scan.detect(*view(picture, finer, degrees))
        return found

    def _scanned(self, picture: Picture, scale: float, degrees: float) -> list[Detection]:
        """One scan's candidates, and those of its faint responses that a quick look bears out."""
        found = self._scan.detect(*view(picture, scale, degrees), _FAINT if scale < 1 else CANDIDATE)
        strong = [face for face in found if face.confidence >= CANDIDATE]
        # A lone small face in a reduced view scores next to nothing, until it is enlarged.
        faint = [face for face in found[len(strong) :] if not at_point(strong, face.centre)][:_MOST_FAINT]
        looks = (self.look_closely(picture, face.landmarks, from_preview=True) for face in faint)
        return strong + [face for face in looks if face and face.confidence >= _LIKELY]

    def _turn_of_picture(self, picture: Picture, faces: list[Detection]) -> int:
        """90, -90 or 180 if the whole picture seems to lie that way, and otherwise 0."""
        side = max(picture.size)
        if any(face.confidence >= _PLAIN and face.box[2] > side / 4 for face in faces) and len(faces) == 1:
            return 0  # A portrait, whose one face has been tried every way.
        clear = [face for face in faces if _is_clear(face)]
        if not clear:
            # The network often sees nothing at all in a turned face, so the picture itself must be turned.
            grey, back = view(picture, min(1, _TURNED_SIDE / side))
            for quarters in (1, 2, 3):
                found = self._scan.detect(*quarter_turned(grey, back, quarters))
                settled = (_settled(picture, face) for face in found if face.confidence >= _SURE)
                clear += [face for face in settled if face.likeness >= _DOUBTFUL_LIKENESS]
        turns = [(0, 90, 180, -90)[round(tilt(face.landmarks) / 90)] for face in clear]
        return max((0, *_QUARTER_TURNS), key=turns.count)

    def _confirmed(self, picture: Picture, candidates: list[Detection]) -> list[Detection]:
        faces = (self._confirm(picture, candidate) for candidate in distinct(candidates))
        return distinct([face for face in faces if face])

    def _confirm(self, picture: Picture, candidate: Detection) -> Detection | None:
        if candidate.confidence >= _PLAIN:
            # Most faces are so plain that the mean face's agreement saves a second look.
            face = _settled(picture, candidate)
            turn = _turn(candidate.landmarks, face.landmarks)
            if face.likeness >= _PLAIN_LIKENESS and abs(turn) < _STILL_TURNING:
                return face
        found = self._followed(picture, candidate)
        if found and found.likeness < _DOUBTFUL_LIKENESS:
            # The network notices a face on its side or upside down, but gives it upright landmarks.
            for degrees in _QUARTER_TURNS:
                other = self._followed(picture, Detection(found.box, turned(found.landmarks, degrees), 0))
                if other and other.likeness >= max(found.likeness + 0.15, _DOUBTFUL_LIKENESS):
                    return other
        # A close look is framed by the landmarks of a frontal face, so a profile is seen better in the scan.
        if candidate.confidence >= _SURE and is_in_profile(candidate.landmarks):
            if found is None:
                return _settled(picture, candidate)
            if found.likeness < _PLAIN_LIKENESS:
                return replace(found, detected_landmarks=candidate.landmarks)
        return found

    def _followed(self, picture: Picture, candidate: Detection) -> Detection | None:
        """The face that close looks lead to, if they and the candidate together are sure enough."""
        face = candidate
        for _ in range(_MAX_LOOKS):
            before, look = face.landmarks, self.look_closely(picture, face.landmarks)
            if look is None:
                return None
            face = look
            if abs(_turn(before, face.landmarks)) < _STILL_TURNING:
                break
        confidence = max(face.confidence, (face.confidence + candidate.confidence) / 2)
        if confidence < _LIKELY:
            return None
        settled = _settled(picture, face)
        if confidence < _SURE and settled.likeness < _FAIR_LIKENESS:
            return None
        return replace(settled, confidence=confidence, detected_landmarks=(before + face.landmarks) / 2)


def _is_clear(face: Detection) -> bool:
    """Whether the network and the mean face agree so well that the face shows which way is up."""
    return face.likeness >= _PLAIN_LIKENESS and face.confidence >= (_SURE + _PLAIN) / 2


def _turn(before: np.ndarray, after: np.ndarray) -> float:
    """The change of tilt, from -180 to 180 degrees."""
    return (tilt(after) - tilt(before) + 180) % 360 - 180


def _settled(picture: Picture, face: Detection) -> Detection:
    landmarks, likeness = settle(picture, face.landmarks)
    return Detection(face.box, landmarks, face.confidence, likeness, face.landmarks)
