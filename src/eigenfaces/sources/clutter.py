"""Files and folders that systems and photo programs keep among people's photos, known by name alone."""

from collections.abc import Sequence
from pathlib import PurePath

# Thumbnails, snapshots and deleted files of archives, operating systems and file servers.
_SYSTEM_FOLDERS = frozenset(
    {"__macosx", "$recycle.bin", "recycler", "system volume information", "lost+found"}
    | {"network trash folder", "temporary items", "~snapshot", "#snapshot", "#recycle"}
    | {"@eadir", "@tmp", "@sharesnap", "@recycle", "@recently-snapshot", "@transcode", "@__thumb"}
)
_APPLE_LIBRARIES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary")


def is_hidden(name: str) -> bool:
    """Whether it is a hidden file, a system folder or Lightroom's previews."""
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS or name.endswith(".lrdata")


def is_apple_library(name: str) -> bool:
    return name.lower().endswith(_APPLE_LIBRARIES)


def is_sidecar(name: str) -> bool:
    return name.lower().endswith((".xmp", ".aae"))


def is_clutter(name: str, folder_name: str) -> bool:
    """Whether to pass over this entry of a folder. Beside its originals, Apple's library holds previews."""
    return is_hidden(name) or (is_apple_library(folder_name) and name.lower() not in {"originals", "masters"})


def lies_in_clutter(parts: Sequence[str]) -> bool:
    """Whether a walk would pass over the file with this relative path."""
    return any(map(is_clutter, parts, ("", *parts)))


def is_brought_by_wildcard(path: PurePath) -> bool:
    """Whether it is clutter that a shell's `photos/*` brings along. That never matches a leading dot."""
    return is_sidecar(path.name) or (is_hidden(path.name) and not path.name.startswith("."))
