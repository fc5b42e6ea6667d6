"""Turning what the user names (pictures, folders and lists) into one listing."""

import os
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.sources.file_names import labels_from
from eigenfaces.sources.folders import add_pictures, looks_like_picture, read_folder
from eigenfaces.sources.listing import Entry, Listing
from eigenfaces.sources.lists import read_list
from eigenfaces.sources.naming import NamesFrom

__all__ = ["Entry", "Listing", "collect"]

Source = str | os.PathLike[str]


def collect(sources: Source | Iterable[Source], names_from: NamesFrom | None = None) -> Listing:
    """List the pictures of every source, in order, without decoding them. Bad sources become failures."""
    paths = [Path(sources)] if isinstance(sources, str | os.PathLike) else [Path(item) for item in sources]
    listing = Listing()
    several_folders = sum(map(os.path.isdir, paths)) > 1
    for are_pictures, run in groupby(paths, key=_is_picture):
        if are_pictures:
            pictures = list(run)
            add_pictures(pictures, labels_from([path.name for path in pictures]), listing)
        else:
            for path in run:
                _read_source(path, listing, several_folders)
    if names_from:
        paths = [entry.path for entry in listing.entries]
        listing.entries.clear()
        folders = [path.absolute().parent.name for path in paths]
        add_pictures(
            paths, folders if names_from == "folder" else labels_from([p.name for p in paths]), listing
        )
    return listing


def _is_picture(path: Path) -> bool:
    return not os.path.isdir(path) and looks_like_picture(path)  # noqa: PTH112


def _read_source(path: Path, listing: Listing, several_folders: bool) -> None:
    before = len(listing.entries), len(listing.failures)
    try:
        if os.path.isdir(path):  # noqa: PTH112
            read_folder(path, listing, several_folders)
        else:
            read_list(path, listing)
    except InputError as error:
        listing.failures.append((path, str(error)))
    if before == (len(listing.entries), len(listing.failures)):
        listing.fail(path, "holds no pictures")
