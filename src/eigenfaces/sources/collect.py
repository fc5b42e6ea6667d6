"""Turning what the user names (pictures, folders and lists) into one listing."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.imaging.video import is_clip
from eigenfaces.sources.clutter import is_brought_by_wildcard
from eigenfaces.sources.listing import Entry, Listing
from eigenfaces.sources.lists import read_list
from eigenfaces.sources.naming import (
    NamesFrom,
    Naming,
    check_names_from,
    names_for,
    names_for_files,
    names_for_folders,
)
from eigenfaces.sources.walking import Found, looks_like_picture, walk

__all__ = ["Entry", "Listing", "collect"]

Source = str | os.PathLike[str]


def collect(sources: Source | Iterable[Source], names_from: NamesFrom | None = None) -> Listing:
    """List the pictures of every source, in order, without decoding them. Bad sources become failures.

    `names_from` takes each name from the "folder" that directly holds the picture, or from the "file"'s
    name. A list's own labels are always kept.
    """
    check_names_from(names_from)
    paths = [Path(sources)] if isinstance(sources, str | os.PathLike) else [Path(item) for item in sources]
    clutter = {path for path in paths if len(paths) > 1 and is_brought_by_wildcard(path)}
    wanted = [path for path in dict.fromkeys(paths) if path not in clutter]
    folders = {path: list(walk(path)) for path in wanted if os.path.isdir(path)}  # noqa: PTH112
    files = [path for path in wanted if path not in folders and looks_like_picture(path)]
    in_folders = _name_folders(folders, names_from)
    of_files = dict(zip(files, names_for_files(list(map(whole_path, files)), names_from), strict=True))

    listing = Listing()
    for path in paths:
        before = len(listing.entries), len(listing.failures)
        if path in clutter:
            listing.skipped.append(path)
            continue
        if path in folders:
            _add_folder(folders[path], in_folders[path], listing)
        elif path in of_files:
            listing.add(path, of_files[path])
        elif is_clip(path):
            listing.fail(path, "is a video, not a picture or a list")
        else:
            try:
                read_list(path, listing)
            except InputError as error:
                listing.failures.append((path, str(error)))
        if before == (len(listing.entries), len(listing.failures)):
            listing.fail(path, "holds no pictures")
    return listing


def whole_path(path: Path) -> Path:
    """The path from the root, without `..`. A link keeps its own name."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _name_folders(folders: dict[Path, list[Found]], names_from: NamesFrom | None) -> dict[Path, list[Naming]]:
    pictures = [
        (str(whole_path(folder)), [item.parts for item in found if item.kind == "picture"])
        for folder, found in folders.items()
    ]
    if len(pictures) == 1:
        namings = [names_for(pictures[0][1], names_from, pictures[0][0])]
    else:
        namings = names_for_folders(pictures, names_from)
    return dict(zip(folders, namings, strict=True))


def _add_folder(found: Sequence[Found], namings: Iterable[Naming], listing: Listing) -> None:
    remaining = iter(namings)
    for item in found:
        if item.kind == "picture":
            listing.add(Path(item.path), next(remaining))
        elif item.kind == "unreadable":
            listing.fail(Path(item.path), item.cause)
        else:
            listing.skipped.append(Path(item.path))
