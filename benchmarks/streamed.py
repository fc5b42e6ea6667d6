"""Fitting from a file within a memory budget, beside scikit-learn's IncrementalPCA."""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import measure
from benchmarks.images import varied_file
from benchmarks.measure import Row, at_most, faster
from eigenfaces import FaceSpace

K = 150


@dataclass(frozen=True)
class Case:
    count: int
    shape: tuple[int, int]
    gigabytes: int
    target: float
    batch_sizes: tuple[int, ...]


CASES = {
    "many": Case(1_000_000, (64, 64), 1, 5, (150, 300, 600, 1200, 8000)),
    "large": Case(50_000, (256, 256), 2, 3, (150, 300, 600, 1200)),
}


def fit_file(path: Path, gigabytes: int) -> measure.Run:
    return measure.watch(lambda: FaceSpace.fit(np.load(path, mmap_mode="r"), K, memory=f"{gigabytes}GB"))


def incremental_seconds(flat: np.ndarray, batch_size: int, count: int) -> float:
    """IncrementalPCA's seconds a row over `count` rows, with its batches already in float32."""
    from sklearn.decomposition import IncrementalPCA

    peer = IncrementalPCA(K, copy=False).partial_fit(flat[:K].astype(np.float32))
    seconds, starts = 0.0, range(0, max(count, batch_size) - batch_size + 1, batch_size)
    for start in starts:
        batch = flat[start : start + batch_size].astype(np.float32)
        began = time.perf_counter()
        peer.partial_fit(batch)
        seconds += time.perf_counter() - began
    return seconds / (len(starts) * batch_size)


def eigenvalue_bound(flat: np.ndarray, space: FaceSpace) -> float:
    """The largest ‖Cu − λu‖ / λ in float64, where C is the covariance: it bounds each λ's relative error."""
    basis = space.eigenspace.basis.astype(np.float64)
    product, step = np.zeros_like(basis), (1 << 25) // flat.shape[1]
    for start in range(0, len(flat), step):
        block = flat[start : start + step] - space.eigenspace.mean.astype(np.float64)
        product += (basis @ block.T) @ block
    rest = product / (len(flat) - 1) - space.eigenvalues[:, None] * basis
    return float((np.linalg.norm(rest, axis=1) / space.eigenvalues).max())


def rows(case: Case, data: Path, folder: Path, scale: float) -> Iterator[Row]:
    count = round(case.count * scale)
    path = varied_file(data, folder, count, case.shape)
    work = f"Streamed fit, {count:,} x {case.shape[0]}x{case.shape[1]}, k = {K}"
    # In a new process, so that the peak is that of a program that does nothing else.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        run = process.submit(fit_file, path, case.gigabytes).result()
    flat = np.load(path, mmap_mode="r").reshape(count, -1)
    best = min(case.batch_sizes, key=lambda size: incremental_seconds(flat, size, 600))
    peer = incremental_seconds(flat, best, count // 10) * count
    yield faster(work, run.seconds, f"IncrementalPCA, batches of {best}, from a tenth:", peer, case.target)
    yield at_most(f"{work}: the process's peak", run.peak / 1e9, case.gigabytes, " GB")
    yield at_most(f"{work}: bound on the eigenvalues' error", eigenvalue_bound(flat, run.result), 1e-3)


def add_size_options(options: argparse.ArgumentParser) -> None:
    options.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), help="the rows to run")
    options.add_argument(
        "--scale", type=float, default=0.1, help="the share of the images; 1 is the full size"
    )
    options.add_argument("--keep", type=Path, help="a folder that keeps the images (7.4 GB at full size)")


def main() -> None:
    options = measure.parser(__doc__)
    add_size_options(options)
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        cases = [CASES[name] for name in arguments.only]
        measure.report([row for case in cases for row in rows(case, arguments.data, folder, arguments.scale)])


if __name__ == "__main__":
    main()
