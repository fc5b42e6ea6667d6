"""A photo collection: how well `group`, `name` and `find` sort it, and how fast `scan` and `find` are."""

import shutil
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from sklearn.metrics import pair_confusion_matrix

from benchmarks import measure
from benchmarks.roll import Truth, build_roll, who
from eigenfaces import Gallery, Library, group
from eigenfaces.store.collection_photos import Geometry, PhotoFile
from eigenfaces.store.faces import number_bytes


def people_of(folder: Path) -> dict[str, list[Path]]:
    """All but every third person, on whom the limits were chosen."""
    people = sorted(folder.iterdir())
    return {person.name: sorted(person.iterdir()) for person in people if person not in people[::3]}


def grouping(data: Path) -> Iterator[measure.Row]:
    for name, least_precision, least_recall in ("web", 0.98, 0.88), ("att", 0.9, 0.85):
        people = people_of(data / name)
        found = group([path for paths in people.values() for path in paths])
        # A label is that of a picture's largest face.
        faces = list({face.file: face for face in reversed(found.faces)}.values())
        (_, joined), (missed, right) = pair_confusion_matrix(
            [Path(face.file).parent.name for face in faces], [face.group for face in faces]
        )
        title = f"`group` on {name} ({found.people} groups for {len(people)} people), pairwise"
        yield measure.at_least(f"{title} precision", right / (right + joined), least_precision)
        yield measure.at_least(f"{title} recall", right / (right + missed), least_recall)


def name_groups(library: Library, truth: Truth, people: Sequence[str]) -> list[str]:
    """Name each person's largest group after most of its faces, as a user would."""
    named = []
    for each in library.unnamed():
        [(name, _)] = Counter(who(truth, face.file, face.box) for face in each.faces).most_common(1)
        if name in people and name not in named:
            library.name(each.id, name)
            named.append(name)
    return named


def found_shares(library: Library, truth: Truth, names: Sequence[str], within: Truth) -> tuple[float, float]:
    """Per cent of the listed faces that are right, and of the people's faces that are listed."""
    listed = [face for name in names for face in library.find(name) if face.file in within]
    right = [(face.file, face.name) for face in listed if who(truth, face.file, face.box) == face.name]
    shown = sum(name in names for each in within.values() for name in set(each))
    return 100 * len(right) / max(1, len(listed)), 100 * len(set(right)) / shown


def sorting(data: Path, folder: Path, method: str) -> Iterator[measure.Row]:
    """Half of the people are named. The others recur as strangers, among single ones."""
    people, empty = people_of(data / "web"), sorted((data / "no-faces").iterdir())
    listed = (data / "protocols/lfw-158/strangers.csv").read_text().splitlines()
    strangers = [data / "protocols/lfw-158" / line.split(";")[0] for line in listed][:900]
    truth = build_roll(
        folder / "roll/first", {name: own[:14] for name, own in people.items()}, strangers[:600], empty
    )
    with Gallery(folder / "roll.gallery", method=method) as gallery:
        library = Library(gallery)
        library.scan(folder / "roll")
        names = name_groups(library, truth, list(people)[::2])
        later = build_roll(
            folder / "roll/later", {name: own[14:] for name, own in people.items()}, strangers[600:], []
        )
        truth |= later
        before = gallery.path.stat().st_size
        added = library.scan(folder / "roll").faces
        title = f"`find` with `{method}`, {len(names)} people among {library.overview().faces:,} faces"
        right, found = found_shares(library, truth, list(names), truth)
        yield measure.at_least(f"{title}: right", right, 99, "%")
        title = f"{title}: found, clear or not"
        yield (
            measure.at_least(title, found, 95, "%")
            if method == "deep"
            else measure.Row(title, f"{found:.1f}%")
        )
        right, found = found_shares(library, truth, list(names), later)
        yield measure.Row(
            "The same, in the second scan's photos alone: right / found", f"{right:.1f}% / {found:.1f}%"
        )
        size = (gallery.path.stat().st_size - before) / added / 1000
        yield measure.at_most(f"The gallery's growth for each face, with `{method}`", size, 5, " kB")


def scanning(data: Path, folder: Path) -> Iterator[measure.Row]:
    people = people_of(data / "web")
    sources = [path for paths in people.values() for path in paths]
    with Gallery(folder / "speed.gallery") as gallery:
        gallery.enroll_all({name: paths[:3] for name, paths in list(people.items())[:5]})
    for size, number in ((250, 250), 600), ((640, 480), 300), ((4000, 3000), 60):
        photos = folder / f"photos-{size[0]}"
        photos.mkdir()
        for index, source in enumerate(sources[:number]):
            with Image.open(source) as image:
                ImageOps.pad(image.convert("RGB"), size, color="grey").save(
                    photos / f"{index}.jpg", quality=90
                )
        times = [_scan_times(folder, photos, sources[0]) for _ in range(3)]
        identifying, first, again = (
            statistics.median(column) / number for column in zip(*times, strict=True)
        )
        title = f"`scan` of {number} photos of {size[0]}x{size[1]}, each"
        yield measure.faster(title, first, "`identify_all`", identifying, 0.9)
        yield measure.faster(f"{title}, unchanged", again, "`identify_all`", identifying, 50)


def _scan_times(folder: Path, photos: Path, warm_up: Path) -> list[float]:
    with Gallery(shutil.copyfile(folder / "speed.gallery", folder / "copy.gallery")) as gallery:
        gallery.identify(warm_up)
        library = Library(gallery)
        steps = (
            lambda: list(gallery.identify_all(photos)),
            lambda: library.scan(photos),
            lambda: library.scan(photos),
        )
        return [measure.median_time(step, 1, warm_up=False) for step in steps]


def generated_collection(gallery: Gallery, name: str, faces: int) -> None:
    """Fifty faces of an enrolled person. Of the rest, a third are single and the others fall off by rank."""
    random, snapshot = np.random.default_rng(0), gallery.snapshot()
    own = snapshot.album.features_of(snapshot.index(name))
    recurring = 2 * (faces - 50) // 3
    labels = np.concatenate([random.zipf(1.3, recurring) % 2000, 2000 + np.arange(faces - 50 - recurring)])
    vectors = random.standard_normal((labels.max() + 1, 128), np.float32)[labels]
    vectors += 0.8 * random.standard_normal(vectors.shape, np.float32)
    vectors *= np.linalg.norm(own, axis=1).mean() / np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors = random.permutation(np.vstack([vectors, np.resize(own, (50, 128))]))
    with gallery.writer.database.write() as records:
        collection = records.collection
        for face, vector in zip(collection.fresh_ids("face", faces), vectors, strict=True):
            photo = collection.add_photo(face.to_bytes(16), Geometry(640, 480, 1))
            collection.photos.save_file(f"/photos/{face // 500}/{face}.jpg", PhotoFile(photo, "", "", "/"))
            collection.add_face(face, photo, [200, 100, 150, 200], True, bytes(2000))
            collection.save_features(face, snapshot.extractor.identity, number_bytes(vector))


def at_scale(data: Path, folder: Path) -> Iterator[measure.Row]:
    name, paths = next(iter(people_of(data / "web").items()))
    with Gallery(folder / "small.gallery") as small, Gallery(folder / "large.gallery") as large:
        for gallery, faces in (small, 1000), (large, 100_000):
            gallery.enroll(name, paths[:5])
            generated_collection(gallery, name, faces)
        library, started = Library(large), time.perf_counter()
        library.find(name)
        yield measure.Row(
            "Recognising 100,000 faces anew, after a change", measure.duration(time.perf_counter() - started)
        )
        run = measure.watch(library.overview)
        yield measure.Row(
            f"Grouping 100,000 faces into {len(run.result.groups):,} groups", measure.duration(run.seconds)
        )
        yield measure.at_most("The process's memory meanwhile", run.peak / 1e9, 2, " GB")
        slow, quick = (
            measure.median_time(lambda g=g: Library(g).find(name), calls=20) for g in (large, small)
        )
        title = f"`find` of {len(library.find(name))} faces among 100,000"
        yield measure.faster(title, slow, "among 1,000", quick, 0.5)


if __name__ == "__main__":
    parts = {
        "scale": at_scale,  # first, so that its memory holds nothing of the others
        "group": lambda data, _: grouping(data),
        "deep": lambda data, folder: sorting(data, folder, "deep"),
        "local": lambda data, folder: sorting(data, folder, "local"),
        "scan": scanning,
    }
    parser = measure.parser(__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    arguments, rows = parser.parse_args(), []
    for part in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            rows += parts[part](arguments.data, Path(scratch).resolve())
    measure.report(rows)
