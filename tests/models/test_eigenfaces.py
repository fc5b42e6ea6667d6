import numpy as np
import pytest

from eigenfaces.models.eigenfaces import Eigenfaces
from tests.models.enrolled import enrolled, split


@pytest.mark.parametrize("components", [5, 20, None])
def test_labels_and_distances_are_opencvs(att_crops, components):
    cv2 = pytest.importorskip("cv2")
    crops, labels, probes, _ = split(att_crops, 10, 4)
    peer = cv2.face.EigenFaceRecognizer_create(components or len(crops) - 1)
    peer.train(list(crops), labels.astype(np.int32))
    names, distances = np.array([peer.predict(probe) for probe in probes]).T
    scores = enrolled("eigenfaces", crops, labels, components=components).judge(probes).scores
    assert scores.argmax(axis=1).tolist() == names.tolist()
    np.testing.assert_allclose(-scores.max(axis=1), distances, rtol=1e-4)


def test_residuals_are_distances_from_the_svds_space(att_crops):
    crops, labels, probes, _ = split(att_crops, 8, 4)
    rows = crops.reshape(len(crops), -1).astype(float)
    basis = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)[2][:12]
    gaps = probes.reshape(len(probes), -1) - rows.mean(axis=0)
    found = enrolled("eigenfaces", crops, labels, components=12).judge(probes)
    np.testing.assert_allclose(
        found.residuals, np.linalg.norm(gaps - gaps @ basis.T @ basis, axis=1), rtol=1e-4
    )


def test_a_face_and_a_known_face_are_separate_tests(att_crops):
    crops, labels, _, _ = split(att_crops, 15, 5)
    stranger = next(pictures for pictures in att_crops.values() if len(pictures) < 5)[0]
    noise = np.random.default_rng(0).integers(0, 256, stranger.shape, np.uint8)
    gallery = enrolled("eigenfaces", crops, labels)
    probes = np.stack([crops[7], stranger, noise])
    assert gallery.judge(probes).is_face.tolist() == [True, True, False]
    assert gallery.names(probes).tolist() == [1, -1, -1]


@pytest.mark.parametrize("method", ["eigenfaces", "fisherfaces"])
def test_calibrating_on_weights_equals_calibrating_on_pixels(att_crops, monkeypatch, method):
    crops, labels, _, _ = split(att_crops, 8, 4)
    quick = enrolled(method, crops, labels).recogniser.calibration
    monkeypatch.setattr(Eigenfaces, "condense", lambda self, features: None)
    plain = enrolled(method, crops, labels).recogniser.calibration
    np.testing.assert_allclose(quick.strangers, plain.strangers, rtol=1e-3)
    assert quick.residual_limit == pytest.approx(plain.residual_limit, rel=1e-3)
