"""What a source holds."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from eigenfaces.errors import InputError
from eigenfaces.imaging.formats import UNREAD_SUFFIXES
from eigenfaces.sources.names import clean_name
from eigenfaces.sources.naming import Naming

# One person's pictures come together, and share the name.
_clean_name = lru_cache(maxsize=16)(clean_name)


class Entry(NamedTuple):
    """A picture's path, which opens from the working folder, and whose it is if the source says."""

    path: Path
    label: str | None


@dataclass(frozen=True)
class Listing:
    """Pictures in order, files that are not pictures, and what went wrong.

    A failure's message is one line that begins with the file's name.
    """

    entries: list[Entry] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    failures: list[tuple[Path, str]] = field(default_factory=list)
    # Why an entry has no label. None for a picture that was set aside on purpose.
    unnamed: dict[Path, str | None] = field(default_factory=dict)

    def add(self, path: Path, naming: Naming) -> None:
        """Add a picture. One with an unusable name is still listed, since not every job needs names."""
        if path.suffix.lower() in UNREAD_SUFFIXES:
            self.fail(path, f"{path.suffix} pictures cannot be read; export it as JPEG or PNG")
            return
        try:
            label, problem = naming.name and _clean_name(naming.name), naming.problem
        except InputError as error:
            label, problem = None, str(error)
        self.entries.append(Entry(path, label))
        if label is None:
            self.unnamed[path] = problem

    def fail(self, path: Path, cause: object) -> None:
        self.failures.append((path, f"{path}: {cause}"))
