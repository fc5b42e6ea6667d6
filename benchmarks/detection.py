"""Finding faces: how many of the MIT+CMU scenes' faces, and how fast pictures are decoded and searched."""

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


def rows(data: Path) -> Iterator[Row]:
    """Faces found and false faces, for each detector."""
    truths = defaultdict(list)
    with (data / "scenes" / "boxes.csv").open() as file:
        for line in csv.DictReader(file):
            truths[line["file"]].append([float(line[side]) for side in ("left", "top", "right", "bottom")])
    for framing in framings(data):
        found = false = 0
        for name, boxes in truths.items():
            unclaimed = list(boxes)
            for face in framing.faces(load_picture(data / "scenes" / name)):
                if truth := next(filter(partial(shows, face.box), unclaimed), None):
                    unclaimed.remove(truth)
                    found += 1
                else:
                    false += 1
        total = sum(map(len, truths.values()))
        yield at_least(
            f"scenes, {framing.detector}: faces found of {total}", found, FACES_TO_FIND[framing.detector]
        )
        yield at_most(f"scenes, {framing.detector}: false faces", false, 3)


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
    report([*rows(folder), *speed_rows(folder)])
