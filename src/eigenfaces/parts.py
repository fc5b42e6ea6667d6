"""Finding and comparing faces with no gallery."""

import os
import warnings
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from eigenfaces.calibration.quality import flaws, quality
from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import ImageLike
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.networks import NETWORKS
from eigenfaces.recognition.identification import best_match
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.matching import match_readings
from eigenfaces.recognition.reading import Reader, SubjectReader, detected_widths, input_of, unfit_to_enrol
from eigenfaces.recognition.settings import Settings
from eigenfaces.recognition.setup import WITHOUT_NETWORK, Setup, set_up
from eigenfaces.recognition.transient import fit_snapshot


@dataclass(frozen=True, eq=False, kw_only=True)
class FoundFace(Face):
    """A face with its measures. A gallery of photos can enrol it as it is."""

    quality: float  # from 0 to 1; low for a blurred, tiny or covered face
    flaw: str | None  # why it is too poor to judge, if it is
    vector: np.ndarray = field(repr=False)  # its features, at unit length


def find_faces(image: ImageLike) -> list[FoundFace]:
    """Every face in a picture, the largest first: its box, five landmarks, aligned cut-outs and quality."""
    _, framing, extractor, _ = _photo_setup(None)
    assert framing
    reading = Reader(framing, extractor, to_keep=True).read(input_of(image))
    if (features := reading.features) is None:
        return []
    measures = zip(
        quality(extractor, features).tolist(),
        flaws(extractor, features, detected_widths(reading.faces)),
        extractor.vectors(features),
        strict=True,
    )
    return [
        FoundFace(**vars(face), quality=0.0 if flaw else measure, flaw=flaw, vector=vector)
        for face, (measure, flaw, vector) in zip(reading.faces, measures, strict=True)
    ]


def compare(
    first: ImageLike | Face,
    second: ImageLike | Face,
    *,
    method: str | None = None,
    false_accept_rate: float | None = None,
) -> Match:
    """Whether `second` shows the person of `first`: the match of its most alike face, `known` if so.

    `first` must show one person, as a picture to enrol must. The match calls them by its file's name.
    """
    setup = _photo_setup(method)
    setup = setup._replace(settings=setup.settings.with_options({"false_accept_rate": false_accept_rate}))
    assert setup.framing
    person = SubjectReader(setup.framing, setup.extractor).read(input_of(first))
    assert person.features is not None
    if problem := unfit_to_enrol(setup.extractor, person):
        raise InputError(f"{person.file or 'the first picture'}: {problem}")
    snapshot = fit_snapshot(setup, [person.file or "the first person"], [person.faces], [person.features])
    probe = Reader(setup.framing, setup.extractor).read(input_of(second))
    return best_match(match_readings(snapshot, [probe])[0])


def _photo_setup(method: str | None) -> Setup:
    setup = _loaded_setup(method, tuple(os.environ.get(network.variable) for network in NETWORKS.values()))
    if setup.notice:
        warnings.warn(WITHOUT_NETWORK, stacklevel=3)
    return setup


@lru_cache(maxsize=4)
def _loaded_setup(method: str | None, network_files: tuple[str | None, ...]) -> Setup:
    """The networks are fetched once, unless the user names other files."""
    return set_up(Settings(mode="photos").with_options({"method": method}), [])
