import json
import os
import pickle
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from skimage import data

from eigenfaces.errors import StoreError
from eigenfaces.imaging.openvino_runner import OpenVINORunner
from eigenfaces.imaging.runner import OpenCVRunner
from eigenfaces.imaging.sface import SFace, _is_right
from eigenfaces.imaging.yunet_network import YuNetNetwork

needs_openvino = pytest.mark.skipif(not find_spec("openvino"), reason="the fast extra is not installed")

FACE = data.astronaut()[70:182, 170:282]
EMBED = """
import json, os, sys, numpy as np
from concurrent.futures import ThreadPoolExecutor
from eigenfaces.imaging import runner
from eigenfaces.imaging.sface import SFace
{setup}
network, face = SFace(open(os.environ["EIGENFACES_SFACE"], "rb").read()), np.load("face.npy")
vectors = [*ThreadPoolExecutor(3).map(network.embed, [face] * 6), network.embed(face)]
loaded = [name for name in sys.modules if "telemetry" in name or name.startswith("openvino.tools")]
print(json.dumps([np.concatenate(vectors).tolist(), loaded]))
"""


@pytest.fixture(scope="module")
def expected(sface):
    import cv2

    network = cv2.dnn.readNetFromONNX(str(sface))
    network.setInput(cv2.dnn.blobFromImage(FACE), "data")
    return network.forward()[0]


def check_in_new_process(expected, folder, setup):
    np.save(folder / "face.npy", FACE[None])
    environment = os.environ | {"XDG_CACHE_HOME": str(folder)}
    command = [sys.executable, "-c", EMBED.format(setup=setup)]
    vectors, loaded = json.loads(subprocess.check_output(command, cwd=folder, env=environment))
    lengths = np.linalg.norm(vectors, axis=1)
    assert (vectors @ expected / lengths / np.linalg.norm(expected)).min() >= 0.999
    np.testing.assert_allclose(lengths, np.linalg.norm(expected), rtol=0.01)
    np.testing.assert_allclose(vectors, [vectors[0]] * 7, atol=1e-4)
    assert loaded == []


@needs_openvino
def test_openvino_is_right_on_every_thread_with_a_cold_warm_or_damaged_cache(expected, tmp_path):
    no_fallback = "runner.OpenCVRunner.__call__ = None"
    check_in_new_process(expected, tmp_path, no_fallback)
    (cached,) = (tmp_path / "eigenfaces").iterdir()
    written = cached.stat().st_mtime_ns
    check_in_new_process(expected, tmp_path, no_fallback)
    assert cached.stat().st_mtime_ns == written
    with cached.open("r+b") as file:
        file.seek(cached.stat().st_size // 2)
        file.write(bytes(2**20))
    check_in_new_process(expected, tmp_path, no_fallback)


def test_opencv_serves_without_openvino(expected, tmp_path):
    check_in_new_process(expected, tmp_path, "sys.modules['openvino'] = None")
    assert not (tmp_path / "eigenfaces").exists()


@needs_openvino
def test_answers_that_fail_their_check_are_not_used(yunet):
    runner = OpenVINORunner(
        yunet.read_bytes(), ["cls_8"], lambda _: "fallback", lambda _: False, grey=(-1, -1)
    )
    assert runner(FACE[:96, :96, 0]) == "fallback"


@needs_openvino
@pytest.mark.parametrize(("side", "runs"), [(500, 7), (320, 55)], ids=["any shape", "one common shape"])
def test_a_scan_finds_the_same_faces_on_both_runtimes(yunet, monkeypatch, side, runs):
    network, view = YuNetNetwork(yunet.read_bytes()), (data.astronaut()[:side, :side, 1], np.eye(2, 3))
    (first,) = network.detect(*view)
    for _ in range(runs):
        network.detect(*view)
    monkeypatch.setattr(OpenCVRunner, "__call__", None)
    (later,) = network.detect(*view)
    np.testing.assert_array_equal(later.landmarks, first.landmarks)
    np.testing.assert_array_equal(later.box, first.box)


def test_the_known_answer_is_opencvs_and_rejects_a_slightly_wrong_one(sface):
    run = OpenCVRunner(sface.read_bytes(), "data", ["fc1"])
    assert _is_right(run)
    assert not _is_right(lambda image: [run(image)[0] + 0.08])


def test_sface_is_picklable_and_refuses_other_files(sface, expected):
    network = pickle.loads(pickle.dumps(SFace(sface.read_bytes())))
    np.testing.assert_allclose(network.embed(FACE[None]), [expected], atol=0.1)
    assert network.embed(FACE[None][:0]).shape == (0, 128)
    with pytest.raises(StoreError, match="damaged"):
        SFace(sface.read_bytes()[:-1])
