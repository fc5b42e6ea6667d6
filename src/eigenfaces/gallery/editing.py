"""Renaming and erasing."""

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.gallery.change import Change, person_named
from eigenfaces.sources.names import clean_name


def rename(change: Change, name: str, new_name: str, merge: bool) -> None:
    records, new_name = change.records, clean_name(new_name)
    person, other = person_named(records, name), records.person(new_name)
    records.rename_staged(clean_name(name), new_name)
    if other is None or other == person:
        records.rename(person, new_name)
    elif merge:
        records.move_pictures(person, other)
        change.must_refit = True
    else:
        raise InputError(f"{new_name!r} is already enrolled; merge (--merge) if they are one person")


def forget(change: Change, name: str, picture: int | None) -> int:
    """Also finds somebody whose enrolment was interrupted, and who has staged crops alone."""
    records = change.records
    ids = records.staged_ids(clean_name(name))
    if records.person(clean_name(name)) or not ids:
        ids += [held.id for held in records.pictures(person=person_named(records, name))]
    if picture is not None:
        if picture not in ids:
            raise NotFoundError(f"{name!r} has no picture {picture}")
        ids = [picture]
    change.erase(ids)
    return len(ids)


def unlearn(change: Change, name: str | None) -> int:
    whose = {} if name is None else {"person": person_named(change.records, name)}
    ids = [picture.id for picture in change.records.pictures(kind="learned", **whose)]
    change.erase(ids)
    return len(ids)
