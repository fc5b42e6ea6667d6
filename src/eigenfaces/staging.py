"""Hidden folders for unfinished results. These show faces, so they must not outlive their process."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PREFIX, _LOCK, _PARTIAL = ".eigenfaces-", "lock", "partial"


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    """A private folder below `parent`, removed when the block ends or the process is killed."""
    parent.mkdir(parents=True, exist_ok=True)
    _remove_leftovers(parent)
    folder = Path(tempfile.mkdtemp(dir=parent, prefix=_PREFIX)).absolute()
    with _removed_on_death(folder):
        try:
            with (folder / _LOCK).open("wb") as lock:
                _try_lock(lock)
                (folder / _PARTIAL).mkdir(mode=0o700)
                yield folder / _PARTIAL
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _remove_leftovers(parent: Path) -> None:
    """Clear the folders of writers that died together with their cleaner, as in a power cut."""
    with suppress(OSError):
        # A writer locks before it makes `partial`, so a free lock beside that means that the writer is dead.
        for partial in list(parent.glob(f"{_PREFIX}*/{_PARTIAL}")):
            with suppress(OSError), partial.with_name(_LOCK).open("r+b") as lock:
                if _try_lock(lock):
                    shutil.rmtree(partial.parent)


def _try_lock(file: BinaryIO) -> bool:
    """Lock the file until it is closed. False if it is held, or if the system has no such locks."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False


@contextmanager
def _removed_on_death(folder: Path) -> Iterator[None]:
    """Start a shell that removes the folder when its input closes, which it does however this process ends.

    The command turns SIGTERM into an exception, but a library may not install signal handlers in its host.
    """
    import subprocess

    try:
        cleaner = subprocess.Popen(
            ["/bin/sh", "-c", 'trap "" HUP INT TERM; read _; rm -rf -- "$1"', "eigenfaces-cleaner", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,  # so that it survives a kill of our process group
        )
    except OSError:  # no shell, as on Windows
        cleaner = None
    try:
        yield
    finally:
        if cleaner:
            cleaner.kill()
            cleaner.communicate()
