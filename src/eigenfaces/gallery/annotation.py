"""Writing copies of the pictures with boxes and names."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from eigenfaces.errors import EigenfacesError
from eigenfaces.imaging.annotate import Mark, annotate, is_annotated
from eigenfaces.imaging.decode import load_picture
from eigenfaces.outputs import write_output
from eigenfaces.recognition.match import Match
from eigenfaces.sources.names import safe_file_name


def mark(match: Match) -> Mark:
    return Mark(match.box, match.name or match.outcome.replace("_", " "), match.outcome)


def annotated(matches: Iterable[Match], folder: Path) -> Iterator[Match]:
    """Pass the matches on, writing each file's marked copy into `folder`. A failure adds an `error` match."""
    matches = list(matches)  # every input must be known before anything is written
    inputs = {Path(match.file).resolve() for match in matches if match.file}
    taken = {path.name.casefold() for path in inputs if path.parent == folder.resolve()}
    for file, group in groupby(matches, key=lambda match: match.file):
        own = list(group)
        yield from own
        if file is None or own[0].outcome == "error":
            continue
        try:
            target = _free_path(Path(file), folder, taken)
            write_output(
                target, annotate(load_picture(file), list(map(mark, own)), target.suffix), is_annotated
            )
        except EigenfacesError as error:
            yield Match(file, None, "error", message=str(error))


def _free_path(source: Path, folder: Path, taken: set[str]) -> Path:
    """The source's own name where it can be; otherwise numbered past taken names and others' files."""
    stem = safe_file_name(source.stem)
    suffix = source.suffix if source.suffix.lower() in (".jpg", ".jpeg") else ".png"
    if source.suffix.lower() in (".heic", ".heif", ".avif", ".webp"):
        suffix = ".jpg"  # photos, which PNG would swell
    target, number = folder / f"{stem}{suffix}", 1
    while target.name.casefold() in taken or (target.exists() and not is_annotated(target)):
        number += 1
        target = folder / f"{stem}-{number}{suffix}"
    taken.add(target.name.casefold())
    return target
