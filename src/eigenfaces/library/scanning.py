"""Bringing a gallery's collection in line with folders of photos."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from eigenfaces.errors import InputError, MissingExtraError
from eigenfaces.gallery.enrolment import set_up_for_photos
from eigenfaces.imaging.decode import read_picture_file
from eigenfaces.library.catalogue import Catalogue
from eigenfaces.library.edited_photos import carry_over_verdicts, erase_forgotten
from eigenfaces.library.sidecars import read_sidecar
from eigenfaces.library.survey import Survey, Task, survey
from eigenfaces.library.tag_import import enrol_tags, offer_tags
from eigenfaces.library.xmp import Packet
from eigenfaces.recognition.reading import Reader
from eigenfaces.recognition.scanned_faces import FacePacker, PackedFace
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure
from eigenfaces.store.collection import Collection
from eigenfaces.store.collection_photos import Geometry, PhotoFile, photo_digest

_COMMIT_SECONDS = 2.0
# A missing photo's faces are hidden at once but kept this long, in case it turns up in another folder.
_GRACE_SECONDS = 30 * 24 * 3600


@dataclass
class ScanReport:
    """Counts of files, but for `faces` and `tagged`."""

    added: int = 0
    changed: int = 0
    moved: int = 0
    duplicates: int = 0
    removed: int = 0
    unchanged: int = 0
    skipped: int = 0  # camera raw files, which are not read
    faces: int = 0  # found in the added and changed photos
    tagged: int = 0  # faces that took a name from XMP
    unplugged: list[str] = field(default_factory=list)  # folders whose photos are kept although out of reach
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # such as sidecars that could not be read
    notice: str | None = None  # of a fallback to another method


class _Result(NamedTuple):
    """What reading a task gave. Without `geometry`, the gallery had its photo already."""

    task: Task
    digest: bytes = b""
    geometry: Geometry | None = None
    faces: Sequence[PackedFace] = ()
    packets: Sequence[tuple[str, Packet]] = ()  # with their files, the most trusted first
    notes: Sequence[str] = ()
    problem: str | None = None


def scan(
    catalogue: Catalogue, folders: Sequence[str], exclude: Sequence[str], progress: Progress | None
) -> ScanReport:
    with catalogue.database.read() as records:
        known = records.collection.photos.files()
    found = survey(folders, exclude, known, progress)
    report = ScanReport(
        unchanged=found.unchanged, skipped=found.skipped, unplugged=found.unplugged, failures=found.failures
    )
    copies = []
    if found.tasks:
        report.notice = set_up_for_photos(catalogue.writer)
        reader = _PhotoReader(catalogue, report)
        reader.take(found.tasks, progress)
        copies = reader.copies
    _finish(catalogue, found, copies, report)
    report.tagged = enrol_tags(catalogue, report.notes, progress)
    catalogue.update_names(progress)
    return report


class _PhotoReader:
    """Reads files on threads, and commits them every few seconds."""

    def __init__(self, catalogue: Catalogue, report: ScanReport) -> None:
        self.copies: list[int] = []  # the photos of new files whose content was known
        self._database, self._report, self._packer = catalogue.database, report, catalogue.packer()
        self._reader = _reader_for(self._packer)
        with self._database.read() as records:
            self._digests = records.collection.photos.digests()

    def take(self, tasks: Sequence[Task], progress: Progress | None) -> None:
        waiting, due = [], time.monotonic() + _COMMIT_SECONDS
        try:
            for done, result in enumerate(ordered_map(self._read, tasks), 1):
                waiting.append(result)
                self._digests.add(result.digest)
                if time.monotonic() > due:
                    batch, waiting = waiting, []
                    self._commit(batch)
                    due = time.monotonic() + _COMMIT_SECONDS
                if progress:
                    progress("Scanning", done, len(tasks))
        finally:
            self._commit(waiting)

    def _read(self, task: Task) -> _Result:
        packets, notes = [], []
        for sidecar in task.sidecars:
            try:
                packets.append((sidecar, read_sidecar(sidecar)))
            except InputError as error:
                notes.append(f"{error}; its names were not read")
        result = _Result(task, packets=packets, notes=notes)
        if task.is_same_file:
            return result
        try:
            content = read_picture_file(Path(task.path), task.path)
            digest = photo_digest(content)
            if digest in self._digests:
                return result._replace(digest=digest)
            picture = self._packer.framing.load(content, task.path, self._reader.wants)
            faces = self._packer.pack(self._reader.find(picture))
        except (InputError, MissingExtraError) as error:
            return _Result(task, problem=str(error))
        if faces and picture.xmp:
            # Cameras write flawed packets, which the user can do nothing about.
            with suppress(InputError):
                packets.append((task.path, Packet(picture.xmp)))
        return result._replace(
            digest=digest, geometry=Geometry(*picture.size, picture.orientation), faces=faces
        )

    def _commit(self, results: Sequence[_Result]) -> None:
        for result in results:
            self._report.notes += result.notes
            if result.problem:
                self._report.failures.append(Failure(result.task.path, result.problem))
        # A file that cannot be read just now keeps what is known of it, and is tried again next time.
        if readable := [result for result in results if not result.problem]:
            with self._database.write() as records:
                for result in readable:
                    self._store(records.collection, result)

    def _store(self, collection: Collection, result: _Result) -> None:
        task, photos, report = result.task, collection.photos, self._report
        # Another scan may have stored or removed the file meanwhile.
        earlier = photos.file(task.path)
        photo = (earlier and earlier.photo) if task.is_same_file else photos.with_digest(result.digest)
        is_copy = photo is not None
        if photo is None:
            if result.geometry is None:
                return
            photo = self._add_photo(collection, result, result.geometry)
        photos.save_file(task.path, PhotoFile(photo, task.stamp, task.sidecar_stamp, task.mount))
        if earlier and earlier.photo == photo:
            report.unchanged += 1
        elif earlier:
            report.changed += 1
            photos.mark_lost([earlier.photo], int(time.time()))
            if not is_copy:
                report.faces -= erase_forgotten(collection, earlier.photo, photo)
                carry_over_verdicts(collection, earlier.photo, photo)
        elif is_copy:
            self.copies.append(photo)
        else:
            report.added += 1
        if result.packets:
            report.notes += offer_tags(collection, photo, result.packets)

    def _add_photo(self, collection: Collection, result: _Result, geometry: Geometry) -> int:
        photo = collection.add_photo(result.digest, geometry)
        for number, face in zip(collection.fresh_ids("face", len(result.faces)), result.faces, strict=True):
            collection.add_face(number, photo, face.box, face.is_sure, face.thumbnail)
            collection.save_features(number, self._packer.kind, face.content)
        self._report.faces += len(result.faces)
        return photo


def _reader_for(packer: FacePacker) -> Reader:
    """Cuts a portrait for the thumbnail, and aligns the crop finely only if that is what is judged."""
    return Reader(packer.framing, packer.extractor, to_keep=packer.extractor.wants == "crop")


def _finish(catalogue: Catalogue, found: Survey, copies: Sequence[int], report: ScanReport) -> None:
    """Drop the files that are missing, now that every moved one has been met."""
    database, now = catalogue.database, int(time.time())
    with database.read() as records:
        expired = records.collection.expired_photos(now - _GRACE_SECONDS)
    if not (report.added or report.changed or copies or found.missing or expired):
        return
    with database.write() as records:
        collection, photos = records.collection, records.collection.photos
        gone = [file.photo for file in map(photos.file, found.missing) if file]
        photos.remove_files(found.missing)
        photos.mark_lost(gone, now)
        left = Counter(gone)
        for photo in copies:
            is_moved = left[photo] > 0 or len(photos.paths(photo)) == 1
            left[photo] -= 1
            report.moved += is_moved
            report.duplicates += not is_moved
        report.removed = (+left).total()
        for photo in collection.expired_photos(now - _GRACE_SECONDS):
            collection.remove_faces(face.id for face in collection.faces_in(photo))
            photos.remove(photo)
        collection.save_state("faces at last scan", collection.state("last face"))
