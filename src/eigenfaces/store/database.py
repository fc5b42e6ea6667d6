"""The gallery's SQLite file: creating it, recognising it, and its transactions."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from eigenfaces.errors import StoreError
from eigenfaces.store.records import SCHEMA, Records

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"EIGF")
_PAGE_BYTES = 16384
_LOCK_SECONDS = 120  # for a commit or a read, which are brief
_WRITER_SECONDS = 3600  # for another writer, which may be fitting a large gallery

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not a gallery",
    sqlite3.SQLITE_CORRUPT: "is damaged or cut off; restore it from a copy",
    sqlite3.SQLITE_FULL: "the disk is full; the gallery is as it was",
    sqlite3.SQLITE_IOERR: "the disk is full or failing; the gallery is as it was",
    sqlite3.SQLITE_BUSY: "another program keeps it locked; try again when that is done",
    sqlite3.SQLITE_READONLY: "it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check that it exists and its permissions",
    sqlite3.SQLITE_TOOBIG: "the model is past the limit of 1 GB; use fewer components or a smaller size",
}


class Database:
    """One gallery file, safe to share between threads. Readers go on while a writer works."""

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path
        self.location = path.absolute()
        self._reading, self._writing = threading.RLock(), threading.Lock()
        with self._errors_explained():
            if path.is_dir():
                raise StoreError(f"{path}: is a folder, but a gallery is one file")
            if create and not (path.exists() and path.stat().st_size):
                _create(path)
            if not path.is_file():
                raise StoreError(f"{path}: there is no such gallery; `eigenfaces enroll` makes one")
            self._reader, self._opened = connect(self.location), self.location.stat()
        try:
            with self.read():
                self._check_format()
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        with self._reading:
            self._reader.close()

    def version(self) -> int:
        """A number that changes with every commit, from any process."""
        self._check_same_file()
        with self._reading:
            try:
                return self._reader.execute("PRAGMA data_version").fetchone()[0]
            except sqlite3.Error as error:
                raise self._explain(error) from error

    @contextmanager
    def read(self) -> Iterator[Records]:
        """One consistent view. Keep it short: a writer cannot commit meanwhile."""
        self._check_same_file()
        with self._reading, self._errors_explained():
            self._reader.execute("SAVEPOINT reading")
            try:
                yield Records(self._reader, self.location)
            finally:
                if self._reader.in_transaction:
                    self._reader.execute("RELEASE reading")

    @contextmanager
    def write(self) -> Iterator[Records]:
        """One transaction: on disk when the block ends, and undone if it raises."""
        self._check_same_file()
        with self._writing, self._errors_explained(), closing(connect(self.location)) as connection:
            _begin(connection)
            yield Records(connection, self.location)
            connection.execute("COMMIT")

    def _check_same_file(self) -> None:
        # Otherwise answers would come from the old file while changes went to the new one.
        with suppress(OSError):
            if os.path.samestat(self._opened, self.location.stat()):
                return
        raise StoreError(f"{self.path}: was moved, removed or replaced while it was open; open it again")

    def _check_format(self) -> None:
        application, version, page_bytes = (
            self._reader.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_size")
        )
        if application != APPLICATION_ID:
            raise StoreError(f"{self.path}: is not a gallery")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.path}: has format {version}, newer than this release's {FORMAT_VERSION};"
                " upgrade eigenfaces"
            )
        # Any other schema could hold triggers or views. SQLite itself misses a cut inside the last page.
        schema = {sql for (sql,) in self._reader.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL")}
        if schema != set(SCHEMA) or self.location.stat().st_size % page_bytes:
            raise StoreError(f"{self.path}: {_CAUSES[sqlite3.SQLITE_CORRUPT]}")

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def _explain(self, error: sqlite3.Error) -> StoreError:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        return StoreError(f"{self.path}: {_CAUSES.get(primary_code, error)}")


def connect(location: Path) -> sqlite3.Connection:
    """Open a file that exists; SQLite falls back to reading where it may not write."""
    # `as_uri` would give a Windows share's server as the URI's authority, which SQLite refuses.
    return sqlite3.connect(
        f"file:{quote(os.fsencode(location), safe='')}?mode=rw",
        uri=True,
        timeout=_LOCK_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )


def _begin(connection: sqlite3.Connection) -> None:
    # Spilling the cache would lock readers out until the commit. EXTRA also syncs the journal's removal.
    # On macOS only `fullfsync` reaches past the drive's cache.
    connection.executescript(
        "PRAGMA cache_spill = OFF; PRAGMA secure_delete = ON;"
        " PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON"
    )
    # Ctrl-C cannot interrupt SQLite's own wait, so wait in short turns.
    connection.execute("PRAGMA busy_timeout = 100")
    deadline = time.monotonic() + _WRITER_SECONDS
    while not connection.in_transaction:
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
    connection.execute(f"PRAGMA busy_timeout = {_LOCK_SECONDS * 1000}")


def _create(path: Path) -> None:
    import tempfile

    try:
        # Linking a finished file into place shows nobody half a gallery, and never replaces a rival's.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".eigenfaces-") as folder:
            _lay_out(Path(folder, "new"))
            with suppress(OSError):
                os.link(Path(folder, "new"), path)
        # An empty file was there already, or the file system has no links.
        if not (path.exists() and path.stat().st_size):
            _lay_out(path)
    except OSError as error:
        raise StoreError(f"{path}: cannot be created: {error.strerror}") from error


def _lay_out(path: Path) -> None:
    path.touch(mode=0o600)
    with suppress(PermissionError):  # FAT has no modes
        path.chmod(0o600)
    with closing(connect(path.absolute())) as connection:
        connection.executescript(f"PRAGMA page_size = {_PAGE_BYTES}; PRAGMA auto_vacuum = FULL")
        _begin(connection)
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in SCHEMA:
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        connection.execute("COMMIT")
