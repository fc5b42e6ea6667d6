"""The XMP files beside a photo."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.gallery_locks import not_a_gallery
from eigenfaces.library.xmp import Packet

MAX_BYTES = 64 * 2**20


class SidecarFinder:
    """Lists each folder once, which is far quicker than asking for every name that a sidecar could have."""

    def __init__(self) -> None:
        self._folders: dict[str, dict[str, str]] = {}

    def sidecars_of(self, photo: str) -> list[str]:
        """Those that exist of `PHOTO.jpg.xmp` and Adobe's `PHOTO.xmp`, in that order."""
        folder = photo[: photo.rfind(os.sep) + 1]
        if folder not in self._folders:
            self._folders[folder] = {}
            with suppress(OSError):
                names = (name for name in sorted(os.listdir(folder)) if name.lower().endswith(".xmp"))  # noqa: PTH208
                self._folders[folder] = {name[: -len(".xmp")]: folder + name for name in names}
        by_stem, name = self._folders[folder], photo[len(folder) :]
        return [by_stem[stem] for stem in (name, name.rpartition(".")[0]) if stem in by_stem]


def stamp(path: str) -> str:
    """Changes when the file does. Empty if it cannot be reached."""
    with suppress(OSError):
        status = Path(path).stat()
        return f"{status.st_size} {status.st_mtime_ns}"
    return ""


def read_sidecar(path: str) -> Packet:
    with not_a_gallery(path), explained(path):
        if not Path(path).is_file():
            raise InputError("is not a plain file")
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"is larger than {MAX_BYTES >> 20} MB")
        return Packet(Path(path).read_bytes())


def write_sidecar(path: str, packet: Packet, photo: str) -> None:
    """Whole or not at all. A new sidecar gets its photo's permissions, so a photo server can read it."""
    with explained(path):
        target = Path(path).resolve()
        if target.exists() and not target.stat().st_mode & stat.S_IWUSR:
            raise InputError("is read-only")
        original = (target if target.exists() else Path(photo)).stat()
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=".eigenfaces-", suffix=".xmp")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(packet.to_bytes())
                file.flush()
                os.fsync(handle)
            # Some file systems have no modes, and only root may give a file away.
            with suppress(OSError, AttributeError):
                Path(name).chmod(original.st_mode & 0o666 | stat.S_IWUSR)
                shutil.chown(name, group=original.st_gid)
                shutil.chown(name, user=original.st_uid)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)


@contextmanager
def explained(path: str) -> Iterator[None]:
    """Turn a fault of a packet or of its file into an InputError that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be used: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
