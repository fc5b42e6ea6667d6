"""The crops of an evaluation's pictures, each cut once however many folds and methods use it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eigenfaces.errors import EigenfacesError, InputError
from eigenfaces.evaluation.duplicates import fingerprint
from eigenfaces.evaluation.results import Sample
from eigenfaces.gallery.change import digest
from eigenfaces.gallery.cutting import Applicant, first_framing
from eigenfaces.imaging.decode import Picture, load_picture
from eigenfaces.imaging.framing import Face, Framing
from eigenfaces.recognition.settings import Settings
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure, Input


@dataclass(frozen=True, eq=False)
class Cut:
    """One face of a picture; `face` is None if there is none."""

    sample: Sample
    face: Face | None
    digest: bytes
    fingerprint: np.ndarray


@dataclass(frozen=True, eq=False)
class _Cuts:
    framing: Framing
    probe: Cut | Failure
    enrolled: Cut | Failure

    def hold_for(self, framing: Framing) -> bool:
        """Folds differ a little in where they expect a face, which is nothing to a picture taken whole."""
        face = self.probe.face if isinstance(self.probe, Cut) else None
        if face and face.landmarks is None and self.framing.detector == framing.detector:
            return (self.framing.mode, self.framing.size) == (framing.mode, framing.size)
        return self.framing == framing


class Cutter:
    """Cuts pictures, given by index, as a gallery would. Those that fail are left out and recorded."""

    def __init__(self, pictures: Sequence[Input], progress: Progress | None = None) -> None:
        self.pictures, self._progress = pictures, progress
        self.failures: dict[Failure, None] = {}  # an ordered set
        self._cuts: dict[int, _Cuts] = {}

    def framing(self, enrolled: Sequence[int], settings: Settings) -> Framing:
        """What a new gallery would decide from these pictures alone."""
        pictures = [self.pictures[index] for index in enrolled]
        applicants = [Applicant(picture.label, picture.file, picture.image) for picture in pictures]
        if (framing := first_framing(applicants, settings)) is None:
            for picture in pictures:
                load_picture(picture.image, picture.file)  # raises the cause
            raise InputError("there is no picture to enrol")
        return framing

    def enrolled(self, indices: Sequence[int], framing: Framing) -> dict[int, Cut]:
        """Each picture's subject."""
        return self._usable({index: cuts.enrolled for index, cuts in self._cut(indices, framing).items()})

    def probes(self, indices: Sequence[int], framing: Framing) -> dict[int, Cut]:
        """Each picture's face nearest the centre."""
        return self._usable({index: cuts.probe for index, cuts in self._cut(indices, framing).items()})

    def _usable(self, cuts: dict[int, Cut | Failure]) -> dict[int, Cut]:
        self.failures |= dict.fromkeys(cut for cut in cuts.values() if isinstance(cut, Failure))
        return {index: cut for index, cut in cuts.items() if isinstance(cut, Cut)}

    def _cut(self, indices: Sequence[int], framing: Framing) -> dict[int, _Cuts]:
        todo = [
            index for index in indices if not (index in self._cuts and self._cuts[index].hold_for(framing))
        ]
        results = ordered_map(partial(_cut_both_ways, framing), [self.pictures[index] for index in todo])
        for done, (index, cuts) in enumerate(zip(todo, results, strict=True), 1):
            self._cuts[index] = cuts
            if self._progress:
                self._progress("Reading", done, len(todo))
        return {index: self._cuts[index] for index in indices}


def central_face(faces: Sequence[Face], size: tuple[int, int]) -> Face | None:
    """The face nearest the centre of a picture of `size` (width, height)."""

    def offset(face: Face) -> float:
        x, y, width, height = face.box
        return (2 * x + width - size[0]) ** 2 + (2 * y + height - size[1]) ** 2

    return min(faces, key=offset, default=None)


def _cut_both_ways(framing: Framing, source: Input) -> _Cuts:
    try:
        picture = load_picture(source.image, source.file)
        faces = framing.faces(picture)
    except EigenfacesError as error:
        failure = Failure(source.file, str(error))
        return _Cuts(framing, failure, failure)
    blank = Cut(Sample(source.file, source.label, None), None, b"", fingerprint(picture.preview))
    probe = _with_face(blank, central_face(faces, picture.size))
    return _Cuts(framing, probe, probe if len(faces) == 1 else _subject(blank, framing, picture))


def _subject(blank: Cut, framing: Framing, picture: Picture) -> Cut | Failure:
    try:
        return _with_face(blank, framing.enrolment_face(picture))
    except EigenfacesError as error:
        return Failure(blank.sample.file, str(error))


def _with_face(blank: Cut, face: Face | None) -> Cut:
    if face is None:
        return blank
    return replace(blank, sample=blank.sample._replace(crop=face.crop), face=face, digest=digest(face.crop))
