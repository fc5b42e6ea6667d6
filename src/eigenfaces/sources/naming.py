"""Whose picture it is, going by paths alone. Nothing here touches the file system.

A layout that can be read in two ways gives no name, and says why.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple, TypeAlias, get_args

from eigenfaces.errors import InputError
from eigenfaces.sources.clutter import is_apple_library, lies_in_clutter
from eigenfaces.sources.file_names import is_numbered_person, labels_from, stem_of

NamesFrom: TypeAlias = Literal["folder", "file"]
Parts: TypeAlias = tuple[str, ...]  # a relative path, split at its slashes

UNSORTED = "unsorted"  # where `group` puts the pictures that it cannot place
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}
_DATE = re.compile(r"(19|20)\d\d([-_. ]\d\d?){0,2}( \D.*)?")
_CHOOSE = "choose whether names come from the folders or the files, or give the name"


class Naming(NamedTuple):
    """A picture's person, or else the cause and the way out, in words that suit any interface."""

    name: str | None
    problem: str | None = None


# No name and nothing wrong: leave the picture out.
PASSED_OVER = Naming(None)
NAMELESS = Naming(
    None,
    "nothing says who this is; give the name, take names from the folders,"
    " or give a folder with a sub-folder for each person",
)
_LOOSE = Naming(None, "lies beside people's folders; move it into one, or give the name")
_IN_LIBRARY = Naming(None, "an Apple photo library does not name its people; export a folder for each person")


def names_for(
    paths: Iterable[str | Parts], names_from: NamesFrom | None = None, folder: str = ""
) -> list[Naming]:
    """Who each picture below one folder shows. Names are as the paths spell them: see `clean_name`.

    `paths` are the pictures alone, relative to that folder and with forward slashes. `folder` is its own
    name or path, which gives a name only when `names_from` is "folder".
    """
    check_names_from(names_from)
    split = [tuple(path.split("/")) if isinstance(path, str) else path for path in paths]
    outer = PurePath(folder).parts
    in_library = any(map(is_apple_library, outer))

    def decided_by(folders: Parts) -> Naming | None:
        """The answer for all pictures in these folders, or None if it depends on the layout or the file."""
        if lies_in_clutter(folders) or UNSORTED in map(str.lower, folders):
            return PASSED_OVER
        if in_library or any(map(is_apple_library, folders)):
            return _IN_LIBRARY
        if names_from == "folder":
            holder = ("", *outer, *folders)[-1]
            return NAMELESS if holder.lower() in ("", "/", UNSORTED) else Naming(holder)
        return None

    by_folder = {folders: decided_by(folders) for folders in {path[:-1] for path in split}}
    decided = [PASSED_OVER if path[-1].startswith(".") else by_folder[path[:-1]] for path in split]
    undecided = [path for path, naming in zip(split, decided, strict=True) if naming is None]
    rest = iter(_by_file(undecided) if names_from == "file" else _by_layout(undecided))
    return [naming or next(rest) for naming in decided]


def names_for_folders(
    folders: Sequence[tuple[str, Sequence[Parts]]], names_from: NamesFrom | None = None
) -> list[list[Naming]]:
    """As `names_for`, for several folders named together, each with its pictures.

    They are either people's folders, as `photos/*` gives, or sources of their own.
    """
    namings, sources, people = [], [], []
    for index, (folder, paths) in enumerate(folders):
        name = PurePath(folder).name
        own = names_for(paths, names_from, folder)
        if name.lower() == UNSORTED:
            own = [PASSED_OVER] * len(paths)
        elif not (names_from or _are_splits({name}) or _IN_LIBRARY in own):
            kept = [path for path, naming in zip(paths, own, strict=True) if naming != PASSED_OVER]
            if _sub_folders(kept):
                sources.append(index)
            elif kept:
                others = _other_names(name, kept, numbered_only=False)
                person = _folder_or_files(name, others) if 2 * len(others) > len(kept) else Naming(name)
                own = [naming if naming == PASSED_OVER else person for naming in own]
                people.append(index)
        namings.append(own)
    # Ada/holiday and Bob/holiday look just like monday/Ada and tuesday/Ada.
    names = [name for index in sources for name in {naming.name for naming in namings[index]} if name]
    if people or len(set(names)) < len(names):
        for index in sources:
            folder, paths = folders[index]
            unclear = _person_or_group(PurePath(folder).name, _sub_folders(paths))
            namings[index] = [naming if naming == PASSED_OVER else unclear for naming in namings[index]]
    return namings


def names_for_files(paths: Sequence[PurePath], names_from: NamesFrom | None = None) -> list[Naming]:
    """As `names_for`, for pictures named one by one, with their whole paths."""
    namings = _folder_by_folder(
        [path.parts for path in paths],
        lambda folder, files: names_for([(file,) for file in files], names_from, str(PurePath(*folder))),
    )
    if names_from:
        return namings
    # `photos/*/front.jpg` is not a person called "front".
    folders_of = defaultdict(set)
    for path, (name, _) in zip(paths, namings, strict=True):
        if name and not _is_split(folder := path.parent.name) and not _agree(name, folder):
            folders_of[name].add(folder)
    unclear = {
        name: Naming(None, f"files called {name!r} lie in several folders ({_some(folders)}); {_CHOOSE}")
        for name, folders in folders_of.items()
        if len(folders) > 1
    }
    return [unclear.get(naming.name or "", naming) for naming in namings]


def check_names_from(names_from: object) -> None:
    if names_from not in (None, *get_args(NamesFrom)):
        raise InputError(f"names_from must be 'folder' or 'file', not {names_from!r}")


def _by_file(paths: Sequence[Parts]) -> list[Naming]:
    return _folder_by_folder(
        paths, lambda _, files: [Naming(name) if name else NAMELESS for name in labels_from(files)]
    )


def _by_layout(paths: Sequence[Parts]) -> list[Naming]:
    """Look through the folders that only wrap others. Then sub-folders are people, or else files are."""
    tops = {path[0] for path in paths if len(path) > 1}
    if not tops:
        return _by_file(paths)
    if _are_splits(tops):
        inside = iter(_by_layout([path[1:] for path in paths if len(path) > 1]))
        return [next(inside) if len(path) > 1 else _LOOSE for path in paths]
    if len(tops) == 1 and all(len(path) > 2 for path in paths):
        inner = {path[1] for path in paths}
        is_one_folder = len({path[:-1] for path in paths}) == 1 and not _are_splits(inner)
        if is_one_folder or all(map(_DATE.fullmatch, inner)):
            return [_person_or_group(paths[0][0], inner)] * len(paths)
        return _by_layout([path[1:] for path in paths])
    return _by_sub_folder(paths)


def _by_sub_folder(paths: Sequence[Parts]) -> list[Naming]:
    below = defaultdict(list)
    for path in paths:
        if len(path) > 1:
            below[path[0]].append(path[1:])
    inner = {top: _sub_folders(own) for top, own in below.items()}
    # Juniors/A and Juniors/B look just like Ada/home and Ada/work, and they put Seniors/C in doubt too.
    may_be_groups = any(len(folders) > 1 for folders in inner.values())
    # staff/A_1 and staff/B_1 may be two people, but a word found in several folders is a pose: frontal_01.
    others = {top: _other_names(top, own, numbered_only=True) for top, own in below.items()}
    folder_count = Counter(name for names in others.values() for name in set(names))

    def person(top: str) -> Naming:
        if may_be_groups and inner[top]:
            return _person_or_group(top, inner[top])
        names = [name for name in others[top] if folder_count[name] == 1]
        if len(set(names)) > 1 and 2 * len(names) > len(below[top]):
            return _folder_or_files(top, names)
        return Naming(top)

    people = {top: person(top) for top in below}
    return [people[path[0]] if len(path) > 1 else _LOOSE for path in paths]


def _other_names(folder: str, paths: Sequence[Parts], *, numbered_only: bool) -> list[str]:
    """The name in each file that is not called after its folder: `A_1`, or without a number, `front`."""
    files, names = [path[-1] for path in paths], []
    for file, label in zip(files, labels_from(files), strict=True):
        if not label or label == folder:
            continue
        if is_numbered_person(label):
            names.append(label)
        elif not _agree(label, folder) and not (numbered_only and label == stem_of(file)):
            names.append(label.rstrip("0123456789"))
    return names


def _folder_or_files(folder: str, names: Iterable[str]) -> Naming:
    return Naming(None, f"the folder {folder!r} holds files with other names ({_some(names)}); {_CHOOSE}")


def _person_or_group(folder: str, inner: Iterable[str]) -> Naming:
    return Naming(
        None,
        f"the folder {folder!r} holds folders ({_some(inner)}), so it may be one person or a group;"
        " for a group take names from the folders, and for one person give the name",
    )


def _sub_folders(paths: Iterable[Parts]) -> set[str]:
    """The sub-folders that hold these pictures. Dates and a data set's splits do not count as folders."""
    return {
        "/".join(part for part in folders if not (_DATE.fullmatch(part) or _is_split(part)))
        for folders in {path[:-1] for path in paths}
    } - {""}


def _is_split(folder: str) -> bool:
    return folder.lower() in _SPLITS


def _are_splits(folders: set[str]) -> bool:
    return all(map(_is_split, folders)) and folders != {"Val"}  # alone, that is somebody's name


def _agree(label: str, folder: str) -> bool:
    """Whether one name has all the words of the other, as `ada-smiling` in the folder `Ada`."""
    fewer, more = sorted((_words(label), _words(folder)), key=len)
    return bool(fewer) and fewer <= more


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", text).casefold()))


def _some(names: Iterable[str]) -> str:
    distinct = sorted(set(names))
    return ", ".join(map(repr, distinct[:2])) + (", ..." if len(distinct) > 2 else "")


def _folder_by_folder(
    paths: Sequence[Parts], name_files: Callable[[Parts, list[str]], list[Naming]]
) -> list[Naming]:
    """Name the files of each folder together, and give the results in the paths' order."""
    files = defaultdict(list)
    for path in paths:
        files[path[:-1]].append(path[-1])
    results = {folder: iter(name_files(folder, own)) for folder, own in files.items()}
    return [next(results[path[:-1]]) for path in paths]
