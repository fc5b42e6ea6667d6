"""`watch` and the live view: whom they name in real clips, how often they name strangers, and their speed."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from benchmarks import measure
from eigenfaces import Gallery
from eigenfaces.imaging.video import Frame
from eigenfaces.imaging.video_file import VideoFile
from eigenfaces.imaging.video_writer import VideoWriter
from eigenfaces.video.live import Live

CLIPS = {"yes": ["signer"], "bird": [None], "book": [None]}  # each one's tracks, model-labelled by clothing
LEAST_SPEED = {"deep": 5, "local": 8.4}
MEMBERS, ROUNDS, FPS = 10, 4, 30
# High enough for so few strangers to measure it.
TEST_RATE = 0.1


def enrol(gallery: Gallery, data: Path) -> None:
    people = sorted((data / "web").iterdir())[:MEMBERS]
    gallery.enroll_all({person.name: sorted(person.iterdir())[:3] for person in people})
    gallery.enroll("signer", data / "video/again.mkv")


def joined_clips(data: Path, path: Path) -> float:
    """Write the clips one after another, several times over, and give the length in seconds."""
    count = 0
    with VideoWriter(path, FPS) as writer:
        for clip in ROUNDS * list(CLIPS):
            with VideoFile(data / f"video/{clip}.mkv") as video:
                for frame in video.frames():
                    writer.write(Frame(count / FPS, frame.pixels))
                    count += 1
    return count / FPS


def real_clips(gallery: Gallery, method: str, data: Path) -> Iterator[measure.Row]:
    for clip, expected in CLIPS.items():
        tracks = list(gallery.watch(data / f"video/{clip}.mkv"))
        found = ", ".join(
            f"{each.name or 'unknown'} ({each.score:.2f} of {each.threshold:.2f})" for each in tracks
        )
        met = [track.name for track in tracks] == expected
        yield measure.Row(
            f"`{method}`: tracks in {clip}.mkv", found, target=expected[0] or "unknown", met=met
        )
    live, names, times = Live(gallery.snapshot), [], []
    with VideoFile(data / "video/yes.mkv") as video:
        for seconds, pixels in video.frames(10):
            start = time.perf_counter()
            names.append(live.push(pixels, seconds)[0].match.name)
            times.append(time.perf_counter() - start)
    yield measure.Row(f"`{method}`: live frames of yes.mkv named", f"{names.count('signer')} of {len(names)}")
    yield measure.Row(f"`{method}`: time of a live frame, median", measure.duration(float(np.median(times))))


def speed(gallery: Gallery, method: str, path: Path, length: float) -> Iterator[measure.Row]:
    names = [track.name for track in gallery.watch(path)]
    met = names == ROUNDS * [name for expected in CLIPS.values() for name in expected]
    found, target = f"{len(names)}, {names.count('signer')}", f"{ROUNDS * len(CLIPS)}, {ROUNDS}"
    yield measure.Row(f"`{method}`: tracks in the joined clips, and named", found, target=target, met=met)
    seconds = measure.median_time(lambda: list(gallery.watch(path)), 3, warm_up=False)
    yield measure.at_least(
        f"`{method}`: 640x480, times real time", length / seconds, LEAST_SPEED[method], "x"
    )


def shaken(photo: Path, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Twelve frames of a photo, each with its own turn, shift, blur and noise."""
    image = Image.open(photo).convert("RGB")
    image.thumbnail((200, 200))
    for _ in range(12):
        moved = image.rotate(
            random.normal(0, 3), Image.Resampling.BICUBIC, translate=tuple(random.normal(0, 3, 2))
        )
        blurred = np.asarray(moved.filter(ImageFilter.GaussianBlur(random.uniform(0, 1.2))))
        yield np.clip(blurred + random.normal(0, 4, blurred.shape), 0, 255).astype(np.uint8)


def strangers(path: Path, method: str, data: Path) -> Iterator[measure.Row]:
    photos = [
        photo
        for person in sorted((data / "web").iterdir())[MEMBERS:]
        for photo in sorted(person.iterdir())[:2]
    ]
    random, named = np.random.default_rng(0), []
    with Gallery(path, false_accept_rate=TEST_RATE) as gallery:
        for photo in photos:
            frames, live = list(shaken(photo, random)), Live(gallery.snapshot)
            shown = [face.match for index, frame in enumerate(frames) for face in live.push(frame, index / 8)]
            answers = gallery.identify_all(frames), gallery.watch(frames), shown
            named.append([any(answer.name for answer in each) for each in answers])
    singly, watched, lively = 100 * np.mean(named, axis=0)
    title, peer = (
        f"{len(photos)} strangers' tracks named at a rate of {TEST_RATE:.0%}",
        f"frame by frame {singly:.3g}%",
    )
    yield measure.at_most(f"`{method}`, `watch`: {title}", round(watched, 1), 100 * TEST_RATE, "%", peer)
    yield measure.at_most(f"`{method}`, live: {title}", round(lively, 1), 100 * TEST_RATE, "%", peer)


def rows(data: Path, folder: Path) -> Iterator[measure.Row]:
    length = joined_clips(data, folder / "long.mp4")
    for method in LEAST_SPEED:
        with Gallery(folder / method, photos=True, method=method) as gallery:
            enrol(gallery, data)
            yield from real_clips(gallery, method, data)
            yield from speed(gallery, method, folder / "long.mp4", length)
        yield from strangers(folder / method, method, data)


if __name__ == "__main__":
    data = measure.parser(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        measure.report(rows(data, Path(folder)))
