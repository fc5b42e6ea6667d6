"""`watch` on real clips, `group` on an unlabelled set, and `identify --learn` on strangers and members."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from sklearn.metrics import pair_confusion_matrix

from benchmarks import measure
from eigenfaces import Gallery, group
from eigenfaces.imaging.video import Video, video_writer

CLIPS = {"yes": ["signer"], "bird": [], "book": []}  # who should be named, by model-labelled clothing


def watching(data: Path, folder: Path) -> Iterator[measure.Row]:
    with Gallery(folder / "watch.gallery") as gallery:
        gallery.enroll_all(data / "att")
        gallery.enroll("signer", data / "video/again.mkv")
        for clip, expected in CLIPS.items():
            tracks = list(gallery.watch(data / f"video/{clip}.mkv"))
            found = ", ".join(
                f"{track.name} ({track.score:.3f} against {track.threshold:.3f})" for track in tracks
            )
            met = [track.name for track in tracks if track.name] == expected and len(tracks) >= 1
            yield measure.Row(f"Tracks in {clip}.mkv", found, target=", ".join(expected) or "nobody", met=met)
        with video_writer(folder / "long.mp4", 30) as write:
            for clip in 4 * list(CLIPS):
                with Video(data / f"video/{clip}.mkv") as video:
                    for frame in video.frames(colour=True):
                        write(frame.pixels)
        start = time.perf_counter()
        names = [track.name for track in gallery.watch(folder / "long.mp4")]
        seconds = time.perf_counter() - start
        with Video(folder / "long.mp4") as video:
            yield measure.at_least("640x480 video, times real time", video.duration / seconds, 2, "x")
        yield measure.Row(
            "Named tracks in those clips joined, four times over", str(names.count("signer")), target="4"
        )


def grouping(data: Path) -> Iterator[measure.Row]:
    faces = group(data / "att").faces
    (_, joined), (missed, right) = pair_confusion_matrix(
        [Path(face.file).parent.name for face in faces], [face.group for face in faces]
    )
    title = f"`group` on AT&T ({len({face.group for face in faces})} groups), pairwise F1"
    yield measure.at_least(title, 2 * right / (2 * right + joined + missed), 0.9)


def learning(data: Path, folder: Path) -> Iterator[measure.Row]:
    protocol = data / "protocols/att-open"
    with Gallery(folder / "learn.gallery") as gallery:
        members = gallery.enroll_all(protocol / "enroll.csv").added
        matches = gallery.learn(gallery.identify_all([protocol / "probe.csv", protocol / "strangers.csv"]))
    learned = [(match.learned, Path(match.file or "").parent.name) for match in matches if match.learned]
    own = [name == shown for name, shown in learned if name in members]
    opened = {(name, shown) for name, shown in learned if name not in members}
    names, shown = ({pair[side] for pair in opened} for side in (0, 1))
    yield measure.Row("`--learn` on att-open: added to members, wrongly", f"{len(own)}, {own.count(False)}")
    yield measure.Row(
        "People opened, for how many strangers, mixing how many",
        f"{len(names)}, {len(shown)}, {len(opened) - len(names)}",
    )


if __name__ == "__main__":
    data = measure.parser(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        measure.report([*watching(data, Path(folder)), *grouping(data), *learning(data, Path(folder))])
