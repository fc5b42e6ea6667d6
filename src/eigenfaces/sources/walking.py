"""Walking a tree of photos."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from fnmatch import translate
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from eigenfaces.errors import InputError
from eigenfaces.gallery_locks import not_a_gallery
from eigenfaces.imaging.formats import SIGNATURE_BYTES, SUFFIXES, UNREAD_SUFFIXES, is_picture
from eigenfaces.sources.clutter import is_clutter, is_sidecar

Kind: TypeAlias = Literal["picture", "other", "unreadable"]

PICTURE_SUFFIXES = (*SUFFIXES, *UNREAD_SUFFIXES)
_DATABASE_SUFFIXES = (".gallery", "-journal", "-wal", "-shm")
_DIGITS = re.compile(r"([0-9]+)")


class Found(NamedTuple):
    """A picture, something else that was passed over, or a file or folder that could not be read."""

    kind: Kind
    path: str  # begins with the folder that was walked
    parts: tuple[str, ...]  # the path below that folder
    size: int = 0  # of a picture, in bytes
    mtime_ns: int = 0
    cause: str = ""  # why it is unreadable


def walk(folder: str | os.PathLike[str], exclude: Sequence[str] = ()) -> Iterator[Found]:
    """Everything below the folder in natural order, each folder's sub-folders before its files.

    Links are followed, except back into a folder that is being read. Sidecars are left out, and so is
    whatever matches a shell pattern in `exclude`, in any case, by its name, its path below the folder or
    its whole path. Nothing is known of what lies below an "unreadable" path.
    """
    patterns = "|".join(translate(_composed(pattern).rstrip("/").removeprefix("./")) for pattern in exclude)
    excluded = re.compile(patterns, re.IGNORECASE) if exclude else None
    return _walk(os.fspath(folder), (), excluded, frozenset())


def looks_like_picture(path: str | os.PathLike[str]) -> bool:
    """By its suffix, so that a damaged picture is reported, or else by its first bytes."""
    name = os.fspath(path).lower()
    if name.endswith(PICTURE_SUFFIXES):
        return True
    if name.endswith(_DATABASE_SUFFIXES) or not os.path.isfile(path):  # noqa: PTH113
        return False  # also for a pipe, which can be read only once
    try:
        with not_a_gallery(path), Path(path).open("rb", buffering=0) as file:
            return is_picture(file.read(SIGNATURE_BYTES))
    except (InputError, OSError):
        return False


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A key that sorts 2 before 10, and alike on every file system."""
    parts: list[str | int] = _DIGITS.split(_composed(name).casefold())
    parts[1::2] = map(int, parts[1::2])
    return parts, name


def _walk(
    folder: str, parts: tuple[str, ...], excluded: re.Pattern[str] | None, above: frozenset[str]
) -> Iterator[Found]:
    real = os.path.realpath(folder)
    if real in above:
        yield Found("other", folder, parts)
        return
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: natural_order(entry.name))
    except OSError as error:
        yield _unreadable(folder, parts, error)
        return
    folder_name, files = Path(real).name, []
    for entry in entries:
        inner = (*parts, entry.name)
        if excluded and any(excluded.match(_composed(x)) for x in (entry.name, "/".join(inner), entry.path)):
            continue
        try:
            if is_clutter(entry.name, folder_name):
                files.append(Found("other", entry.path, inner))
            elif entry.is_dir():
                yield from _walk(entry.path, inner, excluded, above | {real})
            elif not is_sidecar(entry.name):
                files.append(_file(entry, inner))
        except OSError as error:
            files.append(_unreadable(entry.path, inner, error))
    yield from files


def _file(entry: os.DirEntry[str], parts: tuple[str, ...]) -> Found:
    status = entry.stat()  # fails for a broken link, which may be a folder on a disk that is unplugged
    if entry.is_file() and looks_like_picture(entry.path):
        return Found("picture", entry.path, parts, status.st_size, status.st_mtime_ns)
    return Found("other", entry.path, parts)


def _unreadable(path: str, parts: tuple[str, ...], error: OSError) -> Found:
    return Found("unreadable", path, parts, cause=f"cannot be read: {error.strerror}")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
