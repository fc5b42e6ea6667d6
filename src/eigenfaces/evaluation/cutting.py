"""An evaluation's faces and their features, each read once however many folds and methods use it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import EigenfacesError, InputError
from eigenfaces.evaluation.results import Sample
from eigenfaces.features.extractor import Extractor
from eigenfaces.imaging.face import Face, Wants
from eigenfaces.recognition.reading import Reader, describe
from eigenfaces.recognition.setup import Setup
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure, Input
from eigenfaces.store.records import digest


@dataclass(frozen=True, eq=False)
class Cut:
    """One face of a picture, or one of the user's vectors. A picture with no face has no features."""

    sample: Sample
    face: Face | None = None
    digest: bytes = b""
    features: dict[str, np.ndarray] = field(default_factory=dict)  # by the extractor's name


class Cuts(NamedTuple):
    """Each input as a probe (the face nearest the centre) and as enrolled (the picture's subject)."""

    probes: Sequence[Cut | Failure]
    enrolled: Sequence[Cut | Failure]


def cut_all(inputs: Sequence[Input], setups: Sequence[Setup], progress: Progress | None = None) -> Cuts:
    """Describe the inputs for all of these setups, which share one framing."""
    extractors = tuple({setup.extractor.name: setup.extractor for setup in setups}.values())
    if (framing := setups[0].framing) is None:
        vectors = [_vector(item, extractors[0]) for item in inputs]
        return Cuts(vectors, vectors)
    both = []
    for pair in ordered_map(_Cutter(framing, None, extractors=extractors).cut, inputs):
        both.append(pair)
        if progress:
            progress("Reading", len(both), len(inputs))
    return Cuts(*zip(*both, strict=True))


def usable(cuts: Sequence[Cut | Failure], indices: Sequence[int], failures: list[Failure]) -> dict[int, Cut]:
    """The cuts with these indices. Those that failed are added to `failures`."""
    failures += [cut for index in indices if isinstance(cut := cuts[index], Failure)]
    return {index: cut for index in indices if isinstance(cut := cuts[index], Cut)}


def stacked(cuts: Sequence[Cut], extractor: Extractor) -> np.ndarray:
    """Their features (n, d)."""
    return np.array([cut.features[extractor.name] for cut in cuts])


def central_face(faces: Sequence[Face], size: tuple[int, int]) -> Face | None:
    """The face nearest the centre of a picture of `size` (width, height)."""

    def offset(face: Face) -> float:
        x, y, width, height = face.box
        return (2 * x + width - size[0]) ** 2 + (2 * y + height - size[1]) ** 2

    return min(faces, key=offset, default=None)


@dataclass(frozen=True)
class _Cutter(Reader):
    """Finds all of a picture's faces, but describes only the one or two that an evaluation uses."""

    extractors: Sequence[Extractor] = ()

    @property
    def wants(self) -> Wants:
        return "both" if any(each.wants == "portrait" for each in self.extractors) else "crop"

    def cut(self, item: Input) -> tuple[Cut | Failure, Cut | Failure]:
        try:
            reading = self.read(item)
        except EigenfacesError as error:
            return (Failure(item.file, str(error)),) * 2
        size = reading.size or self.framing.size
        central = central_face(reading.faces, size)
        probe = self._described(item, central) if central else Cut(Sample(item.file, item.label, None))
        try:
            subject = self.framing.subject(reading.faces, size, item.file)
        except InputError as error:
            return probe, Failure(item.file, str(error))
        return probe, probe if subject is central else self._described(item, subject)

    def _described(self, item: Input, face: Face) -> Cut:
        features = {each.name: describe(each, self.framing, [face])[0] for each in self.extractors}
        sample = Sample(item.file, item.label, face.crop)
        return Cut(sample, replace(face, portrait=None), digest(face.crop.tobytes()), features)


def _vector(item: Input, extractor: Extractor) -> Cut:
    vector = np.asarray(item.image)
    return Cut(Sample(item.file, item.label, None), None, digest(vector.tobytes()), {extractor.name: vector})
