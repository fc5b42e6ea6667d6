"""A face as the parts that a gallery stores, and back."""

from collections.abc import Sequence

import numpy as np

from eigenfaces.features.extractor import Extractor
from eigenfaces.imaging import portrait
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.store.records import Records
from eigenfaces.store.schema import Part

_NUMBERS = np.dtype("<f4")


def face_parts(face: Face) -> dict[Part, bytes]:
    parts: dict[Part, bytes] = {"crops": face.crop.tobytes()}
    if face.landmarks is not None:
        parts["places"] = number_bytes(np.concatenate([face.box, face.landmarks], axis=None))
    if face.portrait is not None:
        parts["portraits"] = portrait.encode(face.portrait)
    return parts


def number_bytes(numbers: np.ndarray) -> bytes:
    return numbers.astype(_NUMBERS).tobytes()


def read_faces(records: Records, framing: Framing, ids: Sequence[int]) -> list[Face]:
    """Stored faces as they were cut. Those of crop galleries, and of format 1, have no portrait."""
    faces = []
    for picture, crop in zip(ids, records.crops(ids, framing.size[::-1]), strict=True):
        box, landmarks = [0, 0, *framing.size], None
        if place := records.part("places", picture):
            numbers = np.frombuffer(place, _NUMBERS)
            box, landmarks = numbers[:4].astype(int).tolist(), numbers[4:].reshape(5, 2)
        encoded = records.part("portraits", picture)
        faces.append(Face(box, crop, landmarks, portrait=portrait.decode(encoded) if encoded else None))
    return faces


def read_features(
    records: Records, framing: Framing | None, extractor: Extractor, ids: Sequence[int]
) -> np.ndarray:
    """The features (n, d) of stored pictures: those that the gallery keeps, or else their crops' own."""
    if framing and not extractor.is_stored:
        return extractor.describe(records.crops(ids, framing.size[::-1]))
    rows = []
    for picture in ids:
        if not (stored := records.part("features", picture)):
            raise records.damaged_picture(picture, is_lost=framing is None)
        rows.append(np.frombuffer(stored, _NUMBERS))
    return np.array(rows)
