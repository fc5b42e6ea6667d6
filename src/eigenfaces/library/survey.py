"""What has happened to a folder's files since the last scan, from their sizes and times alone."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from eigenfaces.errors import InputError
from eigenfaces.imaging.formats import UNREAD_SUFFIXES
from eigenfaces.library.sidecars import SidecarFinder, stamp
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.inputs import Failure
from eigenfaces.sources.walking import walk
from eigenfaces.store.collection_photos import PhotoFile


class Task(NamedTuple):
    """A file that is new, or has changed, or whose sidecars have."""

    path: str
    stamp: str
    sidecars: list[str]
    sidecar_stamp: str
    mount: str
    earlier: PhotoFile | None

    @property
    def is_same_file(self) -> bool:
        return self.earlier is not None and self.earlier.stamp == self.stamp


@dataclass
class Survey:
    tasks: list[Task] = field(default_factory=list)
    unchanged: int = 0
    skipped: int = 0  # camera raw files
    missing: list[str] = field(default_factory=list)
    unplugged: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


def survey(
    folders: Sequence[str], exclude: Sequence[str], known: Mapping[str, PhotoFile], progress: Progress | None
) -> Survey:
    """Compare folders, given by their real paths, with the files that are known."""
    check_folders(folders, known)
    result, seen, unreadable = Survey(), set[str](), dict[str, str]()
    finder, mount_of = SidecarFinder(), cache(_mount_of)
    for folder in folders:
        for found in walk(folder, exclude):
            if found.kind == "unreadable":
                unreadable[found.path] = found.cause
            elif found.kind == "picture" and found.path not in seen:
                seen.add(path := found.path)
                if path.lower().endswith(tuple(UNREAD_SUFFIXES)):
                    result.skipped += 1
                    continue
                sidecars, earlier = finder.sidecars_of(path), known.get(path)
                stamps = f"{found.size} {found.mtime_ns}", " ".join(map(stamp, sidecars))
                if earlier and stamps == (earlier.stamp, earlier.sidecar_stamp):
                    result.unchanged += 1
                else:
                    mount = mount_of(Path(path).parent)
                    result.tasks.append(Task(path, stamps[0], sidecars, stamps[1], mount, earlier))
                if progress and not len(seen) % 1000:
                    progress("Listing", len(seen), max(len(seen), len(known)))
    unseen = [path for path in known if path not in seen and _lies_in(path, folders)]
    # An empty folder may be a mount point whose disk is away.
    away = [*unreadable, *filter(_is_empty, folders)]
    away += [mount for mount in {known[path].mount for path in unseen} if not os.path.ismount(mount)]
    result.unplugged = sorted({place for place in away if any(_lies_in(path, [place]) for path in unseen)})
    result.missing = [path for path in unseen if not _lies_in(path, result.unplugged)]
    result.failures = [
        Failure(path, f"{path}: {cause}")
        for path, cause in unreadable.items()
        if path not in result.unplugged
    ]
    return result


def check_folders(folders: Sequence[str], known: Mapping[str, PhotoFile]) -> None:
    """Refuse what is no folder, unless it was one at an earlier scan."""
    for folder in map(Path, folders):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: is not a folder")
        if not folder.exists() and not any(_lies_in(path, [str(folder)]) for path in known):
            raise InputError(f"{folder}: there is no such folder")


def _lies_in(path: str, places: Sequence[str]) -> bool:
    return any((path + os.sep).startswith(place.rstrip(os.sep) + os.sep) for place in places)


def _is_empty(folder: str) -> bool:
    with suppress(OSError):
        return not any(Path(folder).iterdir())
    return False


def _mount_of(folder: Path) -> str:
    return str(next((place for place in (folder, *folder.parents) if os.path.ismount(place)), folder.anchor))
