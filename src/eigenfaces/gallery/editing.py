"""Renaming, moving and erasing."""

from collections.abc import Sequence

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.gallery.change import Change, person_named
from eigenfaces.recognition.scanned_names import judge_all
from eigenfaces.sources.names import clean_name


def rename(change: Change, name: str, new_name: str, merge: bool) -> None:
    records, new_name = change.records, clean_name(new_name)
    person, other = person_named(records, name), records.person(new_name)
    records.rename_staged(clean_name(name), new_name)
    if other is None or other == person:
        records.rename(person, new_name)
    elif merge:
        records.collection.move_person(person, other)
        change.move(records.pictures(person=person), other)
    else:
        raise InputError(f"{new_name!r} is already enrolled; merge (--merge) if they are one person")


def move_picture(change: Change, name: str, picture: int, to: str) -> None:
    records = change.records
    if not (found := records.pictures(person=person_named(records, name), id=picture)):
        raise _no_such_picture(name, picture)
    change.move([found[0]._replace(kind="enrolled")], records.add_person(clean_name(to)))


def forget(change: Change, name: str | None, pictures: Sequence[int] | None) -> int:
    """Also finds somebody whose enrolment was interrupted, and who has staged pictures alone."""
    records, person = change.records, None
    if name is None:
        if pictures is None:
            raise InputError("say whom, or which pictures, to forget")
        ids = [held.id for held in records.pictures()]
    else:
        ids = records.staged_ids(clean_name(name))
        if records.person(clean_name(name)) or not ids:
            person = person_named(records, name)
            ids += [held.id for held in records.pictures(person=person)]
    if pictures is not None:
        if missing := set(pictures) - set(ids):
            raise _no_such_picture(name, missing.pop())
        ids = list(set(pictures))
    elif person is not None:
        if not records.collection.is_empty():
            judge_all(change.loader.snapshot(), records.collection)
        records.collection.erase_person(person)
    change.erase(ids)
    return len(ids)


def unlearn(change: Change, name: str | None) -> int:
    whose = {} if name is None else {"person": person_named(change.records, name)}
    ids = [picture.id for picture in change.records.pictures(kind="learned", **whose)]
    change.erase(ids)
    return len(ids)


def _no_such_picture(name: str | None, picture: int) -> NotFoundError:
    return NotFoundError(f"{'the gallery' if name is None else repr(name)} has no picture {picture}")
