"""Galleries of thousands: generated faces for time and memory, LFW's real people for the answers."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import measure
from benchmarks.process import EIGENFACES, process_times
from eigenfaces import Gallery
from eigenfaces.sources.att import att_faces

PICTURES_EACH = 5
METHODS = ("local", "eigenfaces", "subspaces")


def write_crowd(folder: Path, people: int) -> None:
    """Each generated person is a random blend of real faces, and each picture a shifted, noisy copy."""
    faces = np.array(
        [np.asarray(Image.open(path)) for paths in att_faces().values() for path in paths], np.float32
    )
    mean, chance = faces.mean(axis=0), np.random.default_rng(0)
    noise = chance.normal(0, 4, (997, *mean.shape)).astype(np.float32)
    for person in range(people):
        (folder / f"p{person}").mkdir(parents=True)
        blend = mean + (faces[chance.choice(len(faces), 6)] - mean).sum(axis=0) / np.sqrt(6)
        for number in range(PICTURES_EACH):
            picture = np.roll(blend, chance.integers(-2, 3, 2), (0, 1)) + noise[chance.integers(len(noise))]
            Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(
                folder / f"p{person}" / f"{number}.pgm"
            )


def enrol(gallery: Path, crowd: Path, people: int, method: str) -> tuple[float, int]:
    """Seconds and peak bytes of a whole `eigenfaces enroll` process."""
    listing = gallery.with_suffix(".csv")
    lines = (
        f"{crowd}/p{person}/{n}.pgm;p{person}\n" for person in range(people) for n in range(PICTURES_EACH)
    )
    listing.write_text("".join(lines))
    # A process of its own in between, whose children's peak is then this command's alone.
    timer = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024])"
    )
    command = [sys.executable, "-c", timer, EIGENFACES, "enroll", gallery, listing, "--method", method]
    seconds, peak = json.loads(subprocess.check_output(command))
    return seconds, peak


def size_rows(folder: Path, people: int, method: str) -> Iterator[measure.Row]:
    crowd, sizes = folder / "crowd", (40, people // 4, people)
    small, _, large = galleries = [folder / f"{method}-{size}.gallery" for size in sizes]
    _, (quarter, _), (whole, peak) = (
        enrol(path, crowd, size, method) for path, size in zip(galleries, sizes, strict=True)
    )
    title = f"{method}, {people:,} generated people"
    yield measure.at_most(f"{title}: peak memory of enrolment", peak / 1e9, 4, " GB", measure.duration(whole))
    yield measure.at_most(
        f"{title}: its time over a quarter's", whole / quarter, 5, "x", measure.duration(quarter)
    )
    among_many, among_few = process_times(
        *([EIGENFACES, "identify", path, crowd / "p0/0.pgm"] for path in (large, small))
    )
    both = f"{measure.duration(among_many)} against {measure.duration(among_few)}"
    yield measure.at_most(f"{title}: whole `identify` over 40 people's", among_many / among_few, 2, "x", both)
    newcomers = iter(range(people, people + 6))
    with Gallery(large) as gallery:
        one_more = measure.median_time(lambda: gallery.enroll(name := f"p{next(newcomers)}", crowd / name))
        start = time.perf_counter()
        gallery.refit()
        yield measure.faster(f"{title}: enrol one more", one_more, "refit", time.perf_counter() - start, 100)
    for path in galleries:
        path.unlink()


def lfw_rows(data: Path, folder: Path, methods: list[str]) -> Iterator[measure.Row]:
    """Every fifth person is a stranger. The others enrol up to five pictures, and keep one back."""
    people = {
        person.name: sorted(person.iterdir())
        for person in sorted((data / "lfw").iterdir())
        if person.is_dir()
    }
    strangers = [people.pop(name)[0] for name in list(people)[::5]]
    probes = {name: paths.pop() for name, paths in people.items() if len(paths) > 1}
    with Gallery(folder / "lfw.gallery", method=methods[0]) as gallery:
        gallery.enroll_all({name: paths[:PICTURES_EACH] for name, paths in people.items()})
        title = f"{len(gallery.people()):,} real people (LFW)"
        for method in methods:
            if method != methods[0]:
                gallery.refit(method=method)
            named = {match.file for match in gallery.identify_all(strangers) if match.name}
            yield measure.at_most(
                f"{method}, {title}: strangers named", 100 * len(named) / len(strangers), 2, "%"
            )
            own = [
                m
                for m in gallery.identify_all(probes.values())
                if m.nearest == Path(m.file or "").parent.name
            ]
            shares = (
                100 * len({m.file for m in found}) / len(probes)
                for found in (own, [m for m in own if m.name])
            )
            yield measure.Row(
                f"{method}, {title}: nearest right / known", "{:.1f}% / {:.1f}%".format(*shares)
            )


def main() -> None:
    parser = measure.parser(__doc__, needs_data=False)
    parser.add_argument("--people", type=int, default=10_000, help="how many to generate; 0 for LFW alone")
    parser.add_argument("--methods", nargs="+", default=list(METHODS))
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        if options.people:
            write_crowd(Path(folder, "crowd"), options.people + 6)
            for method in options.methods:
                rows += size_rows(Path(folder), options.people, method)
        if options.data:
            rows += lfw_rows(options.data, Path(folder), options.methods)
    measure.report(rows)


if __name__ == "__main__":
    main()
