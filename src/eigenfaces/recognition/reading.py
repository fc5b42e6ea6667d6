"""The one loop that turns inputs into faces and their features."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from eigenfaces.calibration.quality import flaws
from eigenfaces.errors import InputError, MissingExtraError
from eigenfaces.features.extractor import Extractor
from eigenfaces.imaging import portrait
from eigenfaces.imaging.decode import ImageLike, Picture
from eigenfaces.imaging.face import Face, Wants
from eigenfaces.imaging.framing import Framing
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.sources.inputs import Input, file_of
from eigenfaces.wording import counted

HOLDS_VECTORS = "holds vectors, not pictures; use `enroll_vectors` and `identify_vectors`"


class Reading(NamedTuple):
    """What one input held: its faces, the largest first, or the problem that kept it from being read."""

    file: str | None
    faces: Sequence[Face] = ()
    features: np.ndarray | None = None  # (faces, d)
    identity: str | None = None  # of the extractor that gave the features
    size: tuple[int, int] | None = None  # the upright picture's width and height
    problem: str | None = None  # names the file and the cause


@dataclass(frozen=True)
class Reader:
    """Finds faces as `framing` says, and describes them unless `extractor` is None. Picklable.

    `box` or `number` (from 1, the largest first) picks one face of each picture. With `to_keep`, faces are
    cut with all that a gallery stores of them. Subclasses choose other faces in `find`.
    """

    framing: Framing
    extractor: Extractor | None
    box: Sequence[float] | None = None
    number: int | None = None
    to_keep: bool = False

    def __post_init__(self) -> None:
        if self.box is not None and self.number is not None:
            raise InputError("choose a face by its box or by its number, not both")
        if not isinstance(self.number, Integral | None):
            raise InputError(f"a face is chosen by its number, from 1, not by {self.number!r}")
        if self.box is not None and not _is_box(self.box):
            raise InputError(f"the box is {self.box!r}, but must be [x, y, width, height]")

    @property
    def wants(self) -> Wants:
        needed = self.extractor.wants if self.extractor else "crop"
        return "both" if self.to_keep and (self.framing.mode == "photos" or needed == "portrait") else needed

    def read_all(self, inputs: Iterable[Input]) -> Iterator[Reading]:
        """Each input's reading in turn, on threads. A bad input gives a reading with its `problem`."""
        return ordered_map(self._read_or_report, inputs)

    def read(self, item: Input) -> Reading:
        """One input's reading. Its image may be a `Face` that is already cut."""
        if item.problem:
            raise InputError(item.problem)
        if isinstance(item.image, Face):
            faces, size = [item.image], None
        else:
            picture = self.framing.load(item.image, item.file or None, self.wants)
            faces, size = self.find(picture), picture.size
        if not (faces and self.extractor):
            return Reading(item.file or None, faces, size=size)
        features = describe(self.extractor, self.framing, faces)
        return Reading(item.file or None, faces, features, self.extractor.identity, size)

    def find(self, picture: Picture) -> list[Face]:
        if self.box is not None:
            return [self.framing.face_at(picture, self.box, self.wants)]
        faces = self.framing.faces(picture, self.wants)
        if self.number is None:
            return faces
        if not 1 <= self.number <= len(faces):
            found = counted(len(faces), "face")
            raise InputError(f"{picture.name}: has {found}, so there is no face {self.number}")
        return [faces[self.number - 1]]

    def _read_or_report(self, item: Input) -> Reading:
        try:
            return self.read(item)
        except (InputError, MissingExtraError) as error:
            # A missing extra, or too little memory, is not the file's fault, and does not name it.
            start = "" if item.problem or str(error).startswith(item.file) else f"{item.file}: "
            return Reading(item.file, problem=f"{start}{error}")


class SubjectReader(Reader):
    """Takes one face from each picture: the chosen one, or else the one that is clearly its subject."""

    def find(self, picture: Picture) -> list[Face]:
        if self.box is None and self.number is None:
            return [self.framing.enrolment_face(picture, self.wants)]
        return super().find(picture)


def input_of(image: ImageLike | Face) -> Input:
    """One picture in a path or in memory, or a face that is already cut."""
    return Input(image, "" if isinstance(image, Face) else file_of(image) or "")


def unfit_to_enrol(extractor: Extractor, reading: Reading) -> str | None:
    """Why the one face that was read is too poor to stand for a person."""
    assert reading.features is not None
    (flaw,) = flaws(extractor, reading.features, detected_widths(reading.faces))
    return flaw and f"the face is {flaw}"


def describe(extractor: Extractor, framing: Framing, faces: Sequence[Face]) -> np.ndarray:
    """The features (n, d) of faces that were cut by this framing."""
    return extractor.describe_faces([as_wanted(extractor, framing, face) for face in faces])


def as_wanted(extractor: Extractor, framing: Framing, face: Face) -> Face:
    """The face with the image that the extractor reads. A crop stands in for a portrait that was not kept."""
    if extractor.wants == "crop" or face.portrait is not None or framing.landmarks is None:
        return face
    return replace(face, portrait=portrait.from_crop(face.crop, np.array(framing.landmarks)))


def detected_widths(faces: Sequence[Face]) -> list[int | None]:
    """Each face's width in its photo's pixels; None for a picture that was taken whole."""
    return [None if face.landmarks is None else face.box[2] for face in faces]


def _is_box(box: Any) -> bool:
    try:
        sides = np.asarray(box, float)
    except (TypeError, ValueError):
        return False
    return sides.shape == (4,) and bool(np.isfinite(sides).all() and (sides[2:] > 0).all())
