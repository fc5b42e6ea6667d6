"""Giving scanned faces to a person inside one transaction, with a record of how to undo it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from eigenfaces.gallery.change import Change
from eigenfaces.gallery.intake import enrol_face
from eigenfaces.gallery.model_update import Job, update_model
from eigenfaces.library.catalogue import Catalogue
from eigenfaces.library.examples import Example
from eigenfaces.runtime.progress import Progress
from eigenfaces.store.collection import Collection, StoredFace, Verdict
from eigenfaces.store.records import StoredPicture, digest


class _Earlier(NamedTuple):
    verdicts: dict[int, Verdict]
    cluster: int | None


@dataclass
class Edit:
    """How many `faces` a step changed, and what `Library.undo` needs to take it back."""

    faces: int = 0
    added: list[int] = field(default_factory=list)  # the ids of the pictures that it enrolled
    earlier: dict[int, _Earlier] = field(default_factory=dict, repr=False)  # by face
    withdrawn: dict[int, int] = field(default_factory=dict, repr=False)  # whom a face was enrolled as
    dropped: dict[int, str] = field(default_factory=dict, repr=False)  # people who lost their last picture

    @property
    def enrolled(self) -> int:
        return len(self.added)


@contextmanager
def changing(catalogue: Catalogue, progress: Progress | None = None) -> Iterator[Change]:
    """One transaction. The gallery is refitted, and its faces judged anew, only if a picture changes."""
    with catalogue.database.write() as records:
        change = Change(records, catalogue.writer.loader)
        yield change
        if change.added or change.must_refit:
            update_model(change, Job(progress=progress))
            change.finish()


def assign(
    change: Change,
    edit: Edit,
    faces: Sequence[StoredFace],
    name: str,
    kind: Verdict,
    examples: Sequence[Example],
) -> bool:
    """False if the name is new and none of the examples could be enrolled."""
    records, collection = change.records, change.records.collection
    if not (examples or records.person(name)):
        return False
    for face in faces:
        for picture in pictures_of(change, face):
            if picture.person != records.person(name):
                withdraw(change, edit, face.id, picture)
    for example in examples:
        if collection.face(example.face):
            enrol_example(change, edit, name, example, may_move=kind == "yes")
    if (person := records.person(name)) is None:
        return False
    for face, verdicts in remember(edit, collection, faces):
        denials: dict[int, Verdict] = {other: "no" for other, said in verdicts.items() if said == "no"}
        collection.save_verdicts(face.id, denials | {person: kind})
    return True


def enrol_example(change: Change, edit: Edit, name: str, example: Example, *, may_move: bool) -> None:
    """Only with `may_move` is a picture taken from somebody whom it was enrolled as."""
    records, reading = change.records, example.reading
    for held in records.pictures(digest=digest(reading.faces[0].crop.tobytes())):
        if held.kind == "enrolled" and (held.person == records.person(name) or not may_move):
            return
        withdraw(change, edit, example.face, held)
    is_at_hand = reading.identity == change.setup.extractor.identity
    features = reading.features[0] if reading.features is not None and is_at_hand else None
    picture = enrol_face(change, name, reading.faces[0], reading.file or "", features)
    records.collection.save_picture(example.face, picture)
    edit.added.append(picture)


def remember(
    edit: Edit, collection: Collection, faces: Sequence[StoredFace]
) -> list[tuple[StoredFace, dict[int, Verdict]]]:
    """Note the state of those faces that are still there, and return each with its verdicts."""
    verdicts = collection.verdicts([face.id for face in faces])
    present = [(face, verdicts.get(face.id, {})) for face in faces if collection.face(face.id)]
    edit.earlier |= {face.id: _Earlier(own, face.cluster) for face, own in present}
    edit.faces += len(present)
    return present


def pictures_of(change: Change, face: StoredFace) -> list[StoredPicture]:
    """The picture that was enrolled from a face, if it is still there."""
    return change.records.pictures(id=face.picture) if face.picture else []


def withdraw(change: Change, edit: Edit, face: int, picture: StoredPicture) -> None:
    """Remove a picture that has the wrong name. Unlike `forget` this scrubs nothing, as the face stays."""
    records = change.records
    records.remove_pictures([picture.id])
    if picture.person:
        edit.withdrawn[face] = picture.person
        if not records.pictures(person=picture.person):
            edit.dropped[picture.person] = records.name(picture.person)
    change.drop_people_without_pictures()


def cannot_enrol(name: str) -> str:
    return f"{name} could not be enrolled: the faces are too poor, or are enrolled under another name"
