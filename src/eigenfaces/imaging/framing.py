"""From a picture to the crops that a gallery compares: taken whole, or found and aligned."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenfaces import extras
from eigenfaces.errors import InputError, LimitError, StoreError
from eigenfaces.imaging import portrait
from eigenfaces.imaging.align import cut, similarity
from eigenfaces.imaging.decode import ImageLike, Picture, load_picture, resize
from eigenfaces.imaging.detection import Detection, at_point
from eigenfaces.imaging.face import Face, Wants
from eigenfaces.imaging.finder import DETECTORS, Finder, best_finder
from eigenfaces.imaging.mean_face import fills, settle, span
from eigenfaces.imaging.subject import clear_subject
from eigenfaces.imaging.survey import survey, usual_size
from eigenfaces.imaging.template import LANDMARKS, PHOTO_SIZE
from eigenfaces.imaging.thumbnails import size_within

MODES = ("crops", "photos")
MAX_CROP_SIDE = 2048
# Larger crops cost time and space and recognise nobody better. A chosen size overrides it.
_MAX_OWN_SIDE = 256

# A crop's proportions, and its face's size, may differ from the gallery's by this factor.
_TOLERANCE = 1.35
# Likeness to the mean face: enough to spare the detector, and enough when there is none to ask.
_SURELY_A_CROP, _LIKELY_A_CROP = 0.55, 0.4
# Unlike YuNet's, the cascade's weaker finds are often false.
_SURE_CASCADE = 0.85


@dataclass(frozen=True)
class Framing:
    """How a gallery turns pictures into crops of `size` (width, height). Picklable and thread-safe.

    `native` is the size that pictures come in, or that faces are cut at, before they are brought to `size`.
    `landmarks` is where a face lies, in shares of the crop's sides. Crops of faces have them too, so that a
    photo can be cut to match; crops of other things have neither landmarks nor a detector.
    """

    mode: str
    size: tuple[int, int]
    native: tuple[int, int] | None = None
    landmarks: tuple[tuple[float, float], ...] | None = None
    finder: Finder | None = field(default=None, compare=False, repr=False)

    @property
    def detector(self) -> str | None:
        return self.finder.name if self.finder else None

    @property
    def detector_file(self) -> bytes | None:
        return self.finder.file if self.finder else None

    def to_settings(self) -> dict[str, Any]:
        return {
            "mode": self.mode,
            "size": list(self.size),
            "native": self.native and list(self.native),
            "landmarks": self.landmarks and [list(point) for point in self.landmarks],
            "detector": self.detector,
        }

    @classmethod
    def from_settings(cls, settings: dict[str, Any], read_detector: Callable[[], bytes]) -> "Framing":
        """The inverse of `to_settings`. The detector's file is read when a picture first needs it."""
        try:
            mode, name = checked_mode(settings["mode"]), settings["detector"]
            if name not in (DETECTORS if mode == "photos" else (*DETECTORS, None)):
                raise ValueError(f"unknown detector {name!r}")
            native, landmarks = settings["native"], settings["landmarks"]
            if native and min(_pair(native)) < 1:
                raise ValueError(f"impossible size {native!r}")
            return cls(
                mode,
                checked_size(settings["size"]),
                native and _pair(native),
                _points(landmarks) if landmarks or name else None,
                name and Finder(name, read_detector),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise StoreError(f"the gallery's picture settings are damaged: {error}") from error

    def describe(self) -> str:
        size = f"{self.size[0]}x{self.size[1]}"
        if self.mode == "crops":
            return f"crops: each picture is taken whole, at {size}"
        if self.detector == "yunet":
            return f"photos: faces are found by YuNet and aligned, at {size}"
        return (
            f"photos: faces are found by OpenCV's cascade and aligned, at {size} "
            "(YuNet, which finds more turned heads, was not available; see EIGENFACES_YUNET)"
        )

    def load(self, image: ImageLike, name: str | None = None, wants: Wants = "crop") -> Picture:
        """Decode a picture in the way that is quickest for what will be cut from it."""
        return load_picture(image, name, colour=wants != "crop")

    def faces(self, picture: Picture, wants: Wants = "crop") -> list[Face]:
        """The picture's faces, the largest first. Their boxes do not depend on `wants`."""
        found = self._find(picture)
        if found is None:
            return [self._whole(picture, wants)]
        return [self._aligned(picture, face, wants) for face in found]

    def enrolment_face(self, picture: Picture, wants: Wants = "crop") -> Face:
        """The picture's one face, or the one that is clearly its subject."""
        return self.subject(self.faces(picture, wants), picture.size, picture.name)

    def subject(self, faces: Sequence[Face], picture_size: tuple[int, int], name: str | None = None) -> Face:
        """The one face, or the one that is clearly the subject. An error starts with `name`, if given."""
        start = f"{name}: " if name else ""
        if not faces:
            raise InputError(
                f"{start}no face was found; to take pictures whole, start a gallery with --crops"
                if self.mode == "photos"
                else f"{start}holds no face, and is not shaped like the gallery's crops"
            )
        if (face := clear_subject(faces, picture_size)) is None:
            raise InputError(
                f"{start}holds {len(faces)} faces, none clearly the subject;"
                " pick one (--face), or crop it to one person"
            )
        return face

    def face_at(self, picture: Picture, box: Sequence[float], wants: Wants = "crop") -> Face:
        """The face that holds the middle of `box` [x, y, width, height]."""
        if np.shape(box) != (4,) or not (np.isfinite(box).all() and min(box[2:]) >= 0):
            raise InputError(f"{picture.name}: the box is {box!r}, but must be [x, y, width, height]")
        middle = np.add(box[:2], np.divide(box[2:], 2))
        if not ((middle >= 0) & (middle <= picture.size)).all():
            raise InputError(f"{picture.name}: no face lies at {list(box)}")
        found = self._find(picture)
        if found is None:
            return self._whole(picture, wants)
        face = at_point(found, middle) or (
            self.finder and self.finder.find_in_box(picture, np.array(box, float))
        )
        if not face:
            raise InputError(f"{picture.name}: no face lies at {list(box)}")
        return self._aligned(picture, face, wants)

    def recut(self, stored: np.ndarray) -> Face | None:
        """The face in a stored portrait, found by this framing's detector and cut anew, if it is found."""
        picture = load_picture(stored, "portrait", colour=True)
        face = self.finder and at_point(self.finder.find(picture), portrait.LANDMARKS.mean(axis=0))
        return self._aligned(picture, face, "both") if face else None

    def _find(self, picture: Picture) -> list[Detection] | None:
        """The faces to cut out, or None if the picture is itself a crop."""
        if self.mode == "photos" and self.finder:
            return self.finder.find(picture)
        if picture.size in (self.size, self.native):
            return None
        width, height = self.native or self.size
        transposed = picture.size[::-1] in (self.size, self.native)
        found = (
            None if self.landmarks is None or (picture.bare and transposed) else self._find_in_photo(picture)
        )
        if picture.bare and not found:
            hint = "transpose it" if transposed else "resize it, or pass a Pillow image"
            raise InputError(
                f"{picture.name}: an array of shape {picture.size[::-1]} does not match "
                f"the gallery's crops of shape {(height, width)}; {hint}"
            )
        return found

    def _find_in_photo(self, picture: Picture) -> list[Detection] | None:
        """For a gallery of face crops: the faces of a photo, or None for a crop of another size."""
        width, height = self.native or self.size
        expected = np.multiply(self.landmarks or (), picture.size) - 0.5
        same_shape = _are_near(picture.size[0] * height, picture.size[1] * width)
        if same_shape and picture.size[0] * picture.size[1] <= 1.5 * min(width * height, 128**2):
            return None
        can_detect = extras.installed("photos")
        if same_shape:
            landmarks, likeness = settle(picture, expected, rough=True)
            if likeness >= (_SURELY_A_CROP if can_detect else _LIKELY_A_CROP) and _are_near(
                span(landmarks), span(expected)
            ):
                return None
        if not can_detect:
            if picture.bare or math.isclose(picture.size[0] * height, picture.size[1] * width, rel_tol=0.02):
                return None
            extras.require(
                "photos", f"{picture.name}: is not like the gallery's crops, and finding its faces"
            )
        found = (self.finder or best_finder(download=False)).find(picture)
        if len(found) == 1 and fills(found[0].landmarks, picture):
            return None if same_shape and _are_near(span(found[0].landmarks), span(expected)) else found
        return None if same_shape and not found else found

    def _whole(self, picture: Picture, wants: Wants) -> Face:
        scale = 2 * max(self.size[0] / picture.size[0], self.size[1] / picture.size[1])
        box, crop = [0, 0, *picture.size], resize(picture.grey_at(scale), self.size)
        if wants == "crop" or self.landmarks is None:
            return Face(box, crop)
        usual = np.multiply(self.landmarks, picture.size) - 0.5
        landmarks, likeness = settle(picture, usual)
        return Face(
            box,
            crop,
            portrait=portrait.from_picture(picture, landmarks if likeness >= _LIKELY_A_CROP else usual),
        )

    def _aligned(self, picture: Picture, face: Detection, wants: Wants) -> Face:
        # Crops that were squeezed into `size` need a photo's face squeezed likewise.
        width, height = self.native or self.size
        frame = self.size[0], min(max(1, round(self.size[0] * height / width)), MAX_CROP_SIDE)
        placement = similarity(np.multiply(self.landmarks or (), frame) - 0.5, face.landmarks)
        crop = resize(cut(picture, placement, frame, sharp=wants != "portrait"), self.size)
        low = np.clip(np.rint(face.box[:2]), 0, np.subtract(picture.size, 1))
        high = np.clip(np.rint(face.box[:2] + face.box[2:]), low + 1, picture.size)
        is_sure = self.detector == "yunet" or face.confidence >= _SURE_CASCADE
        landmarks = face.best_landmarks
        colour = None if wants == "crop" else portrait.from_picture(picture, landmarks)
        return Face([int(side) for side in (*low, *(high - low))], crop, landmarks, is_sure, colour)


def decide_framing(
    pictures: list[Picture],
    mode: str | None = None,
    size: tuple[int, int] | None = None,
    *,
    on_pixels: bool = False,
) -> Framing:
    """A new gallery's framing, from a sample of its first pictures and whatever the user chose.

    `on_pixels` says that a textbook method will compare pixels, so that faces of one size stay as they are.
    """
    mode, size = mode and checked_mode(mode), None if size is None else checked_size(size)
    if mode != "photos":
        if not pictures:
            raise InputError("there is no readable picture to start the gallery from")
        finder = best_finder(download=False) if extras.installed("photos") else None
        are_crops, landmarks = survey(pictures, None if mode else finder, on_pixels)
        if mode or are_crops:
            native = usual_size(pictures)
            size = size or size_within(native, _MAX_OWN_SIDE)
            if landmarks is None:
                return Framing("crops", size, native)
            return Framing("crops", size, native, _points(landmarks), finder)
    purpose = "finding faces in photos"
    extras.require("photos", purpose if mode else f"these look like photos (if not, give --crops); {purpose}")
    finder = best_finder(download=True)
    return Framing("photos", size or PHOTO_SIZE, PHOTO_SIZE, _points((LANDMARKS + 0.5) / PHOTO_SIZE), finder)


def checked_mode(mode: Any) -> str:
    if mode not in MODES:
        raise InputError(f"the mode must be crops or photos, not {mode!r}")
    return mode


def checked_size(size: Any) -> tuple[int, int]:
    """A crop's (width, height) as plain integers."""
    is_pair = isinstance(size, tuple | list) and len(size) == 2
    if not (is_pair and all(isinstance(side, int | np.integer) and side > 0 for side in size)):
        raise InputError(f"the size must be a positive whole width and height, not {size!r}")
    if max(size) > MAX_CROP_SIDE:
        raise LimitError(f"the size {size[0]}x{size[1]} is past the limit of {MAX_CROP_SIDE} pixels a side")
    return _pair(size)


def _are_near(first: float, second: float) -> bool:
    return max(first, second) < _TOLERANCE * min(first, second)


def _pair(size: Any) -> tuple[int, int]:
    width, height = size
    return int(width), int(height)


def _points(landmarks: Any) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in np.asarray(landmarks, float).reshape(5, 2).round(4).tolist())
