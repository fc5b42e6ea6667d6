"""Access to a gallery's scanned faces. Their stored names are brought up to date before they are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from eigenfaces.errors import InputError, NotFoundError
from eigenfaces.gallery.writer import Writer
from eigenfaces.recognition.reading import HOLDS_VECTORS
from eigenfaces.recognition.scanned_faces import FacePacker
from eigenfaces.recognition.scanned_names import is_current, judge_some
from eigenfaces.runtime.progress import Progress
from eigenfaces.store.database import Database
from eigenfaces.store.records import Records


@dataclass(frozen=True)
class Catalogue:
    writer: Writer

    @property
    def database(self) -> Database:
        return self.writer.database

    @contextmanager
    def current(self, progress: Progress | None = None) -> Iterator[Records]:
        """One consistent view, in which every face has been judged by the gallery as it is now."""
        database, done = self.database, 0
        while True:
            with database.read() as records:
                if is_current(self.writer.loader.snapshot(), records.collection):
                    yield records
                    return
            # A batch at a time, so that other writers get their turn and an interruption loses little.
            with database.write() as records:
                done += judge_some(self.writer.loader.snapshot(), records.collection)
                waiting = records.collection.count_to_judge()
            if progress:
                progress("Recognising", done, done + waiting)

    def update_names(self, progress: Progress | None = None) -> None:
        with self.current(progress):
            pass

    def packer(self) -> FacePacker:
        setup, path = self.writer.setup(), self.database.path
        if setup is None:
            raise NotFoundError(f"{path}: holds no scanned photos; `eigenfaces scan` adds them")
        if setup.framing is None:
            raise InputError(f"{path}: {HOLDS_VECTORS}")
        return FacePacker(setup.framing, setup.extractor)
