"""Pictures in folders: a sub-folder for each person, or flat with the name in each file's name."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.imaging.formats import SIGNATURE_BYTES, SUFFIXES, UNREAD_SUFFIXES, is_picture
from eigenfaces.sources.file_names import labels_from
from eigenfaces.sources.listing import Entry, Listing
from eigenfaces.sources.names import clean_name

# Archives and file servers keep thumbnails and deleted files in these.
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "#recycle"}
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}


def read_folder(folder: Path, listing: Listing, one_of_several: bool) -> None:
    """Add every picture below the folder, in natural order.

    One of several, as `photos/*` gives, is a person's if its files' names do not say who they show.
    """
    _read(folder, folder.name if one_of_several and _is_nameless(folder) else None, listing, frozenset())


def add_pictures(paths: Sequence[Path], labels: Sequence[str | None], listing: Listing) -> None:
    """Add pictures under their cleaned labels."""
    cleaned: dict[str | None, str | None] = {None: None}
    for path, label in zip(paths, labels, strict=True):
        try:
            if label is not None and label not in cleaned:
                cleaned[label] = clean_name(label)
            if path.suffix.lower() in UNREAD_SUFFIXES:
                raise InputError(f"{path.suffix} pictures cannot be read; export it as JPEG or PNG")
            listing.entries.append(Entry(path, cleaned[label]))
        except InputError as error:
            listing.fail(path, error)


def looks_like_picture(path: Path) -> bool:
    """By its suffix, so that a damaged picture is reported, or else by its first bytes."""
    if path.suffix.lower() in SUFFIXES or path.suffix.lower() in UNREAD_SUFFIXES:
        return True
    try:
        # On POSIX, closing a gallery's file would drop the locks that SQLite holds on it in this process.
        if path.suffix == ".gallery" or not path.is_file():
            return False
        with path.open("rb") as file:
            return is_picture(file.read(SIGNATURE_BYTES))
    except OSError:
        return False


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _SYSTEM_FOLDERS


def _read(folder: Path, person: str | None, listing: Listing, above: frozenset[Path]) -> bool:
    """Add the folder's pictures as `person`, or work out whose they are. Returns whether it had any."""
    real, before = folder.resolve(), len(listing.entries)
    if real in above:  # A link back to a folder that is being read.
        listing.skipped.append(folder)
        return False
    try:
        pictures, folders, others = contents(folder)
    except OSError as error:
        listing.fail(folder, f"cannot be read: {error.strerror}")
        return False
    listing.skipped.extend(others)
    has_people = False
    are_splits = len(folders) > 1 and all(inner.name.lower() in _SPLITS for inner in folders)
    for inner in folders:
        may_wrap = inner.name.lower() in _SPLITS or (len(folders) == 1 and not pictures)
        name = person or (None if are_splits or (may_wrap and _holds_people(inner)) else inner.name)
        has_people |= _read(inner, name, listing, above | {real})
    # Beside people's folders, a loose group.jpg is not a person called "group".
    if person or has_people:
        add_pictures(pictures, [person] * len(pictures), listing)
    else:
        add_pictures(pictures, labels_from([path.name for path in pictures]), listing)
    return len(listing.entries) > before


def _holds_people(folder: Path) -> bool:
    """Whether this is a wrapper, as unpacking an archive leaves, or a data set's split, and no person."""
    try:
        pictures, folders, _ = contents(folder)
    except OSError:
        return False
    dated = all(re.match(r"(19|20)\d\d", inner.name) for inner in folders)
    return len(folders) > max(1, len(pictures)) and not dated


def _is_nameless(folder: Path) -> bool:
    """Whether it has a name that could be a person's, and holds only pictures that mostly name nobody."""
    try:
        pictures, folders, _ = contents(folder)
    except OSError:
        return False
    nameless = labels_from([path.name for path in pictures]).count(None)
    return 2 * nameless > len(pictures) and not folders and folder.name.lower() not in {"", "..", *_SPLITS}


def contents(folder: Path) -> tuple[list[Path], list[Path], list[Path]]:
    """Pictures, sub-folders and everything else."""
    pictures: list[Path] = []
    folders: list[Path] = []
    others: list[Path] = []
    with os.scandir(folder) as scan:
        for item in sorted(scan, key=lambda item: _natural(item.name)):
            path = folder / item.name
            if is_hidden(item.name):
                others.append(path)
            elif item.is_dir():
                folders.append(path)
            else:
                (pictures if looks_like_picture(path) else others).append(path)
    return pictures, folders, others


def _natural(name: str) -> tuple[list[str | int], str]:
    """Sorts 2 before 10, and alike on every file system."""
    parts = re.split(r"([0-9]+)", unicodedata.normalize("NFC", name).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
