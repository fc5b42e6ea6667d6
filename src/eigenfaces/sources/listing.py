"""What a source holds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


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

    def fail(self, path: Path, cause: object) -> None:
        self.failures.append((path, f"{path}: {cause}"))
