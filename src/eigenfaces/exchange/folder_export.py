"""Writing a gallery as a folder: a sub-folder of crops for each person, and what `import` needs."""

import csv
import io
import json
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from eigenfaces.exchange.crop_file import crop_file
from eigenfaces.gallery.transfer import Transfer
from eigenfaces.outputs import FreeNames, write_private, writing_folder
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.clutter import is_hidden
from eigenfaces.sources.names import safe_file_name
from eigenfaces.wording import spreadsheet_text

FORMAT, VERSION = "eigenfaces export", 2
MANIFEST, DETECTOR, NETWORK, LIST = "gallery.json", "detector.bin", "extractor.bin", "people.csv"
# Hidden, so that `enroll` does not take it for a person.
COUNTER_EXAMPLES = ".counter-examples"


def write_folder(transfer: Transfer, path: str | os.PathLike[str], progress: Progress | None = None) -> None:
    """Make the folder, whole or not at all, readable by its owner alone. It must be new or empty."""
    with writing_folder(path) as root:
        _fill(root, transfer, progress)


def _fill(root: Path, transfer: Transfer, progress: Progress | None) -> None:
    crops = transfer.crops
    folders = _folders(crop.name for crop in crops if crop.name is not None)
    numbers: Counter[str] = Counter()
    files = []
    for done, (crop, png) in enumerate(zip(crops, ordered_map(crop_file, crops), strict=True), 1):
        folder = COUNTER_EXAMPLES if crop.name is None else folders[crop.name]
        numbers[folder] += 1
        files.append(f"{folder}/{numbers[folder]}.png")
        write_private(root / files[-1], png)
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
    write_private(root / MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=2).encode() + b"\n")
    if detector := transfer.framing.detector_file:
        write_private(root / DETECTOR, detector)
    if transfer.network:
        write_private(root / NETWORK, transfer.network)
    rows = [
        (f"./{file}", spreadsheet_text(crop.name))
        for file, crop in zip(files, crops, strict=True)
        if crop.name
    ]
    csv.writer(text := io.StringIO()).writerows([("path", "label"), *rows])
    write_private(root / LIST, text.getvalue().encode("utf-8-sig"))


def _folders(names: Iterable[str]) -> dict[str, str]:
    """A folder's name for each person, distinct also on file systems that ignore case and accents' form."""
    free = FreeNames(map(Path, (MANIFEST, DETECTOR, NETWORK, LIST)))
    # Some spreadsheets start a new cell at a semicolon, and the list holds these names as paths.
    stems = {name: safe_file_name(name).replace(";", "_") for name in sorted(set(names))}
    return {
        name: free.take(Path(), stem, usable=lambda path: not is_hidden(path.name)).name
        for name, stem in stems.items()
    }
