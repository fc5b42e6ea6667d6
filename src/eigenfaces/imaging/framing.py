"""From a picture to the crops that a gallery compares: taken whole, or found and aligned."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenfaces import extras
from eigenfaces.errors import InputError, LimitError, StoreError
from eigenfaces.imaging.align import cut, similarity
from eigenfaces.imaging.decode import Picture, resize
from eigenfaces.imaging.detection import Detection
from eigenfaces.imaging.detector_files import best_detector
from eigenfaces.imaging.finder import DETECTORS, Finder
from eigenfaces.imaging.survey import are_thumbnails, fills, survey, usual_size
from eigenfaces.imaging.template import LANDMARKS, PHOTO_SIZE

MODES = ("crops", "photos")
MAX_CROP_SIDE = 2048

# An enrolment photo's subject must outweigh every other face by this much.
_DOMINANCE = 2.0
# A crop's proportions may differ from the gallery's by this factor.
_STRETCH = 1.35


@dataclass(frozen=True, eq=False)
class Face:
    """`box` is [x, y, width, height] and `landmarks` (5, 2), in the upright picture; `crop` is uint8 (h, w).

    A picture taken whole has no landmarks, and a confidence of 1.
    """

    box: list[int]
    crop: np.ndarray = field(repr=False)
    landmarks: np.ndarray | None = field(default=None, repr=False)
    confidence: float = 1.0


@dataclass(frozen=True)
class Framing:
    """How a gallery turns pictures into crops of `size` (width, height). Picklable and thread-safe.

    `landmarks` is where a face lies in a crop. Crops of faces have them too, so that a photo can be cut to
    match; crops of other things have neither landmarks nor a detector.
    """

    mode: str
    size: tuple[int, int]
    landmarks: tuple[tuple[float, float], ...] | None = None
    finder: Finder | None = field(default=None, compare=False, repr=False)

    @property
    def detector(self) -> str | None:
        return self.finder.name if self.finder else None

    @property
    def detector_file(self) -> bytes | None:
        return self.finder.file if self.finder else None

    def to_settings(self) -> dict[str, Any]:
        landmarks = self.landmarks and [list(point) for point in self.landmarks]
        return {"mode": self.mode, "size": list(self.size), "detector": self.detector, "landmarks": landmarks}

    @classmethod
    def from_settings(cls, settings: dict[str, Any], read_detector: Callable[[], bytes]) -> "Framing":
        """The inverse of `to_settings`. The detector's file is read when a picture first needs it."""
        try:
            mode, name = settings["mode"], settings["detector"]
            _check_options(mode, settings["size"])
            if name not in (DETECTORS if mode == "photos" else (*DETECTORS, None)):
                raise ValueError(f"unknown detector {name!r}")
            size = int(settings["size"][0]), int(settings["size"][1])
            if name is None:
                return cls(mode, size)
            return cls(mode, size, _points(settings["landmarks"]), Finder(name, read_detector))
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

    def faces(self, picture: Picture) -> list[Face]:
        """The picture's faces, the largest first."""
        found = self._find(picture)
        return [self._whole(picture)] if found is None else [self._aligned(picture, face) for face in found]

    def enrolment_face(self, picture: Picture) -> Face:
        """The picture's one face, or the one that is clearly its subject."""
        found = self._find(picture)
        if found is None:
            return self._whole(picture)
        if not found:
            raise InputError(
                f"{picture.name}: no face was found; to take pictures whole, start a gallery with --crops"
                if self.mode == "photos"
                else f"{picture.name}: holds no face, and is not shaped like the gallery's crops"
            )
        found.sort(key=lambda face: -_prominence(face, picture))
        if found[1:] and _prominence(found[0], picture) < _DOMINANCE * _prominence(found[1], picture):
            raise InputError(
                f"{picture.name}: holds {len(found)} faces, none clearly the subject; crop it to one person"
            )
        return self._aligned(picture, found[0])

    def _find(self, picture: Picture) -> list[Detection] | None:
        """The faces to cut out, or None if the picture is itself a crop."""
        if self.mode == "photos" and self.finder:
            return self.finder.find(picture)
        if picture.size == self.size:
            return None
        width, height = self.size
        stretch = math.exp(abs(math.log(picture.size[0] * height / (picture.size[1] * width))))
        small = picture.size[0] * picture.size[1] <= 1.5 * width * height
        found: list[Detection] | None = None
        if self.finder and not (small and stretch < _STRETCH):
            found = self.finder.find(picture)
            if (len(found) == 1 and fills(found[0], picture)) or (not found and stretch < _STRETCH):
                found = None
        if picture.bare and not found:
            hint = "transpose it" if picture.size == (height, width) else "resize it, or pass a Pillow image"
            raise InputError(
                f"{picture.name}: an array of shape {picture.size[::-1]} does not match "
                f"the gallery's crops of shape {(height, width)}; {hint}"
            )
        return found

    def _whole(self, picture: Picture) -> Face:
        scale = 2 * max(self.size[0] / picture.size[0], self.size[1] / picture.size[1])
        return Face([0, 0, *picture.size], resize(picture.grey_at(scale), self.size))

    def _aligned(self, picture: Picture, face: Detection) -> Face:
        crop = cut(picture, similarity(np.array(self.landmarks), face.landmarks), self.size)
        low = np.clip(np.rint(face.box[:2]), 0, np.subtract(picture.size, 1))
        high = np.clip(np.rint(face.box[:2] + face.box[2:]), low + 1, picture.size)
        return Face([int(side) for side in (*low, *(high - low))], crop, face.landmarks, face.confidence)


def decide_framing(
    pictures: list[Picture], mode: str | None = None, size: tuple[int, int] | None = None
) -> Framing:
    """A new gallery's framing, from a sample of its first pictures and whatever the user chose."""
    _check_options(mode, size)
    size = None if size is None else (int(size[0]), int(size[1]))
    if mode != "photos":
        if not pictures:
            raise InputError("there is no readable picture to start the gallery from")
        finder = None
        if extras.installed("photos") and not are_thumbnails(pictures):
            finder = Finder(*best_detector(download=False))
        seen = survey(pictures, finder)
        if mode == "crops" or seen.are_crops:
            size = size or usual_size(pictures)
            if seen.landmarks is None:
                return Framing("crops", size)
            return Framing("crops", size, _points(seen.landmarks * size - 0.5), finder)
    purpose = "finding faces in photos"
    extras.require("photos", purpose if mode else f"these look like photos (if not, give --crops); {purpose}")
    size = size or PHOTO_SIZE
    scale = min(np.divide(size, PHOTO_SIZE))
    landmarks = (LANDMARKS - np.subtract(PHOTO_SIZE, 1) / 2) * scale + np.subtract(size, 1) / 2
    return Framing("photos", size, _points(landmarks), Finder(*best_detector(download=True)))


def _prominence(face: Detection, picture: Picture) -> float:
    """A face's area, discounted with its distance from the middle, where photographers put their subject."""
    offset = (face.centre - np.divide(picture.size, 2)) / picture.size
    return face.area * math.exp(-8 * float(offset @ offset))


def _points(landmarks: Any) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in np.asarray(landmarks, float).reshape(5, 2).round(2).tolist())


def _check_options(mode: str | None, size: Any) -> None:
    if mode not in (*MODES, None):
        raise InputError(f"the mode must be crops or photos, not {mode!r}")
    if size is None:
        return
    if np.shape(size) != (2,) or not all(isinstance(side, int | np.integer) and side > 0 for side in size):
        raise InputError(f"the size must be a positive whole width and height, not {size!r}")
    if max(size) > MAX_CROP_SIDE:
        raise LimitError(f"the size {size[0]}x{size[1]} is past the limit of {MAX_CROP_SIDE} pixels a side")
