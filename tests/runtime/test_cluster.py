"""Fitting on real worker processes, on loopback."""

import os
import signal
import socket
import subprocess
import sys

import dask.array as da
import numpy as np
import psutil
import pytest

from eigenfaces import FaceSpace
from eigenfaces.errors import InputError
from eigenfaces.runtime import cluster
from eigenfaces.runtime.cluster import connect, local_cluster
from eigenfaces.runtime.sources import RowSource
from eigenfaces.training import plan
from eigenfaces.training.fitting import fit_source
from tests.reference_svd import assert_matches_svd, samples

SHAPES = {"gram": (60, 20, 15), "covariance": (900, 10, 8), "iteration": (200, 20, 15)}


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as client:
        yield client


class Witness:
    """Rows that note which process reads them. The first to read from row `fatal` is killed."""

    def __init__(self, rows, folder, fatal=None):
        self.rows, self.shape, self.dtype, self.folder, self.fatal = (
            rows,
            rows.shape,
            rows.dtype,
            folder,
            fatal,
        )

    def __getitem__(self, index):
        (self.folder / f"{index.start}.{os.getpid()}").touch()
        if index.start == self.fatal and not (self.folder / "killed").exists():
            (self.folder / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return self.rows[index]


@pytest.mark.parametrize("solver", SHAPES)
@pytest.mark.parametrize("kind", ["array", "memory map", "batches", "Dask array", "persisted"])
def test_the_same_space_as_one_machine(client, solver, kind, tmp_path, monkeypatch):
    count, height, width = SHAPES[solver]
    images = samples(count, height * width).reshape(count, height, width)
    loose = {}
    if solver == "iteration":
        monkeypatch.setattr(plan, "MAX_EXACT", 0)
        loose = {"values_within": 1e-3, "vectors_within": 0.05}
    np.save(tmp_path / "images.npy", images)
    lazy = da.from_array(images, chunks=(count // 7, 6, -1))
    given = {
        "array": lambda: images,
        "memory map": lambda: np.load(tmp_path / "images.npy", mmap_mode="r"),
        "batches": lambda: np.array_split(images, 5),
        "Dask array": lambda: lazy,
        "persisted": lambda: client.persist(lazy),
    }[kind]()
    assert_matches_svd(FaceSpace.fit(given, 6, cluster=client).eigenspace, images, 6, **loose)


def test_a_folder_by_address_and_an_update(client, faces_folder, monkeypatch):
    monkeypatch.chdir(faces_folder.parent)
    space = FaceSpace.fit("faces", 30, cluster=client.scheduler.address)
    np.testing.assert_allclose(space.eigenfaces, FaceSpace.fit("faces", 30).eigenfaces, atol=1e-6)
    twice = space.update("faces", cluster=client)
    np.testing.assert_allclose(twice.eigenvalues[:23], space.eigenvalues * 46 / 47, rtol=1e-5)


def test_a_dask_array_goes_to_the_default_client(client):
    here = os.getpid()
    rows = samples(300, 20)
    lazy = da.from_array(rows, chunks=(100, -1)).map_blocks(
        lambda part: part * (os.getpid() != here), dtype="u1"
    )
    with type(client)(client.scheduler.address):
        assert_matches_svd(FaceSpace.fit(lazy, 4).eigenspace, rows, 4)


def test_results_come_in_order_and_errors_as_they_are(client):
    def halve(pair):
        if pair[0] == 30:
            raise InputError("thirty")
        return pair[0] / 2

    with connect(client) as workers:
        assert list(workers.map(halve, ((n, abs) for n in range(20)))) == [n / 2 for n in range(20)]
        with pytest.raises(InputError, match="thirty"):
            list(workers.map(halve, ((n,) for n in range(40))))


def test_nothing_listens_beyond_loopback(client):
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    assert set(client.run(os.getpid).values()) < {process.pid for process in family}
    sockets = [found for process in family for found in process.net_connections()]
    assert {found.laddr.ip for found in sockets if found.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_workers_read_their_own_shards_and_one_may_be_killed(client, tmp_path):
    rows = samples(6000, 100)
    with connect(client) as workers:
        calm = fit_source(RowSource(Witness(rows, tmp_path)), 10, None, workers)
        readers = {int(path.suffix[1:]) for path in tmp_path.iterdir() if path.stem != "0"}
        assert readers <= set(client.run(os.getpid).values())
        troubled = fit_source(RowSource(Witness(rows, tmp_path, fatal=4024)), 10, None, workers)
    assert (tmp_path / "killed").exists()
    assert troubled.count == 6000
    np.testing.assert_array_equal(troubled.basis, calm.basis)
    np.testing.assert_array_equal(troubled.eigenvalues, calm.eigenvalues)


def test_local_needs_no_main_guard_prints_nothing_and_leaves_no_process(tmp_path):
    (tmp_path / "script.py").write_text(
        "import numpy, psutil\n"
        "from eigenfaces import FaceSpace\n"
        "print(FaceSpace.fit(numpy.eye(9), 3, cluster='local').n_components)\n"
        "print(len(psutil.Process().children(recursive=True)))\n"
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["3", "0"], "")


def test_a_scheduler_that_goes_away_is_our_error():
    script = (
        "import sys, time\n"
        "from eigenfaces import EigenfacesError\n"
        "from eigenfaces.runtime.cluster import connect\n"
        "try:\n"
        "    with connect(sys.argv[1]) as workers:\n"
        "        for _ in workers.map(time.sleep, [0.05] * 2000): print(flush=True)\n"
        "except EigenfacesError as error: sys.exit(str(error))\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = (
        "import time, distributed; cluster = distributed.LocalCluster(1, processes=False, protocol='tcp',"
        f" host='127.0.0.1', scheduler_port={port}, dashboard_address='127.0.0.1:0'); time.sleep(120)"
    )
    with subprocess.Popen([sys.executable, "-c", serve]) as scheduler:
        command = [sys.executable, "-c", script, f"tcp://127.0.0.1:{port}"]
        user = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        user.stdout.readline()
        scheduler.kill()
    # Dask's own threads may log as well, depending on what they were sending at that moment.
    lines = user.communicate(timeout=120)[1].splitlines()
    assert "the Dask scheduler went away; start it and run this again" in lines


def test_an_address_with_no_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "_ANSWER_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address}: no Dask scheduler"), connect(address):
            pass
    with pytest.raises(InputError, match="no cluster"), connect(4):
        pass
