"""Writing a gallery as a folder: a sub-folder of crops for each person, and what `import` needs."""

import csv
import io
import json
import os
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from itertools import count
from pathlib import Path

from eigenfaces.errors import StoreError
from eigenfaces.exchange.crop_file import crop_file
from eigenfaces.gallery.transfer import Transfer
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.folders import is_hidden
from eigenfaces.sources.names import safe_file_name
from eigenfaces.wording import spreadsheet_text

FORMAT, VERSION = "eigenfaces export", 2
MANIFEST, DETECTOR, NETWORK, LIST = "gallery.json", "detector.bin", "extractor.bin", "people.csv"
# Hidden, so that `enroll` does not take it for a person.
COUNTER_EXAMPLES = ".counter-examples"


def write_folder(transfer: Transfer, path: str | os.PathLike[str], progress: Progress | None = None) -> None:
    """Make the folder, whole or not at all, readable by its owner alone. It must be new or empty."""
    path = Path(path)
    try:
        if os.path.lexists(path) and not (path.is_dir() and not any(path.iterdir())):
            raise StoreError(f"{path}: already exists; export to a new or empty folder")
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".eigenfaces-") as parent:
            _fill(partial := Path(parent, "export"), transfer, progress)
            if target.is_dir():
                target.rmdir()
            partial.rename(target)
    except OSError as error:
        raise StoreError(f"{path}: cannot be written: {error.strerror}") from error


def _fill(root: Path, transfer: Transfer, progress: Progress | None) -> None:
    crops = transfer.crops
    folders = _folders(crop.name for crop in crops if crop.name is not None)
    numbers: Counter[str] = Counter()
    files = []
    root.mkdir(mode=0o700)
    for done, (crop, png) in enumerate(zip(crops, ordered_map(crop_file, crops), strict=True), 1):
        folder = COUNTER_EXAMPLES if crop.name is None else folders[crop.name]
        if folder not in numbers:
            (root / folder).mkdir(mode=0o700)
        numbers[folder] += 1
        files.append(f"{folder}/{numbers[folder]}.png")
        _write(root / files[-1], png)
        if progress:
            progress("Writing", done, len(crops))

    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "settings": asdict(transfer.settings),
        "framing": transfer.framing.to_settings(),
        "names": {folder: name for name, folder in folders.items() if folder != name},
        "learned": [file for file, crop in zip(files, crops, strict=True) if crop.learned],
    }
    _write(root / MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=2).encode() + b"\n")
    if detector := transfer.framing.detector_file:
        _write(root / DETECTOR, detector)
    if transfer.network:
        _write(root / NETWORK, transfer.network)
    rows = [
        (f"./{file}", spreadsheet_text(crop.name))
        for file, crop in zip(files, crops, strict=True)
        if crop.name
    ]
    csv.writer(text := io.StringIO()).writerows([("path", "label"), *rows])
    _write(root / LIST, text.getvalue().encode("utf-8-sig"))


def _folders(names: Iterable[str]) -> dict[str, str]:
    """A folder's name for each person, distinct also on file systems that ignore case and accents' form."""

    def folded(name: str) -> str:
        return unicodedata.normalize("NFD", name.upper().casefold())

    folders, taken = {}, {MANIFEST, DETECTOR, NETWORK, LIST}
    for name in sorted(set(names)):
        # Some spreadsheets start a new cell at a semicolon, and the list holds these names as paths.
        folder = base = safe_file_name(name).replace(";", "_")
        suffixes = count(2)
        while folded(folder) in taken or is_hidden(folder):
            folder = f"{base}-{next(suffixes)}"
        taken.add(folded(folder))
        folders[name] = folder
    return folders


def _write(path: Path, content: bytes) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
