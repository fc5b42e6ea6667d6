"""A streamed fit on two one-thread Dask workers against one."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import measure
from benchmarks.images import varied_file
from benchmarks.measure import at_most, faster
from benchmarks.streamed import CASES, K, add_size_options
from eigenfaces import FaceSpace
from eigenfaces.runtime.cluster import local_cluster


def timed_fit(images: np.ndarray, workers: int) -> tuple[FaceSpace, float]:
    """The fit and its seconds, on workers that are already running."""
    with local_cluster(workers) as client:
        FaceSpace.fit(images[:8], 2, cluster=client)  # so that the workers have made their imports
        start = time.perf_counter()
        return FaceSpace.fit(images, K, cluster=client), time.perf_counter() - start


def sine_between(first: FaceSpace, second: FaceSpace) -> float:
    """The sine of the largest angle between two subspaces."""
    one, other = (space.eigenspace.basis.astype(np.float64) for space in (first, second))
    return float(np.linalg.norm(one - (one @ other.T) @ other, 2))


def main() -> None:
    options = measure.parser(__doc__)
    add_size_options(options)
    options.set_defaults(only=["many"])
    arguments, rows = options.parse_args(), []
    with tempfile.TemporaryDirectory() as temporary:
        for case in (CASES[name] for name in arguments.only):
            count = round(case.count * arguments.scale)
            path = varied_file(arguments.data, arguments.keep or Path(temporary), count, case.shape)
            images = np.load(path, mmap_mode="r")
            (one, one_seconds), (two, two_seconds) = timed_fit(images, 1), timed_fit(images, 2)
            work = f"Dask, two workers, {count:,} x {case.shape[0]}x{case.shape[1]}, k = {K}"
            rows.append(faster(work, two_seconds, "one worker", one_seconds, 1.7))
            rows.append(at_most(f"{work}: sine of the angle to one worker's", sine_between(one, two), 1e-3))
    measure.report(rows)


if __name__ == "__main__":
    main()
