"""Choosing a varied few of a person's scanned faces to enrol."""

from collections.abc import Sequence
from contextlib import suppress
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eigenfaces.calibration.quality import flaws
from eigenfaces.errors import InputError
from eigenfaces.library.catalogue import Catalogue
from eigenfaces.library.sidecars import stamp
from eigenfaces.recognition.reading import Reader, Reading
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.sampling import thinned
from eigenfaces.sources.inputs import Input
from eigenfaces.store.collection import StoredFace

MOST_ENROLLED = 10
_MOST_COMPARED = 1000
# Examples come from this share of the faces, those nearest their mean. Somebody else's would lie further out.
_CENTRAL_SHARE = 0.8


class Example(NamedTuple):
    """A scanned face, cut for enrolling."""

    face: int
    reading: Reading


def varied_faces(catalogue: Catalogue, faces: Sequence[StoredFace], name: str) -> list[StoredFace]:
    """Clear, typical faces that differ from each other, and that do not have the name yet."""
    packer, faces = catalogue.packer(), thinned(list(faces), _MOST_COMPARED)
    with catalogue.database.read() as records:
        contents = records.collection.features([face.id for face in faces], packer.kind)
        person = records.person(name)
    if not (faces := [face for face in faces if face.id in contents]):
        return []
    features = packer.features([contents[face.id] for face in faces])
    clear = [
        row for row, flaw in enumerate(flaws(packer.extractor, features, packer.widths(faces))) if not flaw
    ]
    if not clear:
        return []
    vectors = packer.extractor.vectors(features).astype(np.float32)
    from_mean = np.linalg.norm(vectors - vectors[clear].mean(axis=0), axis=1)
    central = sorted(clear, key=from_mean.__getitem__)[: ceil(_CENTRAL_SHARE * len(clear))]
    rows = [row for row in central if person is None or faces[row].person != person]
    # Farthest-point sampling, from the most typical face on.
    chosen, gaps = list[StoredFace](), np.full(len(rows), np.inf)
    while len(chosen) < MOST_ENROLLED and gaps.any():
        row = rows[gaps.argmax()]
        chosen.append(faces[row])
        gaps = np.minimum(gaps, np.linalg.norm(vectors[rows] - vectors[row], axis=1))
    return chosen


def cut_faces(catalogue: Catalogue, faces: Sequence[StoredFace]) -> list[Example]:
    """The faces as `enroll` would cut them from their photos, or from their thumbnails if those are away."""
    packer, sources = catalogue.packer(), {}
    with catalogue.database.read() as records:
        photos = records.collection.photos
        for face in faces:
            stamps = {path: file.stamp for path in photos.paths(face.photo) if (file := photos.file(path))}
            sources[face.id] = stamps, records.collection.thumbnail(face.id)

    def cut(stored: StoredFace) -> Example | None:
        stamps, thumbnail = sources[stored.id]
        reader = Reader(packer.framing, packer.extractor, box=stored.box, to_keep=True)
        for path in stamps:
            if stamp(path) == stamps[path]:
                with suppress(InputError):
                    return Example(stored.id, reader.read(Input(Path(path), path)))
        face = packer.from_thumbnail(thumbnail)
        return Example(stored.id, reader.read(Input(face, next(iter(stamps), "")))) if face else None

    return [example for example in ordered_map(cut, faces) if example]
