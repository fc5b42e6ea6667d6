"""Scanned faces as a user points at them: by id, or by their photo."""

from collections.abc import Iterable

from eigenfaces.errors import InputError
from eigenfaces.library.library import Library
from eigenfaces.sources.names import clean_name


def chosen_faces(library: Library, choices: Iterable[str], name: str | None = None) -> list[int]:
    """A photo stands for its faces that have `name`, or else for its only face."""
    ids = []
    for choice in choices:
        if choice.isdecimal():
            ids.append(int(choice))
            continue
        faces = library.faces_in(choice)
        if named := [face.id for face in faces if name and face.name == clean_name(name)]:
            ids += named
        elif len(faces) == 1:
            ids.append(faces[0].id)
        elif faces:
            listed = "; ".join("{} at {},{} {}x{}".format(face.id, *face.box) for face in faces)
            raise InputError(f"{choice}: holds {len(faces)} faces; give one's id: {listed}")
        else:
            raise InputError(f"{choice}: the scan found no face in it")
    return ids
