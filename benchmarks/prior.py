"""What strangers score under the local method, in galleries drawn at random from development pictures.

The constants of `models/local_prior.py` were set from this table. Its pictures are the LFW people whom
lfw-158 does not use, and those that att-5 and yaleb-light enrol, and the clips. "1 A among B" asks how many
strangers of set A are taken for the one enrolled person who shares their cameras, light and framing.
"""

from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import measure
from eigenfaces.calibration.recogniser import fit_recogniser
from eigenfaces.imaging.decode import load_frame, load_picture, resize
from eigenfaces.imaging.framing import Framing, decide_framing
from eigenfaces.imaging.template import PHOTO_SIZE
from eigenfaces.imaging.video_file import VideoFile
from eigenfaces.models.scorer import Templates

Faces = list[np.ndarray]  # each person's crops

_RATE = 0.01
_STRANGERS = 100
_MIXTURES = [
    ("lfw", "att"),
    ("lfw", "att photos"),
    ("att", "lfw"),
    ("att photos", "lfw"),
    ("yale", "att"),
    ("blurred", "lfw"),
    ("blurred", "att photos"),
    ("clip", "att photos"),
    ("clip", "lfw"),
]


def development_sets(data: Path) -> dict[str, Faces]:
    used = {name for part in ("enroll", "strangers") for name in _listed(data, "lfw-158", part)}
    counts = Counter(path.parent.name for path in data.glob("lfw/*/*.jpg"))
    unused = [name for name in sorted(counts) if counts[name] >= 5 and name not in used]
    photos, att = decide_framing([], "photos"), list(_listed(data, "att-5", "enroll").values())
    lfw = [_cut(photos, sorted((data / "lfw" / name).glob("*.jpg"))) for name in unused]
    sets = {
        "lfw": lfw,
        "blurred": [np.array([_blurred(crop) for crop in crops]) for crops in lfw],
        "att": [_whole(paths) for paths in att],
        "att photos": [_cut(photos, paths) for paths in att],
        "yale": [_whole(paths) for paths in _listed(data, "yaleb-light", "enroll").values()],
    }
    return {name: [crops for crops in faces if len(crops) >= 5] for name, faces in sets.items()}


def clips(data: Path, framing: Framing) -> dict[str, np.ndarray]:
    """Every second frame's face. `again` and `yes` show one person, `bird` and `book` two others."""
    found = {}
    for path in sorted(data.glob("video/*.mkv")):
        with VideoFile(path) as video:
            frames = [load_frame(frame.pixels, path.name) for frame in video.frames()]
        found[path.stem] = np.array([face.crop for frame in frames[::2] for face in framing.faces(frame)[:1]])
    return found


def trial(own: Faces, others: Faces, probes: Faces, strangers: np.ndarray) -> list[float]:
    """Against `own`: the strangers' mean and top score, the threshold, and the shares named and known."""
    enrolled, count = own + others, len(own)
    labels = np.repeat(np.arange(len(enrolled)), [len(crops) for crops in enrolled])
    recogniser, rows = fit_recogniser("local", np.concatenate(enrolled), labels)
    templates = Templates.stack(rows, enrolled.__getitem__)

    def answers(crops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found = recogniser.judge(crops, templates, _RATE)
        best = found.scores.argmax(axis=1)
        named = found.is_face & (found.scores.max(axis=1) >= found.thresholds[best]) & (best < count)
        return found.scores[:, :count], np.where(named, best, -1)

    scores, names = answers(strangers)
    truth = np.repeat(np.arange(count), [len(crops) for crops in probes])
    return [
        scores.mean(),
        np.quantile(scores.max(axis=1), 1 - _RATE),
        recogniser.thresholds(templates, _RATE)[:count].mean(),
        (names >= 0).mean(),
        (answers(np.concatenate(probes))[1] == truth).mean(),
    ]


def lines(sets: dict[str, Faces], clip: dict[str, np.ndarray], galleries: int) -> Iterator[list[str]]:
    random = np.random.default_rng(0)

    def shuffled(name: str) -> Faces:
        return [random.permutation(sets[name][person]) for person in random.permutation(len(sets[name]))]

    def draw(name: str, people: int, rest: str, count: int, pictures: int) -> list[float]:
        others = [crops[:pictures] for crops in shuffled(rest)[:count]]
        if name == "clip":
            own = [random.permutation(clip["again"])[:pictures]]
            return trial(own, others, [clip["yes"]], np.concatenate([clip["bird"], clip["book"]]))
        faces = shuffled(name)
        own, probes = zip(*(np.split(crops, [pictures]) for crops in faces[:people]), strict=True)
        strangers = random.permutation(np.concatenate(faces[people:]))[:_STRANGERS]
        return trial(list(own), others, list(probes), strangers)

    plans = [(name, people, name, 0) for name in sets for people in (1, 2, 5, 20)] + [("clip", 1, "att", 0)]
    plans += [(name, 1, rest, count) for name, rest in _MIXTURES for count in (1, 4, 20)]
    for (name, people, rest, count), pictures in product(plans, (1, 4)):
        repeats = galleries if people + count <= 5 else -(-galleries // 3)
        means = np.mean([draw(name, people, rest, count, pictures) for _ in range(repeats)], axis=0)
        title = f"{people} {name}" + (f" among {count} {rest}" if count else "")
        yield [title, str(pictures), *(f"{v:.3f}" for v in means[:3]), *(f"{v:.1%}" for v in means[3:])]


def _listed(data: Path, protocol: str, part: str) -> dict[str, list[Path]]:
    folder, people = data / "protocols" / protocol, {}
    for line in (folder / f"{part}.csv").read_text().splitlines():
        path, name = line.split(";")
        people.setdefault(name, []).append(folder / path)
    return people


def _whole(paths: list[Path]) -> np.ndarray:
    return np.array([resize(np.array(Image.open(path)), PHOTO_SIZE) for path in paths])


def _cut(framing: Framing, paths: list[Path]) -> np.ndarray:
    """The face nearest the middle of each picture."""
    crops = []
    for picture in map(load_picture, paths):
        faces, middle = framing.faces(picture), np.divide(picture.size, 2)
        faces.sort(key=lambda face: np.hypot(*(face.landmarks.mean(axis=0) - middle)))
        crops += [face.crop for face in faces[:1]]
    return np.array(crops)


def _blurred(crop: np.ndarray) -> np.ndarray:
    """As a poor camera would show it: 28 pixels wide, and compressed."""
    file = BytesIO()
    Image.fromarray(resize(crop, (28, 39))).save(file, "JPEG", quality=70)
    return resize(np.array(Image.open(file)), PHOTO_SIZE)


if __name__ == "__main__":
    options = measure.parser(__doc__)
    options.add_argument("--galleries", type=int, default=12, help="how many to draw for each small size")
    given = options.parse_args()
    header = ("People", "Pictures each", "Strangers' mean", "Their top 1%", "Threshold", "Named", "Known")
    footage = clips(given.data, decide_framing([], "photos"))
    measure.print_table(header, lines(development_sets(given.data), footage, given.galleries))
