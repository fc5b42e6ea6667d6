"""Store a small gallery of each method in today's format, with its answers, for every later release to open.

Run it once for each new format version, from the project's folder: `python -m tools.make_sample_galleries`.
"""

import json
import tempfile
import zipfile
from pathlib import Path

from eigenfaces import Gallery
from eigenfaces.imaging.decode import encode_png
from eigenfaces.store.schema import FORMAT_VERSION
from tests.generated import CROP_METHODS, pictures_of

NAMES = ("Ada", "Zoë", "李", "p3")
PROBES = {f"probe-{person}.png": pictures_of(person, 1, first=9)[0] for person in (0, 1, 2, 3, 20, 21)}

with (
    zipfile.ZipFile(f"tests/samples/galleries-v{FORMAT_VERSION}.zip", "x", zipfile.ZIP_LZMA) as archive,
    tempfile.TemporaryDirectory() as folder,
):
    for file, probe in PROBES.items():
        archive.writestr(file, encode_png(probe))
    for method in CROP_METHODS:
        with Gallery(Path(folder, method), method=method, components=2, false_accept_rate=0.05) as gallery:
            people = {name: pictures_of(person, 3) for person, name in enumerate(NAMES)}
            gallery.enroll_all(people, counter_examples=pictures_of(30, 2))
            gallery.learn(gallery.identify_all([pictures_of(person, 1, first=5)[0] for person in (0, 31)]))
            expected = {
                "summary": gallery.summary() | {"file": None, "bytes": None},
                "people": gallery.people(),
                "pixel_sums": {
                    name: [int(held.crop.sum()) for held in gallery.pictures(name)] for name in NAMES
                },
                "answers": {file: gallery.identify(probe)[0].to_json() for file, probe in PROBES.items()},
            }
        archive.write(gallery.path, f"{method}.gallery")
        archive.writestr(f"{method}.json", json.dumps(expected))
