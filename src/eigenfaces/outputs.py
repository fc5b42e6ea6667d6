"""Writing result files without harming what is already there."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from eigenfaces.errors import StoreError


def check_output(path: str | os.PathLike[str], is_ours: Callable[[Path], bool] | None = None) -> Path:
    """Refuse a path that exists, unless `is_ours` recognises an earlier result of the same kind."""
    path = Path(path)
    if os.path.lexists(path) and not (is_ours and path.is_file() and is_ours(path)):
        raise StoreError(f"{path}: already exists and would be overwritten; remove it or choose another name")
    return path


def write_output(
    path: str | os.PathLike[str], content: bytes, is_ours: Callable[[Path], bool] | None = None
) -> Path:
    """Write a file whole or not at all, readable by its owner alone since results show faces."""
    path = check_output(path, is_ours)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".eigenfaces-") as folder:
            partial = Path(folder, path.name)
            partial.touch(mode=0o600)
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    except OSError as error:
        raise StoreError(f"{path}: cannot be written: {error.strerror}") from error
    return path
