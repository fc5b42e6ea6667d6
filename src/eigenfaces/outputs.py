"""Writing results whole or not at all, readable by their owner alone, without harming what is there."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from eigenfaces.errors import InputError, StoreError
from eigenfaces.gallery_locks import not_a_gallery
from eigenfaces.staging import staging_folder

IsOurs: TypeAlias = Callable[[Path], bool] | None


def check_output(path: str | os.PathLike[str], is_ours: IsOurs = None) -> Path:
    """Refuse a path that exists, unless `is_ours` recognises an earlier result of the same kind."""
    path = Path(path)
    if not can_write(path, is_ours):
        raise StoreError(f"{path}: already exists and would be overwritten; remove it or choose another name")
    return path


def can_write(path: Path, is_ours: IsOurs = None) -> bool:
    """Whether the path is free, or holds an earlier result that may be replaced."""
    if not os.path.lexists(path):
        return True
    try:
        with not_a_gallery(path):
            return is_ours is not None and path.is_file() and is_ours(path)
    except (InputError, OSError):
        return False


def check_output_folder(path: str | os.PathLike[str]) -> Path:
    """Refuse anything but a new or empty folder."""
    path = Path(path)
    with _errors_explained(path):
        if os.path.lexists(path) and not (path.is_dir() and not any(path.iterdir())):
            raise StoreError(f"{path}: already exists; choose a new or empty folder")
    return path


def write_output(path: str | os.PathLike[str], content: bytes, is_ours: IsOurs = None) -> Path:
    """Write `content` as `writing` does."""
    path = check_output(path, is_ours)
    if not _link_unnamed_file(path, content):
        with writing(path, is_ours) as partial:
            partial.write_bytes(content)
    return path


@contextmanager
def writing(path: str | os.PathLike[str], is_ours: IsOurs = None) -> Iterator[Path]:
    """Gives a file to fill, which then appears at `path`. Scratch files may be put beside it."""
    path = check_output(path, is_ours)
    with _errors_explained(path), staging_folder(path.parent) as folder:
        partial = folder / path.name
        partial.touch(mode=0o600)
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(check_output(path, is_ours))


@contextmanager
def writing_folder(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Gives a folder to fill, which then appears at `path`. That must be new or empty."""
    path = check_output_folder(path)
    target = path.resolve()
    with _errors_explained(path), staging_folder(target.parent) as partial:
        yield partial
        if target.is_dir():
            target.rmdir()
        partial.rename(target)


def write_private(path: Path, content: bytes) -> None:
    """Add a new file, and the folder that holds it, to the folder that `writing_folder` gave."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)


class FreeNames:
    """Hands out `a.jpg`, `a-2.jpg`, `a-3.jpg`: paths that differ even where case and accents' form do not."""

    def __init__(self, taken: Iterable[Path] = ()) -> None:
        self._taken = set(map(_folded, taken))
        self._last_number: dict[str, int] = {}

    def take(
        self, folder: Path, stem: str, suffix: str = "", usable: Callable[[Path], bool] | None = None
    ) -> Path:
        """The first such path in `folder` that is not taken, and that `usable` accepts."""
        path = folder / f"{stem}{suffix}"
        wanted = _folded(path)
        # A path that `usable` refused for one file may suit the next, so it is offered every number again.
        number = 1 if usable else self._last_number.get(wanted, 1)
        while _folded(path) in self._taken or (usable and not usable(path)):
            number += 1
            path = folder / f"{stem}-{number}{suffix}"
        self._last_number[wanted] = number
        self._taken.add(_folded(path))
        return path


def _folded(path: Path) -> str:
    return unicodedata.normalize("NFD", str(path).upper().casefold())


def _link_unnamed_file(path: Path, content: bytes) -> bool:
    """Write a new file that has no name until it is whole, so a kill leaves nothing. Only Linux can."""
    if hasattr(os, "O_TMPFILE") and not os.path.lexists(path):
        with (
            suppress(OSError),
            os.fdopen(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o600), "wb") as file,
        ):
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            # Python follows the link only when given a descriptor, which an absolute path then ignores.
            os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())
            return True
    return False


@contextmanager
def _errors_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"{path}: cannot be written: {error.strerror}") from error
