"""Keeps the package from opening a gallery's file while SQLite has it open in this process.

On POSIX, closing any descriptor of a file drops all of the process's locks on it, SQLite's included.
Another process could then write in the middle of our transaction. Files are told apart by device and
inode, so a gallery is recognised under any name or link.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

from eigenfaces.errors import InputError

_FileId: TypeAlias = tuple[int, int]

_changed = threading.Condition()
_galleries: WeakKeyDictionary[sqlite3.Connection, _FileId | None] = WeakKeyDictionary()
# For each open `not_a_gallery` block: its file, and the thread that entered it.
_readers: dict[object, tuple[_FileId, int]] = {}


class GalleryConnection(sqlite3.Connection):
    """A connection whose file `not_a_gallery` refuses until it is closed."""

    def __init__(self, path: str | os.PathLike[str], /, *arguments: Any, **options: Any) -> None:
        """`path` is the file; the rest is what `sqlite3.connect` takes."""
        super().__init__(*arguments, **options)
        file = _file_id(path)
        with _changed:
            # A thread that opens the file as a gallery inside its own block must not wait for itself.
            for block, reader in list(_readers.items()):
                if reader == (file, threading.get_ident()):
                    _end(block)
            # Any other reader that came first must close the file before SQLite takes its first lock.
            _changed.wait_for(lambda: all(other != file for other, _ in _readers.values()))
            _galleries[self] = file

    def close(self) -> None:
        super().close()
        with _changed:
            _galleries.pop(self, None)


@contextmanager
def not_a_gallery(path: str | os.PathLike[str]) -> Iterator[None]:
    """Open and close any file that a user names inside this block. An open gallery raises InputError."""
    file = _file_id(path)
    if file is None:
        yield
        return
    block = object()
    with _changed:
        if file in _galleries.values():
            raise InputError(f"{path}: is a gallery that is in use, so it cannot be read as anything else")
        _readers[block] = file, threading.get_ident()
    try:
        yield
    finally:
        _end(block)


def _end(block: object) -> None:
    with _changed:
        _readers.pop(block, None)
        _changed.notify_all()


def _file_id(path: str | os.PathLike[str]) -> _FileId | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):  # opening it will fail too, with the caller's own message
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None
