"""LFW's pairs file: `name 1 4` for two pictures of one person, `name 1 other 2` for two people."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from eigenfaces.errors import InputError
from eigenfaces.sources.text import read_text

_FIELD = re.compile(r'[^\s,;|"]+')


class Pair(NamedTuple):
    """Two pictures, whether they show one person, and the fold (from 0) that they belong to."""

    first: Path
    second: Path
    same: bool
    fold: int


def read_pairs(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> list[Pair]:
    """The pairs in order, with their pictures as `folder/name/name_0001.jpg`.

    The first line gives the number of folds, if there are several, and the pairs of each kind in a fold.
    """
    path, folder = Path(path), Path(folder)
    lines = enumerate(read_text(path).split("\n"), start=1)
    rows = [(number, fields) for number, line in lines if (fields := _FIELD.findall(line.partition("#")[0]))]
    if not rows or len(rows[0][1]) > 2 or not all(map(_is_count, rows[0][1])):
        raise InputError(
            f"{path}: a pairs file starts with its counts of folds and of pairs, such as '10 300'"
        )
    folds, each = [1, *map(int, rows[0][1])][-2:]
    pairs = [
        Pair(*_pictures(fields, folder, f"{path}: line {number}"), fold=index // (2 * each))
        for index, (number, fields) in enumerate(rows[1:])
    ]
    if len(pairs) != 2 * each * folds:
        raise InputError(f"{path}: holds {len(pairs)} pairs, but its first line promises {2 * each * folds}")
    return pairs


def _pictures(fields: list[str], folder: Path, place: str) -> tuple[Path, Path, bool]:
    if len(fields) == 3:
        fields = [fields[0], fields[1], fields[0], fields[2]]
    if len(fields) != 4 or not all(map(_is_count, fields[1::2])):
        raise InputError(f"{place}: expected 'name number number' or 'name number other_name number'")
    first, second = (
        folder / name / f"{name}_{int(number):04}.jpg" for name, number in (fields[:2], fields[2:])
    )
    return first, second, fields[0] == fields[2]


def _is_count(field: str) -> bool:
    return re.fullmatch("0*[1-9][0-9]{0,8}", field) is not None
