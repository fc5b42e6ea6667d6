"""Reading an exported folder. Its sub-folders say which pictures there are; the manifest names no path."""

import json
import os
import unicodedata
from pathlib import Path

from eigenfaces.errors import EigenfacesError, InputError, LimitError, StoreError
from eigenfaces.exchange.crop_file import portrait_in
from eigenfaces.exchange.folder_export import COUNTER_EXAMPLES, DETECTOR, FORMAT, MANIFEST, NETWORK, VERSION
from eigenfaces.gallery.transfer import Crop, Transfer
from eigenfaces.gallery_locks import not_a_gallery
from eigenfaces.imaging.decode import load_picture
from eigenfaces.imaging.framing import Framing
from eigenfaces.recognition.settings import Settings
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.folders import contents
from eigenfaces.sources.inputs import Failure
from eigenfaces.sources.names import clean_name
from eigenfaces.store.migration import migrated_settings

MAX_SIDE_FILE_BYTES = 256 * 2**20


def read_folder(path: str | os.PathLike[str], progress: Progress | None = None) -> Transfer:
    """What `write_folder` wrote. Pictures may have been removed since, or moved to another person."""
    root = Path(path)
    settings, framing, names, learned = _manifest(root)

    def load(file: Path) -> Crop | Failure:
        folder = _composed(file.parent.name)
        try:
            picture = load_picture(file)
            if picture.size != framing.size:
                raise InputError(f"{file}: is not one of the exported crops; add it with `eigenfaces enroll`")
            portrait = portrait_in(file.read_bytes())
            name = None if folder == COUNTER_EXAMPLES else clean_name(names.get(folder, folder))
        except EigenfacesError as error:
            return Failure(str(file), str(error))
        return Crop(name, picture.grey, str(file), f"{folder}/{file.name}" in learned, portrait)

    loose, folders, _ = contents(root)
    folders += [root / COUNTER_EXAMPLES] if (root / COUNTER_EXAMPLES).is_dir() else []
    files = [file for folder in folders for file in contents(folder)[0]]
    crops, failures = [], [Failure(str(file), f"{file}: is in nobody's folder") for file in loose]
    for done, result in enumerate(ordered_map(load, files), 1):
        if isinstance(result, Failure):
            failures.append(result)
        else:
            crops.append(result)
        if progress:
            progress("Reading", done, len(files))
    if not any(crop.name for crop in crops):
        raise InputError(failures[0].message if failures else f"{root}: holds no pictures of anybody")
    network = _read(root / NETWORK) if (root / NETWORK).exists() else b""
    return Transfer(settings, framing, crops, failures, network)


def _manifest(root: Path) -> tuple[Settings, Framing, dict[str, str], set[str]]:
    path = root / MANIFEST
    if not path.exists():
        raise InputError(f"{root}: has no {MANIFEST}, so `export` did not make it; use `eigenfaces enroll`")
    content = _read(path)
    try:
        manifest = json.loads(content)
        if manifest["format"] != FORMAT:
            raise ValueError
        if (version := manifest["version"]) <= VERSION:
            stored = dict(manifest["settings"])
            settings = Settings.from_stored(migrated_settings(stored) if version == 1 else stored)
            framing = Framing.from_settings(manifest["framing"], lambda: _read(root / DETECTOR))
            names = {_composed(folder): clean_name(name) for folder, name in manifest["names"].items()}
            learned = set(map(_composed, manifest["learned"]))
    except (AttributeError, LookupError, RecursionError, StoreError, TypeError, ValueError) as error:
        raise StoreError(f"{path}: is damaged, or another program's; export the gallery again") from error
    if version > VERSION:
        raise StoreError(
            f"{path}: has format {version}, newer than this release's {VERSION}; upgrade eigenfaces"
        )
    if framing.detector_file == b"":
        raise StoreError(f"{root / DETECTOR}: is empty; export the gallery again")
    return settings, framing, names, learned


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise StoreError(f"{path}: is missing; export the gallery again")
    if path.stat().st_size > MAX_SIDE_FILE_BYTES:
        raise LimitError(f"{path}: is past the limit of {MAX_SIDE_FILE_BYTES >> 20} MiB")
    with not_a_gallery(path):
        return path.read_bytes()


def _composed(name: str) -> str:
    """Some file systems hand accents back in pieces."""
    return unicodedata.normalize("NFC", name)
