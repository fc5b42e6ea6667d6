"""What a gallery holds, as its users see it."""

from typing import Any, NamedTuple

import numpy as np

from eigenfaces.recognition.snapshot import Snapshots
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
    crop: np.ndarray

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "source": self.source, "learned": self.learned}


def list_people(records: Records) -> list[Person]:
    return sorted(
        map(Person._make, records.head_count()), key=lambda person: (person.name.casefold(), person.name)
    )


def list_pictures(records: Records, snapshots: Snapshots, person: int) -> list[EnrolledPicture]:
    """A person's pictures in the order of enrolment."""
    framing = snapshots.framing(records.settings())
    pictures = sorted(records.pictures(person=person))
    crops = records.crops([picture.id for picture in pictures], framing.size[::-1] if framing else ())
    return [
        EnrolledPicture(picture.id, picture.source, picture.kind == "learned", crop)
        for picture, crop in zip(pictures, crops, strict=True)
    ]
