"""The user's word on scanned faces: storing it, enrolling from it, and taking it back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.gallery.change import Change, person_named
from eigenfaces.gallery.intake import enrol_face
from eigenfaces.gallery.model_update import Job, update_model
from eigenfaces.library.examples import Example, cut_faces, varied_faces
from eigenfaces.library.keeper import Keeper
from eigenfaces.recognition.scanned_names import given_person
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.names import clean_name
from eigenfaces.store.collection import KEPT_OUT, NO_GROUP, Collection, StoredFace, Verdict
from eigenfaces.store.records import StoredPicture, digest


class _Earlier(NamedTuple):
    verdicts: dict[int, Verdict]
    cluster: int | None


@dataclass
class Edit:
    """What a step did to so many `faces`, and what `Library.undo` needs to take it back."""

    faces: int = 0
    added: list[int] = field(default_factory=list)  # the ids of the pictures that it enrolled
    earlier: dict[int, _Earlier] = field(default_factory=dict, repr=False)  # by face
    withdrawn: dict[int, int] = field(default_factory=dict, repr=False)  # whom a face was enrolled as
    dropped: dict[int, str] = field(default_factory=dict, repr=False)  # people who lost their last picture

    @property
    def enrolled(self) -> int:
        return len(self.added)


def name_group(keeper: Keeper, group: int, name: str, progress: Progress | None) -> Edit:
    name = clean_name(name)
    with keeper.current(progress) as records:
        members = records.collection.members_of(group) if NO_GROUP < group < 2**63 else []
        verdicts, person = records.collection.verdicts([face.id for face in members]), records.person(name)
    by_kind = defaultdict(list)
    for face in members:
        own = verdicts.get(face.id, {})
        if person is None or own.get(person) != "no":
            by_kind[None if (given := given_person(own)) is None else own[given]].append(face)
    # Naming a group a second time corrects the first.
    if not (faces := by_kind[None] or by_kind["group"]):
        raise NotFoundError(f"there is no group {group} to name; `eigenfaces unnamed` lists the groups")
    return _give(keeper, faces, name, "group", progress)


def confirm(keeper: Keeper, ids: Iterable[int], name: str) -> Edit:
    with keeper.current() as records:
        faces = faces_with_ids(records.collection, ids)
    return _give(keeper, faces, clean_name(name), "yes")


def reject(keeper: Keeper, ids: Iterable[int], name: str) -> Edit:
    edit = Edit()
    with _changing(keeper) as change:
        collection, person = change.records.collection, person_named(change.records, name)
        for face, verdicts in _remember(edit, collection, faces_with_ids(collection, ids)):
            collection.save_verdicts(face.id, verdicts | {person: "no"})
            if face.cluster != KEPT_OUT and person in (face.person, given_person(verdicts)):
                collection.save_clusters([(face.id, NO_GROUP)])
            for picture in _pictures_of(change, face):
                if picture.person == person:
                    _withdraw(change, edit, face.id, picture)
    return edit


def ungroup(keeper: Keeper, ids: Iterable[int]) -> Edit:
    edit = Edit()
    with keeper.writer.database.write() as records:
        faces = _remember(edit, records.collection, faces_with_ids(records.collection, ids))
        records.collection.save_clusters((face.id, KEPT_OUT) for face, _ in faces)
    return edit


def undo(keeper: Keeper, edit: Edit) -> None:
    """Faces and people that have been forgotten since stay forgotten."""
    with keeper.writer.database.read() as records:
        faces = [face for face in map(records.collection.face, edit.withdrawn) if face]
    examples = cut_faces(keeper, faces)
    with _changing(keeper) as change:
        records, collection = change.records, change.records.collection
        names = edit.dropped | records.names()
        if edit.added:
            records.remove_pictures(edit.added)
            change.drop_people_without_pictures()
        for example in examples:
            if name := names.get(edit.withdrawn[example.face]):
                _enrol(change, Edit(), name, example, may_move=False)
        # Somebody who lost their last picture has a new key now.
        keys = {person: records.person(name) for person, name in names.items()}
        for face, (verdicts, cluster) in edit.earlier.items():
            if collection.face(face):
                collection.save_verdicts(
                    face, {key: kind for old, kind in verdicts.items() if (key := keys.get(old))}
                )
                collection.save_clusters([(face, cluster)])


def enrol_tags(keeper: Keeper, notes: list[str], progress: Progress | None) -> int:
    """Take over the names that scans have read from XMP. Returns the number of faces that got one."""
    database = keeper.writer.database
    with database.read() as records:
        if not records.collection.waiting_tags():
            return 0
    tagged = defaultdict(list)
    with keeper.current(progress) as records:
        collection = records.collection
        tags = collection.waiting_tags()
        verdicts = collection.verdicts(list(tags))
        # A tag still stands for a person who has been renamed here.
        names = {
            tag: tag if records.person(tag) else collection.name_tagged(tag) or tag
            for tag in set(tags.values())
        }
        for face in faces_with_ids(collection, tags):
            own, name = verdicts.get(face.id, {}), names[tags[face.id]]
            if "yes" not in own.values() and own.get(records.person(name) or 0) != "no":
                tagged[name].append(face)
    examples = {name: cut_faces(keeper, varied_faces(keeper, faces, name)) for name, faces in tagged.items()}
    edit = Edit()
    with _changing(keeper, progress) as change:
        for name, faces in tagged.items():
            if not _assign(change, edit, faces, name, "tag", examples[name]):
                file = next(iter(change.records.collection.photos.paths(faces[0].photo)), name)
                notes.append(f"{file}: {_cannot_enrol(name)}")
        change.records.collection.clear_tags(tags)
    return edit.faces


def faces_with_ids(collection: Collection, ids: Iterable[int]) -> list[StoredFace]:
    faces = []
    for number in dict.fromkeys(ids):
        if not (0 < number < 2**63 and (face := collection.face(int(number)))):
            raise NotFoundError(f"there is no face {number}; `find` and `unnamed` list the faces' ids")
        faces.append(face)
    return faces


def _give(
    keeper: Keeper, faces: Sequence[StoredFace], name: str, kind: Verdict, progress: Progress | None = None
) -> Edit:
    edit, examples = Edit(), cut_faces(keeper, varied_faces(keeper, faces, name))
    with _changing(keeper, progress) as change:
        if faces and not _assign(change, edit, faces, name, kind, examples):
            raise InputError(_cannot_enrol(name))
    keeper.catch_up(progress)
    return edit


@contextmanager
def _changing(keeper: Keeper, progress: Progress | None = None) -> Iterator[Change]:
    """One transaction. If no picture changes, neither does the gallery's revision, so other names stand."""
    with keeper.writer.database.write() as records:
        change = Change(records, keeper.writer.loader)
        yield change
        if change.added or change.must_refit:
            update_model(change, Job(progress=progress))
            change.finish()


def _assign(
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
        for picture in _pictures_of(change, face):
            if picture.person != records.person(name):
                _withdraw(change, edit, face.id, picture)
    for example in examples:
        if collection.face(example.face):
            _enrol(change, edit, name, example, may_move=kind == "yes")
    if (person := records.person(name)) is None:
        return False
    for face, verdicts in _remember(edit, collection, faces):
        denials: dict[int, Verdict] = {other: "no" for other, said in verdicts.items() if said == "no"}
        collection.save_verdicts(face.id, denials | {person: kind})
    return True


def _enrol(change: Change, edit: Edit, name: str, example: Example, *, may_move: bool) -> None:
    """Only with `may_move` is a picture taken from somebody whom it was enrolled as."""
    records, reading = change.records, example.reading
    for held in records.pictures(digest=digest(reading.faces[0].crop.tobytes())):
        if held.kind == "enrolled" and (held.person == records.person(name) or not may_move):
            return
        _withdraw(change, edit, example.face, held)
    is_at_hand = reading.identity == change.setup.extractor.identity
    features = reading.features[0] if reading.features is not None and is_at_hand else None
    picture = enrol_face(change, name, reading.faces[0], reading.file or "", features)
    records.collection.save_picture(example.face, picture)
    edit.added.append(picture)


def _remember(
    edit: Edit, collection: Collection, faces: Sequence[StoredFace]
) -> list[tuple[StoredFace, dict[int, Verdict]]]:
    """Note the state of those faces that are still there, and return each with its verdicts."""
    verdicts = collection.verdicts([face.id for face in faces])
    present = [(face, verdicts.get(face.id, {})) for face in faces if collection.face(face.id)]
    edit.earlier |= {face.id: _Earlier(own, face.cluster) for face, own in present}
    edit.faces += len(present)
    return present


def _pictures_of(change: Change, face: StoredFace) -> list[StoredPicture]:
    """The picture that was enrolled from a face, if it is still there."""
    return change.records.pictures(id=face.picture) if face.picture else []


def _withdraw(change: Change, edit: Edit, face: int, picture: StoredPicture) -> None:
    """Remove a picture that has the wrong name. Unlike `forget` this scrubs nothing, as the face stays."""
    records = change.records
    records.remove_pictures([picture.id])
    if picture.person:
        edit.withdrawn[face] = picture.person
        if not records.pictures(person=picture.person):
            edit.dropped[picture.person] = records.name(picture.person)
    change.drop_people_without_pictures()


def _cannot_enrol(name: str) -> str:
    return f"{name} could not be enrolled: the faces are too poor, or are enrolled under another name"
