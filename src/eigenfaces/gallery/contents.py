"""What a gallery holds, as its users see it."""

from typing import Any, NamedTuple

import numpy as np

from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.store.faces import read_faces
from eigenfaces.store.records import Records


class Person(NamedTuple):
    name: str
    images: int
    learned: int  # how many of the images `learn` added

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "images": self.images} | (
            {"learned": self.learned} if self.learned else {}
        )


class EnrolledPicture(NamedTuple):
    id: int
    source: str  # the file that it was cut from
    learned: bool
    crop: np.ndarray  # empty in a gallery of vectors

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "source": self.source, "learned": self.learned}


def list_people(records: Records) -> list[Person]:
    return sorted(
        map(Person._make, records.head_count()), key=lambda person: (person.name.casefold(), person.name)
    )


def list_pictures(records: Records, framing: Framing | None, person: int) -> list[EnrolledPicture]:
    """A person's pictures in the order of enrolment."""
    pictures = sorted(records.pictures(person=person))
    ids = [picture.id for picture in pictures]
    crops = records.crops(ids, framing.size[::-1]) if framing else np.empty((len(ids), 0, 0), np.uint8)
    return [
        EnrolledPicture(picture.id, picture.source, picture.kind == "learned", crop)
        for picture, crop in zip(pictures, crops, strict=True)
    ]


def list_faces(records: Records, framing: Framing | None, person: int) -> dict[int, Face]:
    """A person's faces by their pictures' ids, in the order of enrolment."""
    ids = sorted(picture.id for picture in records.pictures(person=person))
    return dict(zip(ids, read_faces(records, framing, ids), strict=True)) if framing else {}
