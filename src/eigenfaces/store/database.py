"""A gallery's SQLite database: opening it, bringing it to today's format, and its transactions."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from eigenfaces.errors import DamageError, StoreError
from eigenfaces.store.connection import (
    READ_ONLY,
    begin,
    connect,
    create_file,
    errors_explained,
    initialise,
)
from eigenfaces.store.migration import FORMAT_1_SCHEMA, migrate_format_1
from eigenfaces.store.records import RESTORE, Records
from eigenfaces.store.salvage import salvage
from eigenfaces.store.schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA

IN_MEMORY = ":memory:"
_SCHEMAS = {1: FORMAT_1_SCHEMA, FORMAT_VERSION: SCHEMA}


class Database:
    """One gallery, safe to share between threads. In a file, readers go on while a writer works.

    `refit` fits the model of a gallery that has just been migrated, inside the same transaction.
    """

    def __init__(self, path: Path, *, create: bool, refit: Callable[["Database", Records], None]) -> None:
        self.path = path
        self.location = path.absolute()
        self.reading, self._writing = threading.RLock(), threading.Lock()
        # None for a database in memory, whose one connection both reads and writes.
        self._file: os.stat_result | None = None
        self._is_read_only = False
        # A refit cannot repair a file that does not open.
        with errors_explained(path, RESTORE):
            if str(path) == IN_MEMORY and create:
                self.location, self._reader = path, initialise(connect(None))
                return
            if path.is_dir():
                raise StoreError(f"{path}: is a folder, but a gallery is one file")
            if create and not (path.exists() and path.stat().st_size):
                create_file(path)
            if not path.is_file():
                raise StoreError(f"{path}: there is no such gallery; `eigenfaces enroll` makes one")
            self._reader, self._file = connect(self.location), self.location.stat()
        try:
            with self.read(), errors_explained(path, RESTORE):
                version = self._checked_version()
            if version < FORMAT_VERSION:
                self._upgrade(refit)
        except BaseException:
            self.close()
            raise

    def shared_location(self) -> Path:
        """Where another process finds the same gallery."""
        if str(self.path) == IN_MEMORY:
            raise StoreError("a gallery in memory cannot be shared with other processes; give it a file")
        return self.location

    def close(self) -> None:
        with self.reading:
            self._reader.close()

    def size(self) -> int:
        """In bytes."""
        with self.read():
            return self._pragma("page_count") * self._pragma("page_size")

    def version(self) -> int:
        """A number that changes with every commit, from any process."""
        self._check_same_file()
        with self.reading, errors_explained(self.path):
            return self._pragma("data_version") + self._reader.total_changes

    @contextmanager
    def read(self) -> Iterator[Records]:
        """One consistent view. Keep it short: a writer cannot commit meanwhile."""
        self._check_same_file()
        with self.reading, errors_explained(self.path):
            self._reader.execute("SAVEPOINT reading")
            try:
                yield Records(self._reader, self.location)
            finally:
                if self._reader.in_transaction:
                    self._reader.execute("RELEASE reading")

    @contextmanager
    def write(self, *, keep: bool = True) -> Iterator[Records]:
        """One transaction: on disk when the block ends, and undone if it raises or is not to be kept."""
        with self._transaction(keep) as connection:
            records = Records(connection, self.location)
            records.check_counts()
            yield records
            records.seal()

    def rebuild(self) -> list[str]:
        """Replace a damaged file's contents by what is whole in them, without the model.

        Returns the tables that lost rows which no refit restores.
        """
        with self._writing, errors_explained(self.path), closing(connect(self.location)) as damaged:
            # The lock must outlast the transaction, since SQLite copies a database only outside one.
            damaged.execute("PRAGMA locking_mode = EXCLUSIVE")
            begin(damaged)
            with closing(initialise(connect(None))) as fresh:
                try:
                    losses = salvage(damaged, fresh)
                except sqlite3.DatabaseError as error:
                    raise DamageError(f"{self.path}: its pictures are damaged; {RESTORE}") from error
                Records(fresh, self.location).check_counts()
                damaged.execute("COMMIT")
                fresh.backup(damaged)
        return losses

    @contextmanager
    def _transaction(self, keep: bool = True) -> Iterator[sqlite3.Connection]:
        self._check_same_file()
        if self._is_read_only:
            raise StoreError(f"{self.path}: {READ_ONLY}")
        with self._writing, errors_explained(self.path), ExitStack() as stack:
            if self._file:
                connection = stack.enter_context(closing(connect(self.location)))
            else:
                stack.enter_context(self.reading)
                stack.callback((connection := self._reader).rollback)
            begin(connection)
            yield connection
            if keep:
                connection.execute("COMMIT")

    def _upgrade(self, refit: Callable[["Database", Records], None]) -> None:
        """Migrate the file. One that cannot be written is migrated in memory, and answers from there."""

        def migrate() -> None:
            with self._transaction() as connection:
                # A rival process may have migrated it while this one waited.
                if connection.execute("PRAGMA user_version").fetchone()[0] < FORMAT_VERSION:
                    records = migrate_format_1(connection, self.location)
                    refit(self, records)
                    records.seal()

        try:
            migrate()
        except StoreError:
            with errors_explained(self.path), closing(self._reader) as file:
                self._reader, self._file = connect(None), None
                file.backup(self._reader)
            migrate()
            self._is_read_only = True

    def _check_same_file(self) -> None:
        # Otherwise answers would come from the old file while changes went to the new one.
        with suppress(OSError):
            if self._file is None or os.path.samestat(self._file, self.location.stat()):
                return
        raise StoreError(f"{self.path}: was moved, removed or replaced while it was open; open it again")

    def _checked_version(self) -> int:
        if self._pragma("application_id") != APPLICATION_ID:
            raise StoreError(f"{self.path}: is not a gallery")
        if (version := self._pragma("user_version")) > FORMAT_VERSION:
            raise StoreError(
                f"{self.path}: has format {version}, newer than this release's {FORMAT_VERSION};"
                " upgrade eigenfaces"
            )
        # Any other schema could hold triggers or views. SQLite itself misses a cut inside the last page.
        schema = {sql for (sql,) in self._reader.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL")}
        if schema != set(_SCHEMAS.get(version, [""])) or self.location.stat().st_size % self._pragma(
            "page_size"
        ):
            raise DamageError(f"{self.path}: is damaged or cut off; {RESTORE}")
        return version

    def _pragma(self, name: str) -> int:
        return self._reader.execute(f"PRAGMA {name}").fetchone()[0]
