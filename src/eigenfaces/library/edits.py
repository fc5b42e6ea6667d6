"""What a user can say about scanned faces: name, confirm, reject and ungroup, and undo any of these."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.gallery.change import person_named
from eigenfaces.library.assigning import (
    Edit,
    assign,
    cannot_enrol,
    changing,
    enrol_example,
    pictures_of,
    remember,
    withdraw,
)
from eigenfaces.library.catalogue import Catalogue
from eigenfaces.library.examples import cut_faces, varied_faces
from eigenfaces.recognition.scanned_names import given_person
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.names import clean_name
from eigenfaces.store.collection import KEPT_OUT, NO_GROUP, Collection, StoredFace, Verdict


def name_group(catalogue: Catalogue, group: int, name: str, progress: Progress | None) -> Edit:
    name = clean_name(name)
    with catalogue.current(progress) as records:
        members = records.collection.members_of(group) if group > NO_GROUP else []
        verdicts, person = records.collection.verdicts([face.id for face in members]), records.person(name)
    by_kind = defaultdict(list)
    for face in members:
        own = verdicts.get(face.id, {})
        if person is None or own.get(person) != "no":
            by_kind[None if (given := given_person(own)) is None else own[given]].append(face)
    # Naming a group a second time corrects the first.
    if not (faces := by_kind[None] or by_kind["group"]):
        raise NotFoundError(f"there is no group {group} to name; `eigenfaces unnamed` lists the groups")
    return _give_name(catalogue, faces, name, "group", progress)


def confirm(catalogue: Catalogue, ids: Iterable[int], name: str) -> Edit:
    with catalogue.current() as records:
        faces = faces_with_ids(records.collection, ids)
    return _give_name(catalogue, faces, clean_name(name), "yes")


def reject(catalogue: Catalogue, ids: Iterable[int], name: str) -> Edit:
    edit = Edit()
    with changing(catalogue) as change:
        collection, person = change.records.collection, person_named(change.records, name)
        for face, verdicts in remember(edit, collection, faces_with_ids(collection, ids)):
            collection.save_verdicts(face.id, verdicts | {person: "no"})
            if face.cluster != KEPT_OUT and person in (face.person, given_person(verdicts)):
                collection.save_clusters([(face.id, NO_GROUP)])
            for picture in pictures_of(change, face):
                if picture.person == person:
                    withdraw(change, edit, face.id, picture)
    return edit


def ungroup(catalogue: Catalogue, ids: Iterable[int]) -> Edit:
    edit = Edit()
    with catalogue.database.write() as records:
        faces = remember(edit, records.collection, faces_with_ids(records.collection, ids))
        records.collection.save_clusters((face.id, KEPT_OUT) for face, _ in faces)
    return edit


def undo(catalogue: Catalogue, edit: Edit) -> None:
    """Faces and people that have been forgotten since stay forgotten."""
    with catalogue.database.read() as records:
        faces = [face for face in map(records.collection.face, edit.withdrawn) if face]
    examples = cut_faces(catalogue, faces)
    with changing(catalogue) as change:
        records, collection = change.records, change.records.collection
        names = edit.dropped | records.names()
        if edit.added:
            records.remove_pictures(edit.added)
            change.drop_people_without_pictures()
        for example in examples:
            if name := names.get(edit.withdrawn[example.face]):
                enrol_example(change, Edit(), name, example, may_move=False)
        # Somebody who lost their last picture has a new key now.
        keys = {person: records.person(name) for person, name in names.items()}
        for face, (verdicts, cluster) in edit.earlier.items():
            if collection.face(face):
                collection.save_verdicts(
                    face, {key: kind for old, kind in verdicts.items() if (key := keys.get(old))}
                )
                collection.save_clusters([(face, cluster)])


def faces_with_ids(collection: Collection, ids: Iterable[int]) -> list[StoredFace]:
    faces = []
    for number in dict.fromkeys(ids):
        if not (face := collection.face(number)):
            raise NotFoundError(f"there is no face {number}; `find` and `unnamed` list the faces' ids")
        faces.append(face)
    return faces


def _give_name(
    catalogue: Catalogue,
    faces: Sequence[StoredFace],
    name: str,
    kind: Verdict,
    progress: Progress | None = None,
) -> Edit:
    edit, examples = Edit(), cut_faces(catalogue, varied_faces(catalogue, faces, name))
    with changing(catalogue, progress) as change:
        if faces and not assign(change, edit, faces, name, kind, examples):
            raise InputError(cannot_enrol(name))
    catalogue.update_names(progress)
    return edit
