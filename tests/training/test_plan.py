"""The choice of solver, and the memory budget."""

import re
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from eigenfaces import FaceSpace
from eigenfaces.errors import InputError, LimitError
from eigenfaces.runtime.budget import parse_memory
from eigenfaces.runtime.sources import RowSource
from eigenfaces.runtime.workers import THREADS
from eigenfaces.training.plan import plan_fit
from tests.reference_svd import assert_matches_svd, samples


class Unread:
    """Samples of any size that fail the test if they are read."""

    dtype = np.dtype(np.uint8)

    def __init__(self, *shape):
        self.shape, self.chunks = shape, None

    def __getitem__(self, index):
        raise AssertionError("read")

    __array__ = __getitem__


@pytest.mark.parametrize(
    ("shape", "k", "memory", "solver"),
    [
        ((300, 921_600), 40, None, "exact"),
        ((13_000, 4096), 150, None, "exact"),
        ((1_000_000, 4096), 150, "1GB", "exact"),
        ((1_000_000, 4096), 20, "100MB", "iteration"),
        ((50_000, 65_536), 150, "2GB", "iteration"),
        ((50_000, 65_536), 0.9, "2GB", "iteration"),
        ((100_000_000, 65_536), 150, "600MB", "iteration"),
    ],
)
@pytest.mark.parametrize("threads", [1, 16])
def test_the_solver_suits_the_job(shape, k, memory, solver, threads):
    with threadpool_limits(threads):
        plan = plan_fit(RowSource(Unread(*shape)), k, parse_memory(memory), THREADS)
    assert (plan.method.search is not None) == (solver == "iteration")
    assert plan.peak_bytes <= (parse_memory(memory) or 2e9)


def test_a_job_that_cannot_fit_is_refused_unread_with_its_estimate():
    with pytest.raises(LimitError, match=r"50,000 images of 65,536 pixels.* about [\d,]+ MB.* is 50 MB"):
        FaceSpace.fit(Unread(50_000, 256, 256), 150, memory="50MB")
    with pytest.raises(LimitError, match=r"about [\d,.]+ GB, but this process can have"):
        FaceSpace.fit(Unread(10**6, 10_000, 10_000), 5000)
    with pytest.raises(LimitError, match="past the limit"):
        FaceSpace.fit(Unread(2, 20_000, 20_000))


@pytest.mark.parametrize("shape", [(60, 30_000), (20_000, 100), (600, 600)])
@pytest.mark.parametrize("kind", ["array", "floats", "list", "batches"])
@pytest.mark.parametrize("room", [1.1, 4])
def test_the_estimate_in_a_refusal_is_enough_and_is_kept_to(shape, kind, room):
    rows = samples(*shape, np.float32 if kind == "floats" else np.uint8)
    images = {"list": list(rows), "batches": lambda: np.array_split(rows, 7)}.get(kind, rows)
    with threadpool_limits(2):
        with pytest.raises(LimitError) as refusal:
            FaceSpace.fit(images, 8, memory=1000)
        budget = room * parse_memory(re.search(r"about (.*?B)", str(refusal.value))[1])
        tracemalloc.start()
        try:
            space = FaceSpace.fit(images, 8, memory=budget)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert peak <= budget
    assert_matches_svd(space.eigenspace, rows, 8, values_within=1e-3, vectors_within=0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize("shape", [(600_000, 256), (100, 1_500_000)])
def test_a_memory_map_does_not_become_resident(tmp_path, shape):
    np.save(tmp_path / "big.npy", np.resize(np.arange(251, dtype=np.uint8), shape))
    code = """
import re, sys, numpy as np
from eigenfaces import FaceSpace
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
before = peak()
FaceSpace.fit(np.load(sys.argv[1], mmap_mode="r"), 2, memory="90MB")
print(peak() - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", code, tmp_path / "big.npy"])) < 90e6


def test_amounts_of_memory():
    amounts = [parse_memory(amount) for amount in ("1GB", "1.5 gb", "2GiB", "500M", "64", 1e6)]
    assert amounts == [10**9, 15 * 10**8, 2 << 30, 5 * 10**8, 64, 10**6]
    for amount in ("lots", "-1GB", -1, float("nan")):
        with pytest.raises(InputError, match="no amount of memory"):
            parse_memory(amount)
