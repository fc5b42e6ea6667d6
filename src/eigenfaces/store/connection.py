"""SQLite connections to a gallery's file, and their errors in plain words."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from eigenfaces.errors import DamageError, StoreError
from eigenfaces.gallery_locks import GalleryConnection
from eigenfaces.store.schema import lay_out

PAGE_BYTES = 16384
_TRY_REFIT = "try `eigenfaces refit`, or restore it from a copy"
READ_ONLY = "it or its folder is read-only"
_LOCK_SECONDS = 120  # for a commit or a read, which are brief
_WRITER_SECONDS = 3600  # for another writer, which may be fitting a large gallery

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not a gallery",
    sqlite3.SQLITE_FULL: "the disk is full; the gallery is as it was",
    sqlite3.SQLITE_IOERR: "the disk is full or failing; the gallery is as it was",
    sqlite3.SQLITE_BUSY: "another program keeps it locked; try again when that is done",
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check that it exists and its permissions",
    sqlite3.SQLITE_TOOBIG: "the model is past the limit of 1 GB; use fewer components or a smaller size",
}


def connect(location: Path | None) -> sqlite3.Connection:
    """Open a file that exists, for reading alone where it may not be written; or a database in memory."""
    options: dict[str, Any] = {"timeout": _LOCK_SECONDS, "isolation_level": None, "check_same_thread": False}
    if location is None:
        connection = sqlite3.connect(":memory:", **options)
    else:
        # `as_uri` would give a Windows share's server as the URI's authority, which SQLite refuses.
        uri = f"file:{quote(os.fsencode(location), safe='')}?mode=rw"
        connection = GalleryConnection(location, uri, uri=True, **options)
    # Temporary tables and sorts hold faces, which must not reach the system's disk.
    connection.executescript("PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON")
    # A person's scanned faces lie on many pages. This many kibibytes hold the rows of 100,000 faces.
    connection.execute("PRAGMA cache_size = -32768")
    return connection


def begin(connection: sqlite3.Connection) -> None:
    """Start a writing transaction, after any other writer's."""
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


def initialise(connection: sqlite3.Connection) -> sqlite3.Connection:
    """Make an empty database a gallery, unless a rival has just done so."""
    connection.executescript(f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = FULL")
    begin(connection)
    if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        lay_out(connection)
    connection.execute("COMMIT")
    return connection


def create_file(path: Path) -> None:
    """An empty gallery that only its owner can read."""
    import tempfile

    def fill(file: Path) -> None:
        file.touch(mode=0o600)
        with suppress(PermissionError):  # FAT has no modes
            file.chmod(0o600)
        with closing(connect(file.absolute())) as connection:
            initialise(connection)

    try:
        # Linking a finished file into place shows nobody half a gallery, and never replaces a rival's.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".eigenfaces-") as folder:
            fill(Path(folder, "new"))
            with suppress(OSError):
                os.link(Path(folder, "new"), path)
        # An empty file was there already, or the file system has no links.
        if not (path.exists() and path.stat().st_size):
            fill(path)
    except OSError as error:
        raise StoreError(f"{path}: cannot be created: {error.strerror}") from error


@contextmanager
def errors_explained(path: Path, if_damaged: str = _TRY_REFIT) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # Damaged text cannot be decoded, and damaged rows break constraints when they are copied.
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_CONSTRAINT) or "decode to UTF-8" in str(error):
            raise DamageError(f"{path}: is damaged or cut off; {if_damaged}") from error
        raise StoreError(f"{path}: {_CAUSES.get(code, error)}") from error
