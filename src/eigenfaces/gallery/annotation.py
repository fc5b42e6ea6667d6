"""Writing copies of the pictures with boxes and names."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from eigenfaces.errors import EigenfacesError
from eigenfaces.imaging.annotate import Mark, annotate, is_annotated
from eigenfaces.imaging.decode import load_picture
from eigenfaces.outputs import FreeNames, can_write, write_output
from eigenfaces.recognition.match import Match, by_photo
from eigenfaces.sources.names import safe_file_name

_CROWD = 8


def marks(matches: Sequence[Match]) -> list[Mark]:
    """One picture's labels. Several faces are numbered, as `--face` counts them."""
    numbers = [f"{number} " if len(matches) > 1 else "" for number in range(1, len(matches) + 1)]
    # In a crowd the colour says "unknown", and the word would only cover the neighbours.
    refusals = ["" if len(matches) > _CROWD else match.outcome.replace("_", " ") for match in matches]
    return [
        Mark(match.box, number + (match.name or refusal), match.outcome)
        for match, number, refusal in zip(matches, numbers, refusals, strict=True)
    ]


def annotated(matches: Iterable[Match], folder: Path) -> Iterator[Match]:
    """Pass the matches on, writing each file's marked copy into `folder`. A failure adds an `error` match."""
    matches = list(matches)  # every input must be known before anything is written
    inputs = {Path(match.file).resolve() for match in matches if match.file}
    names = FreeNames(folder / path.name for path in inputs if path.parent == folder.resolve())
    for own in by_photo(matches):
        yield from own
        file = own[0].file
        if file is None or own[0].outcome == "error":
            continue
        try:
            target = _free_path(Path(file), folder, names)
            write_output(target, annotate(load_picture(file), marks(own), target.suffix), is_annotated)
        except EigenfacesError as error:
            yield Match(file, None, "error", message=str(error))


def _free_path(source: Path, folder: Path, names: FreeNames) -> Path:
    """The source's own name where it can be; otherwise numbered past taken names and others' files."""
    suffix = source.suffix if source.suffix.lower() in (".jpg", ".jpeg") else ".png"
    if source.suffix.lower() in (".heic", ".heif", ".avif", ".webp"):
        suffix = ".jpg"  # photos, which PNG would swell
    return names.take(folder, safe_file_name(source.stem), suffix, lambda path: can_write(path, is_annotated))
