import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from eigenfaces.runtime import blas, parallel
from eigenfaces.runtime.parallel import ordered_map, thread_count

# In a process of its own, since a limit set by the test would mend the fault on its way out.
HOST = """
import threading, time
from concurrent.futures import ThreadPoolExecutor
import numpy as np, threadpoolctl
from eigenfaces import FaceSpace, EigenfacesError
from eigenfaces.runtime.blas import serial_blas
from eigenfaces.runtime.parallel import ordered_map

def threads():
    return [each["num_threads"] for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"]

before = threads()
if max(before, default=1) == 1:
    raise SystemExit(77)
with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
    one, other = serial_blas(), serial_blas()
    first.submit(one.__enter__).result(), second.submit(other.__enter__).result()
    first.submit(one.__exit__, None, None, None).result()
    assert set(threads()) == {1}
    second.submit(other.__exit__, None, None, None).result()
    assert threads() == before

rows = np.random.default_rng(0).integers(0, 256, (400, 3000), np.uint8)
spoiled = np.vstack([rows, np.full(3000, np.nan)])
with ThreadPoolExecutor(3) as pool:
    fits = [pool.submit(FaceSpace.fit, images, 10) for images in (rows, spoiled, rows, rows)]
    assert [isinstance(fit.exception(), EigenfacesError) for fit in fits] == [False, True, False, False]
    assert np.allclose(fits[0].result().eigenfaces, fits[3].result().eigenfaces, atol=1e-6)
    assert threads() == before

with threadpoolctl.threadpool_limits(3):
    assert list(ordered_map(lambda _: max(threads()), range(4), threads=2)) == [1] * 4
    assert set(threads()) == {3}
assert threads() == before

unfinished = ordered_map(str, range(99), threads=2)
next(unfinished)
while threads() != before:
    time.sleep(0.01)
"""


def test_the_host_has_its_blas_threads_back_after_overlapping_failed_and_unfinished_work():
    done = subprocess.run([sys.executable, "-c", HOST], capture_output=True, text=True, timeout=120)
    if done.returncode == 77:
        pytest.skip("BLAS has one thread here")
    assert done.returncode == 0, done.stderr


def test_a_limit_that_each_thread_has_for_itself_is_set_and_restored_on_each(monkeypatch):
    class Mkl(threading.local):
        internal_api, num_threads = "mkl", 4

        def set_num_threads(self, count):
            self.num_threads = count

    mkl = Mkl()
    monkeypatch.setattr(blas, "_libraries", lambda: [mkl])
    assert list(ordered_map(lambda _: mkl.num_threads, range(4), threads=2)) == [1] * 4
    with ThreadPoolExecutor(1) as other:
        block = blas.serial_blas()
        with blas.serial_blas():
            other.submit(block.__enter__).result()
        assert (mkl.num_threads, other.submit(lambda: mkl.num_threads).result()) == (4, 1)
        other.submit(block.__exit__, None, None, None).result()


def test_fits_take_the_cores_where_blas_cannot_be_asked(monkeypatch):
    monkeypatch.setattr(blas, "_libraries", list)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 6)
    assert thread_count() == 6
