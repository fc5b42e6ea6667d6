"""Finding faces: how many are found, the choice of crops or photos, and the speed of decoding and search."""

import csv
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.measure import Row, at_least, at_most, faster, median_time, parser, report
from eigenfaces import Gallery
from eigenfaces.imaging.decode import load_frame, load_picture
from eigenfaces.imaging.finder import cascade_file
from eigenfaces.imaging.framing import Framing, decide_framing
from eigenfaces.imaging.networks import NETWORKS
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.sources.collect import collect

FACES_TO_FIND = {"yunet": 104, "cascade": 100}


def framings(data: Path) -> list[Framing]:
    os.environ["EIGENFACES_YUNET"] = str(data / "models" / NETWORKS["yunet"].file_name)
    yunet = decide_framing([], "photos")
    return [yunet, Framing.from_settings(yunet.to_settings() | {"detector": "cascade"}, cascade_file)]


def shows(box: list[int], truth: list[float]) -> bool:
    """Whether each box holds the other's centre, and their widths are within a factor of 2.5."""
    (x, y, width, height), (left, top, right, bottom) = box, truth
    return (
        left <= x + width / 2 <= right
        and top <= y + height / 2 <= bottom
        and x <= (left + right) / 2 <= x + width
        and y <= (top + bottom) / 2 <= y + height
        and 1 / 2.5 < width / (right - left) < 2.5
    )


def found_in_scenes(data: Path, framing: Framing, quarters: int = 0) -> tuple[int, int, int]:
    """How many faces are found, marked and false, in the scenes turned anticlockwise by right angles."""
    truths = defaultdict(list)
    with (data / "scenes" / "boxes.csv").open() as file:
        for line in csv.DictReader(file):
            truths[line["file"]].append([float(line[side]) for side in ("left", "top", "right", "bottom")])
    found = false = 0
    for name, boxes in truths.items():
        grey, unclaimed = load_picture(data / "scenes" / name).grey, list(boxes)
        for _ in range(quarters):
            grey, width = np.rot90(grey), grey.shape[1]
            unclaimed = [[top, width - right, bottom, width - left] for left, top, right, bottom in unclaimed]
        for face in framing.faces(load_frame(grey, name)):
            if truth := next(filter(partial(shows, face.box), unclaimed), None):
                unclaimed.remove(truth)
                found += 1
            else:
                false += 1
    return found, sum(map(len, truths.values())), false


def rows(data: Path) -> Iterator[Row]:
    """Faces found and false faces, for each detector; and for YuNet, the harder cases."""
    yunet, cascade = framings(data)
    for framing in (yunet, cascade):
        found, total, false = found_in_scenes(data, framing)
        title = f"scenes, {framing.detector}"
        yield at_least(f"{title}: faces found of {total}", found, FACES_TO_FIND[framing.detector])
        yield at_most(f"{title}: false faces", false, 3)
    for quarters, way in enumerate(("turned left", "upside down", "turned right"), 1):
        yield at_least(f"scenes {way}, yunet: faces found", found_in_scenes(data, yunet, quarters)[0], 100)

    def counts(pattern: str) -> list[int]:
        return list(
            ordered_map(lambda path: len(yunet.faces(load_picture(path))), sorted(data.glob(pattern)))
        )

    yield at_most("no-faces, yunet: false faces", sum(counts("no-faces/*.jpg")), 0)
    yield at_least("class photo, yunet: faces found", sum(counts("faults/class-photo.jpg")), 57)
    for title, pattern in (("profiles", "poses/*/profile*"), ("thumbnails", "thumbnails/*/*")):
        yield at_least(
            f"{title}, yunet: pictures with a face", 100 * np.mean(np.array(counts(pattern)) > 0), 90, "%"
        )


def nearest_right(people: dict[str, list[Path]], **options: bool) -> tuple[float, str]:
    """The per cent of five probes each that are nearest their own five pictures, and the gallery's mode."""
    with Gallery(":memory:", method="local", **options) as gallery:
        gallery.enroll_all({name: paths[:5] for name, paths in people.items()})
        probes = [(name, path) for name, paths in people.items() for path in paths[5:10]]
        right = [gallery.identify(path)[0].nearest == name for name, path in probes]
        return 100 * np.mean(right), gallery.framing.mode


def choice_rows(data: Path) -> Iterator[Row]:
    """The automatic choice of crops or photos beside the other one, with `local` and 25 people."""
    for name in ("att", "yaleb", "lfw", "web", "thumbnails", "poses"):
        people = defaultdict(list)
        for entry in collect(data / name).entries:
            people[entry.label].append(entry.path)
        chosen = {label: sorted(paths) for label, paths in sorted(people.items()) if len(paths) >= 10}
        chosen = dict(list(chosen.items())[:25])
        ours, mode = nearest_right(chosen)
        other = "photos" if mode == "crops" else "crops"
        theirs = nearest_right(chosen, **{other: True})[0]
        yield at_least(
            f"{name}: nearest right as {mode}", ours, round(theirs - 2, 1), "%", f"{other} {theirs:.1f}%"
        )


def enlarged(path: Path, size: tuple[int, int]) -> bytes:
    """A colour JPEG of this size, with a sensor's noise so that it is as slow to decode as a real one."""
    pixels = np.asarray(ImageOps.pad(Image.open(path).convert("RGB"), size))
    noise = np.random.default_rng(0).integers(0, 12, pixels.shape, np.uint8)
    file = BytesIO()
    Image.fromarray(pixels - pixels // 16 + noise).save(file, "JPEG", quality=92)
    return file.getvalue()


def speed_rows(data: Path) -> Iterator[Row]:
    """File or frame to aligned crops, beside dlib's detector alone; and decoding, beside a Pillow loop."""
    import dlib  # Not needed for the accuracy rows.

    paths = [entry.path for entry in collect(data / "protocols/lfw-158/enroll.csv").entries]
    phone, hog = enlarged(paths[0], (4032, 3024)), dlib.get_frontal_face_detector()
    frame = load_picture(enlarged(paths[0], (640, 480))).rgb()

    def plain(file: Path | BytesIO) -> np.ndarray:
        return np.asarray(Image.open(file).convert("L"))

    cases = {
        "250x250 photo": (lambda: load_picture(paths[0]), lambda: hog(plain(paths[0]), 1), 15),
        "640x480 frame": (lambda: load_frame(frame, "frame"), lambda: hog(frame, 1), 9),
        "12-megapixel photo": (lambda: load_picture(phone), lambda: hog(plain(BytesIO(phone)), 0), 3),
    }
    for work, (load, peer, repeats) in cases.items():
        peer_time = median_time(peer, repeats)
        for framing in framings(data):
            ours = median_time(lambda framing=framing, load=load: framing.faces(load()), repeats)
            yield faster(f"{work} to crops, {framing.detector}", ours, "dlib HOG", peer_time)
    with tempfile.TemporaryDirectory() as folder:
        (large := Path(folder, "phone.jpg")).write_bytes(phone)
        crops = [entry.path for entry in collect(data / "att").entries]
        for work, files in (
            ("92x112 PGM", crops),
            ("250x250 JPEG", paths),
            ("12-megapixel JPEG", [large] * 16),
        ):
            ours = median_time(lambda files=files: list(ordered_map(load_picture, files)), 3)
            loop = median_time(lambda files=files: list(map(plain, files)), 3)
            yield faster(f"Decode {len(files)} x {work}", ours, "Pillow loop", loop)


if __name__ == "__main__":
    folder = parser(__doc__).parse_args().data
    report([*rows(folder), *choice_rows(folder), *speed_rows(folder)])
