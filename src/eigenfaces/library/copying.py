"""Gathering whole photos in a folder, as copies or as links."""

import filecmp
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from eigenfaces.errors import InputError, StoreError
from eigenfaces.gallery_locks import not_a_gallery
from eigenfaces.outputs import FreeNames, check_output
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure
from eigenfaces.staging import staging_folder


@dataclass
class Gathered:
    added: list[Path] = field(default_factory=list)
    present: int = 0  # photos that the folder held already
    failures: list[Failure] = field(default_factory=list)


def gather_photos(
    files: Iterable[str],
    folder: str | os.PathLike[str],
    *,
    link: bool = False,
    progress: Progress | None = None,
) -> Gathered:
    """Put each file into `folder` once, with its date. A name that is taken gets a number."""
    folder = Path(folder)
    sources = list(dict.fromkeys(files))
    result = Gathered()
    names = FreeNames()
    try:
        with staging_folder(folder) as staging:
            for done, source in enumerate(map(Path, sources), 1):
                try:
                    _gather(source, folder, staging, names, link, result)
                except (InputError, OSError) as error:
                    cause = getattr(error, "strerror", None) or error
                    message = f"{source}: cannot be {'linked' if link else 'copied'} to {folder}: {cause}"
                    result.failures.append(Failure(str(source), message))
                if progress:
                    progress("Linking" if link else "Copying", done, len(sources))
    except OSError as error:
        raise StoreError(f"{folder}: cannot be written: {error.strerror}") from error
    return result


def copy_photo(source: Path, target: Path) -> None:
    """A copy with the same date, which only its owner can read. Its folder must not be in use yet."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    target.touch(mode=0o600)
    with not_a_gallery(source):
        status = source.stat()
        shutil.copyfile(source, target)
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def _gather(
    source: Path, folder: Path, staging: Path, names: FreeNames, link: bool, result: Gathered
) -> None:
    def is_usable(path: Path) -> bool:
        if not os.path.lexists(path):
            return True
        with not_a_gallery(path):
            return path.is_file() and filecmp.cmp(path, source, shallow=False)

    status = source.stat()
    target = names.take(folder, source.stem, source.suffix, is_usable)
    if target.exists():
        result.present += 1
        return
    if link:
        target.symlink_to(source)
        if os.utime in os.supports_follow_symlinks:
            os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)
    else:
        copy_photo(source, staging / "photo")
        (staging / "photo").replace(check_output(target))
    result.added.append(target)
