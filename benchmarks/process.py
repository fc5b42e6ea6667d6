"""A whole `eigenfaces identify` process on one crop, against a process that only imports NumPy."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import measure
from eigenfaces import Gallery
from eigenfaces.methods import METHOD_NAMES

EIGENFACES = Path(sys.executable).with_name("eigenfaces")


def process_times(*commands: Sequence[object], repeats: int = 11) -> list[float]:
    """The median seconds of each command. They take turns, so that a slow spell hits them alike."""

    def once(command: Sequence[object]) -> float:
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        return time.perf_counter() - start

    rounds = [list(map(once, commands)) for _ in range(repeats + 1)]
    return [statistics.median(times[1:]) for times in zip(*rounds, strict=True)]


def rows(data: Path) -> Iterator[measure.Row]:
    with tempfile.TemporaryDirectory() as folder:
        for method in METHOD_NAMES:
            with Gallery(Path(folder, method), method=method) as gallery:
                gallery.enroll_all(data / "protocols/att-5/enroll.csv")
            ours, numpy = process_times(
                [EIGENFACES, "identify", gallery.path, data / "att/s1/6.pgm"],
                [sys.executable, "-c", "import numpy"],
            )
            peer = f"{measure.duration(ours)} against {measure.duration(numpy)}"
            yield measure.at_most(
                f"Whole `identify`, {method}, over `import numpy`", ours / numpy, 3, "x", peer
            )


if __name__ == "__main__":
    measure.report(rows(measure.parser(__doc__).parse_args().data))
