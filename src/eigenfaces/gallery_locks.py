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
_being_read: list[_FileId] = []


class GalleryConnection(sqlite3.Connection):
    """A connection whose file `not_a_gallery` refuses until it is closed."""

    def __init__(self, path: str | os.PathLike[str], /, *arguments: Any, **options: Any) -> None:
        """`path` is the file; the rest is what `sqlite3.connect` takes."""
        super().__init__(*arguments, **options)
        file = _file_id(path)
        with _changed:
            # A reader that came first must close the file before SQLite takes its first lock.
            _changed.wait_for(lambda: file not in _being_read)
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
    with _changed:
        if file in _galleries.values():
            raise InputError(f"{path}: is a gallery that is in use, so it cannot be read as anything else")
        _being_read.append(file)
    try:
        yield
    finally:
        with _changed:
            _being_read.remove(file)
            _changed.notify_all()


def _file_id(path: str | os.PathLike[str]) -> _FileId | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):  # opening it will fail too, with the caller's own message
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None
