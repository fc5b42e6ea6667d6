"""From the pictures of an enrolment to their crops, or the reason why there is none."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import EigenfacesError, InputError
from eigenfaces.imaging.decode import ImageLike, Picture, load_picture
from eigenfaces.imaging.framing import Face, Framing, decide_framing
from eigenfaces.imaging.video import is_clip
from eigenfaces.recognition.settings import Settings
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.runtime.spreading import spread
from eigenfaces.runtime.threads import Mapper
from eigenfaces.sources.inputs import Failure

_SAMPLE_PICTURES = 12


class Applicant(NamedTuple):
    """A picture to enrol. Without a name it is a counter-example."""

    name: str | None
    file: str
    image: ImageLike | Face  # a face is already cut
    box: Sequence[float] | None = None  # which face, in a photo of several


def first_framing(applicants: Sequence[Applicant], settings: Settings) -> Framing | None:
    """Decide between crops and photos from a sample that does not depend on the order. None if none opens."""
    ordered = sorted(
        applicants, key=lambda applicant: (applicant.name is None, applicant.name, applicant.file)
    )
    people = [applicant for applicant in ordered if applicant.name is not None] or ordered
    step = max(1, len(people) // _SAMPLE_PICTURES)
    shuffled = chain.from_iterable(people[start::step] for start in range(step))
    sample = list(islice(_readable(shuffled), _SAMPLE_PICTURES))
    return decide_framing(sample, settings.mode, settings.size) if sample else None


def with_stills(
    applicants: Iterable[Applicant], framing: Framing | None, failures: list[Failure]
) -> Iterator[Applicant]:
    """The applicants, with each video clip replaced by its best faces."""
    for applicant in applicants:
        if not is_clip(applicant.image):
            yield applicant
            continue
        from eigenfaces.video.clips import best_stills

        try:
            for seconds, face in best_stills(applicant.file, framing):
                yield Applicant(applicant.name, f"{applicant.file} at {seconds:.1f} s", face)
        except EigenfacesError as error:
            failures.append(Failure(applicant.file, str(error)))


def cut(
    applicants: Sequence[Applicant], framing: Framing | None, mapper: Mapper
) -> Iterator[np.ndarray | Failure]:
    """Each applicant's crop, in order."""
    return spread(partial(_cut_all, framing), applicants, mapper)


def _readable(applicants: Iterable[Applicant]) -> Iterator[Picture]:
    for applicant in applicants:
        with suppress(EigenfacesError):  # reported when its turn comes
            if is_clip(applicant.image):
                from eigenfaces.video.clips import first_frame

                yield first_frame(applicant.file)
            elif not isinstance(applicant.image, Face):
                yield load_picture(applicant.image, applicant.file)


def _cut_all(framing: Framing | None, applicants: Sequence[Applicant]) -> Iterator[np.ndarray | Failure]:
    return ordered_map(partial(_cut_one, framing), applicants)


def _cut_one(framing: Framing | None, applicant: Applicant) -> np.ndarray | Failure:
    if isinstance(applicant.image, Face):
        return applicant.image.crop
    try:
        picture = load_picture(applicant.image, applicant.file)
        if framing is None:
            raise InputError(f"{applicant.file}: changed while it was being read")
        if applicant.box is None:
            return framing.enrolment_face(picture).crop
        return _crop_at(framing, picture, applicant.box)
    except EigenfacesError as error:
        return Failure(applicant.file, str(error))


def _crop_at(framing: Framing, picture: Picture, box: Sequence[float]) -> np.ndarray:
    if np.shape(box) != (4,):
        raise InputError(f"{picture.name}: the box is {box!r}, but must be [x, y, width, height]")
    wanted = np.array(box[:2]) + np.array(box[2:]) / 2
    offsets = [
        (np.abs((wanted - face.box[:2]) / face.box[2:] - 0.5).max(), face.crop)
        for face in framing.faces(picture)
    ]
    inside = [(offset, crop) for offset, crop in offsets if offset <= 0.5]
    if not inside:
        raise InputError(f"{picture.name}: no face lies at {list(box)}")
    return min(inside, key=lambda pair: pair[0])[1]
