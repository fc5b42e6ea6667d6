"""Writing result files without harming what is already there."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenfaces.errors import StoreError


def check_output(path: str | os.PathLike[str], is_ours: Callable[[Path], bool] | None = None) -> Path:
    """Refuse a path that exists, unless `is_ours` recognises an earlier result of the same kind."""
    path = Path(path)
    if os.path.lexists(path) and not (is_ours and path.is_file() and is_ours(path)):
        raise StoreError(f"{path}: already exists and would be overwritten; remove it or choose another name")
    return path


@contextmanager
def writing(path: str | os.PathLike[str], is_ours: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """Gives a file to fill, which then appears at `path` whole or not at all.

    It is readable by its owner alone, since results show faces.
    """
    path = check_output(path, is_ours)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".eigenfaces-") as folder:
            partial = Path(folder, path.name)
            partial.touch(mode=0o600)
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(check_output(path, is_ours))
    except OSError as error:
        raise StoreError(f"{path}: cannot be written: {error.strerror}") from error


def write_output(
    path: str | os.PathLike[str], content: bytes, is_ours: Callable[[Path], bool] | None = None
) -> Path:
    """Write `content` as `writing` does."""
    with writing(path, is_ours) as partial:
        partial.write_bytes(content)
    return Path(path)
