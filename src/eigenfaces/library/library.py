"""A photo collection sorted by person, as programs use it."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.gallery import Gallery
from eigenfaces.gallery.change import person_named
from eigenfaces.imaging.decode import read_picture_file
from eigenfaces.library import edits
from eigenfaces.library.assigning import Edit
from eigenfaces.library.catalogue import Catalogue
from eigenfaces.runtime.progress import Progress
from eigenfaces.store.collection import NO_GROUP, StoredFace
from eigenfaces.store.collection_photos import photo_digest
from eigenfaces.store.records import Records

if TYPE_CHECKING:
    from eigenfaces.library.scanning import ScanReport
    from eigenfaces.library.tagging import TagReport

Folder = str | os.PathLike[str]


class ScannedFace(NamedTuple):
    id: int
    file: str
    box: list[int]  # x, y, width and height in the upright picture
    name: str | None
    score: float | None
    is_confirmed: bool  # the user named this very face, here or in another program

    def to_json(self) -> dict[str, Any]:
        shown = {"file": self.file, "box": self.box, "name": self.name, "score": self.score}
        return shown | {"face": self.id, "confirmed": self.is_confirmed}


class UnnamedGroup(NamedTuple):
    id: int
    faces: list[ScannedFace]

    @property
    def cover(self) -> ScannedFace:
        """The widest face."""
        return max(self.faces, key=lambda face: face.box[2])

    def to_json(self) -> dict[str, Any]:
        photos, ids = [face.file for face in self.faces], [face.id for face in self.faces]
        return {"group": self.id, "faces": len(ids), "photos": photos, "face_ids": ids}


class PersonFaces(NamedTuple):
    name: str
    faces: int
    cover: int  # the id of the face that shows them best


class Group(NamedTuple):
    id: int
    faces: int
    cover: int


class Overview(NamedTuple):
    photos: int
    faces: int
    people: list[PersonFaces]  # the most faces first, as are the groups
    groups: list[Group]


class Library:
    """The scanned photos of a gallery. Safe to share between threads, as the gallery is."""

    def __init__(self, gallery: Gallery) -> None:
        self._catalogue, self._database = Catalogue(gallery.writer), gallery.writer.database

    def scan(
        self,
        folders: Folder | Iterable[Folder],
        *,
        exclude: str | Iterable[str] = (),
        progress: Progress | None = None,
    ) -> "ScanReport":
        """Remember the faces of every new or changed photo. An interrupted scan carries on."""
        from eigenfaces.library.scanning import scan

        folders = [folders] if isinstance(folders, str | os.PathLike) else folders
        patterns = [exclude] if isinstance(exclude, str) else list(exclude)
        return scan(self._catalogue, [os.path.realpath(folder) for folder in folders], patterns, progress)

    def overview(self, *, progress: Progress | None = None) -> Overview:
        self._update_groups(progress)
        with self._catalogue.current() as records:
            collection, names = records.collection, records.names()
            people = [PersonFaces(names[person], *rest) for person, *rest in collection.people()]
            groups = list(map(Group._make, collection.groups()))
            return Overview(collection.photos.count(), collection.count(), people, groups)

    def unnamed(self, *, progress: Progress | None = None) -> list[UnnamedGroup]:
        """The groups of faces that nobody enrolled accounts for, the largest first."""
        self._update_groups(progress)
        with self._catalogue.current() as records:
            groups = {
                group.id: records.collection.unnamed_in(group.id) for group in records.collection.groups()
            }
            return [UnnamedGroup(group, _described(records, faces)) for group, faces in groups.items()]

    def find(self, *names: str, progress: Progress | None = None) -> list[ScannedFace]:
        """These people's faces in the photos that show all of them, by file."""
        if not names:
            raise InputError("say whom to find")
        with self._catalogue.current(progress) as records:
            people = dict.fromkeys(person_named(records, name) for name in names)
            each = [records.collection.faces_of(person) for person in people]
            shared = set.intersection(*({face.photo for face in faces} for faces in each))
            found = _described(records, [face for faces in each for face in faces if face.photo in shared])
        return sorted(found, key=lambda face: face.file)

    def faces(
        self, *, name: str | None = None, group: int | None = None, offset: int = 0, limit: int | None = None
    ) -> list[ScannedFace]:
        """A page of one person's faces, the best score first, or of one group's."""
        if (name is None) == (group is None):
            raise InputError("give either a name or a group")
        if offset < 0 or (limit or 0) < 0:
            raise InputError("the offset and the limit cannot be negative")
        page = offset, -1 if limit is None else limit
        with self._catalogue.current() as records:
            if name is not None:
                return _described(records, records.collection.faces_of(person_named(records, name), *page))
            if group is None or group <= NO_GROUP:
                return []
            return _described(records, records.collection.unnamed_in(group, *page))

    def faces_in(self, photo: str | os.PathLike[str]) -> list[ScannedFace]:
        """The faces of a scanned photo, the largest first."""
        with self._catalogue.current() as records:
            photos, path = records.collection.photos, Path(photo).absolute()
            # A scan follows the links below its folder, and keeps their names.
            spellings = [parent.resolve() / path.relative_to(parent) for parent in (path, *path.parents)]
            if not (file := next(filter(None, map(photos.file, map(str, spellings))), None)):
                raise NotFoundError(f"{photo}: has not been scanned")
            return _described(records, records.collection.faces_in(file.photo))

    def face(self, face: int) -> ScannedFace:
        with self._catalogue.current() as records:
            return _described(records, edits.faces_with_ids(records.collection, [face]))[0]

    def thumbnails(self, faces: Iterable[int]) -> dict[int, bytes]:
        """A small JPEG of each of these faces that is still there."""
        with self._database.read() as records:
            found = {face: records.collection.thumbnail(face) for face in faces}
        return {face: jpeg for face, jpeg in found.items() if jpeg}

    def read_photo(self, face: int) -> bytes:
        """The file of a face's photo, if it is still the one that was scanned."""
        with self._database.read() as records:
            photos, [stored] = records.collection.photos, edits.faces_with_ids(records.collection, [face])
            paths, digest = photos.paths(stored.photo), photos.digest(stored.photo)
        for path in paths:
            with suppress(InputError):
                if photo_digest(content := read_picture_file(Path(path), path)) == digest:
                    return content
        raise NotFoundError(f"{paths[0]}: has changed or gone since it was scanned; scan again")

    def name(self, group: int, name: str, *, progress: Progress | None = None) -> Edit:
        """Give a group's faces to a new or enrolled person, and enrol a varied few of them."""
        return edits.name_group(self._catalogue, group, name, progress)

    def confirm(self, faces: Iterable[int], name: str) -> Edit:
        """Say that these faces are a new or enrolled person's. A few unrecognised ones are enrolled."""
        return edits.confirm(self._catalogue, faces, name)

    def reject(self, faces: Iterable[int], name: str) -> Edit:
        """Say that these faces are not this person's. Pictures that were enrolled from them are removed."""
        return edits.reject(self._catalogue, faces, name)

    def ungroup(self, faces: Iterable[int]) -> Edit:
        """Keep these faces out of every group. They can still be recognised."""
        return edits.ungroup(self._catalogue, faces)

    def undo(self, edit: Edit) -> None:
        """Take back what `name`, `confirm`, `reject` or `ungroup` did."""
        edits.undo(self._catalogue, edit)

    def tag(self, *, progress: Progress | None = None) -> "TagReport":
        """Write the names into an XMP sidecar beside each photo."""
        from eigenfaces.library.tagging import tag

        return tag(self._catalogue, progress)

    def revision(self) -> int:
        """A number that differs after any change to the gallery, while it stays open."""
        return self._database.version()

    def _update_groups(self, progress: Progress | None) -> None:
        from eigenfaces.library.unnamed_groups import update_groups

        update_groups(self._catalogue, progress)


def _described(records: Records, faces: Sequence[StoredFace]) -> list[ScannedFace]:
    names = {person: records.name(person) for person in {face.person for face in faces} if person}
    verdicts, described = records.collection.verdicts([face.id for face in faces]), []
    for face in faces:
        paths, person = records.collection.photos.paths(face.photo), face.person or 0
        # Of several copies, one that can be reached now.
        file = next((path for path in paths[:-1] if Path(path).exists()), paths[-1])
        is_confirmed = verdicts.get(face.id, {}).get(person) in ("yes", "tag")
        described.append(ScannedFace(face.id, file, face.box, names.get(person), face.score, is_confirmed))
    return described
