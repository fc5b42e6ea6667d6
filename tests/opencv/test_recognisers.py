import subprocess
import sys

import cv2
import numpy as np
import pytest

import eigenfaces.opencv as face
from eigenfaces.errors import InputError

KINDS = ["EigenFaceRecognizer_create", "FisherFaceRecognizer_create"]
EIGEN, FISHER = KINDS


def trained(module, kind, images, labels, *options):
    model = getattr(module, kind)(*options)
    model.train(list(images), labels)
    return model


def assert_same_answers(ours, theirs, probes, rtol=1e-4):
    found, expected = (np.array([model.predict(probe) for probe in probes]) for model in (ours, theirs))
    np.testing.assert_array_equal(found[:, 0], expected[:, 0])
    np.testing.assert_allclose(found[:, 1], expected[:, 1], rtol=rtol)


@pytest.mark.parametrize("components", [1, 10, 47])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
def test_eigen_gives_opencvs_labels_and_distances(split, components, dtype):
    images, labels, probes = split
    ours, theirs = (trained(m, EIGEN, images.astype(dtype), labels, components) for m in (face, cv2.face))
    assert_same_answers(ours, theirs, probes.astype(dtype))


@pytest.mark.parametrize("kind", KINDS)
def test_a_training_image_is_at_distance_zero_and_a_near_copy_is_measured_exactly(split, kind):
    images, labels, _ = split
    ours = trained(face, kind, images, labels, 5)
    assert [ours.predict(image) for image in images] == [(label, 0.0) for label in labels]
    near = images[3].copy()
    near[9, 9] ^= 1
    assert ours.predict(near)[1] == pytest.approx(np.linalg.norm(ours.getEigenVectors()[9 * 23 + 9]))


@pytest.mark.parametrize("components", [0, 4])
def test_fisher_finds_opencvs_directions_and_ratios(split, components):
    images, labels, _ = split
    ours, theirs = (trained(m, FISHER, images[2:], labels[2:], components) for m in (face, cv2.face))
    np.testing.assert_allclose(ours.getEigenValues(), theirs.getEigenValues(), rtol=1e-6)
    first, second = (
        v / np.linalg.norm(v, axis=0) for v in (ours.getEigenVectors(), theirs.getEigenVectors())
    )
    np.testing.assert_allclose(np.abs((first * second).sum(axis=0)), 1, rtol=1e-6)


def test_fisher_gives_opencvs_distances_unless_rounding_decides_them(att_crops):
    """OpenCV's own distances can change with the order of the images, so most cases must agree, not all."""
    people = [crops[:, ::4, ::4] for crops in att_crops.values() if len(crops) >= 5]
    gaps = []
    for count in range(5, 25):
        images = np.concatenate([crops[:4] for crops in people[:count]])
        models = [trained(m, FISHER, images, np.arange(4 * count) // 4) for m in (face, cv2.face)]
        ours, theirs = (np.array([m.predict(crops[4])[1] for crops in people]) for m in models)
        gaps.append(np.abs(ours / theirs - 1).max())
    assert np.mean(np.less(gaps, 1e-6)) >= 0.6
    assert max(gaps) < 0.15


def test_fisher_with_one_picture_each_answers_as_eigen(split):
    images, labels, probes = split
    ours = trained(face, FISHER, images[::4], labels[::4])
    assert_same_answers(ours, trained(cv2.face, EIGEN, images[::4], labels[::4], 11), probes)


@pytest.mark.parametrize("chosen", [[*range(48), 0, 5, 9], [0, 1, 4, 8, 12, 16], [0, 4], [0, 0, 4, 4]])
def test_fisher_with_repeated_or_few_pictures_still_tells_people_apart(split, chosen):
    images, labels, _ = split
    model = trained(face, FISHER, images[chosen], labels[chosen])
    assert [model.predict_label(image ^ 1) for image in images[chosen]] == labels[chosen].tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_the_order_of_the_images_does_not_matter(split, kind):
    images, labels, probes = split
    order = np.random.default_rng(0).permutation(len(images))
    assert_same_answers(
        trained(face, kind, images[order], labels[order]), trained(face, kind, images, labels), probes
    )


@pytest.mark.parametrize("kind", KINDS)
def test_every_method_and_getter_matches_opencvs(split, kind):
    images, labels, probes = split
    ours, theirs = getattr(face, kind)(num_components=6), getattr(cv2.face, kind)(num_components=6)
    assert {name for name in dir(theirs) if name[0] != "_"} <= set(dir(ours))
    getters = ["empty", "getDefaultName", "getNumComponents", "getThreshold"]
    arrays = ["getEigenValues", "getEigenVectors", "getLabels", "getMean", "getProjections"]
    for name in getters + arrays:
        assert getattr(ours, name)() == getattr(theirs, name)()
    for model in (ours, theirs):
        model.train(src=images, labels=labels)
    for name in getters:
        assert getattr(ours, name)() == getattr(theirs, name)()
    for name in arrays:
        found, expected = getattr(ours, name)(), getattr(theirs, name)()
        assert type(found) is type(expected)
        found, expected = np.array(found), np.array(expected)
        assert found.dtype == expected.dtype
        assert found.size == expected.size if name == "getLabels" else found.shape == expected.shape
        tolerance = (1e-4 if kind == EIGEN else 0.1) * np.abs(expected).max()
        np.testing.assert_allclose(np.abs(found).ravel(), np.abs(expected).ravel(), atol=tolerance)
    assert list(map(type, ours.predict(probes[0]))) == [int, float]


def test_thresholds_label_info_and_collectors_match_opencvs(split):
    images, labels, probes = split
    seen = []
    for module in (face, cv2.face):
        model = trained(module, EIGEN, images, labels, 10, 300.0)
        model.setLabelInfo(4, "Ada Byron")
        model.setLabelInfo(label=-5, strInfo="Byron")
        collector = module.StandardCollector_create(900.0)
        model.predict_collect(probes[0], collector)
        answers = [model.predict(probe) for probe in probes]
        numbers = [*answers, *collector.getResults(), *collector.getResults(sorted=True)]
        numbers.append((collector.getMinLabel(), collector.getMinDist()))
        texts = [model.getLabelInfo(4), model.getLabelInfo(99), model.getLabelsByString("Zoe")]
        seen.append((numbers, [*texts, model.getLabelsByString("Byron").tolist()]))
        assert 0 < answers.count((-1, sys.float_info.max)) < len(answers)
        model.setThreshold(0)
        assert model.predict_label(images[0]) == -1
    np.testing.assert_allclose(seen[0][0], seen[1][0], rtol=1e-4)
    assert seen[0][1] == seen[1][1]


def test_colour_is_converted_as_cvtcolor_converts_it():
    colour = np.random.default_rng(1).integers(0, 256, (8, 30, 20, 3), dtype=np.uint8)
    greys = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in colour]
    model = trained(face, EIGEN, colour, np.arange(8))
    assert model.predict(greys[3]) == model.predict(colour[3]) == (3, 0.0)
    assert model.predict(cv2.cvtColor(colour[5], cv2.COLOR_BGR2BGRA)) == (5, 0.0)
    assert model.predict(np.zeros((30, 20, 4), np.uint8)) == model.predict(np.full((30, 20), 255, np.uint8))


@pytest.mark.parametrize(("kind", "few", "all_"), [(EIGEN, 11, 47), (FISHER, 2, 11)])
def test_retraining_has_no_stale_count_and_no_null_component(split, kind, few, all_):
    images, labels, _ = split
    model = trained(face, kind, images[:12], labels[:12])
    assert model.getNumComponents() == few
    model.train(images, labels)
    assert model.getNumComponents() == model.getEigenVectors().shape[1] == all_
    assert model.getEigenValues().min() > 0.1


@pytest.mark.parametrize("kind", KINDS)
def test_update_equals_training_on_everything(split, kind):
    images, labels, probes = split
    model, first = getattr(face, kind)(8), images[:20].copy()
    model.update(first, labels[:20])
    first[:] = 0
    model.update(images[20:], labels[20:].tolist())
    assert_same_answers(model, trained(face, kind, images, labels, 8), probes)


@pytest.mark.parametrize("kind", KINDS)
def test_update_works_on_a_model_that_opencv_wrote(split, kind, tmp_path):
    images, labels, probes = split
    trained(cv2.face, kind, images[:40], labels[:40]).write(str(tmp_path / "m.yml"))
    model = getattr(face, kind)()
    model.read(tmp_path / "m.yml")
    model.update(images[40:], labels[40:])
    assert [model.predict_label(image) for image in images] == labels.tolist()
    if kind == EIGEN:
        assert_same_answers(model, trained(face, kind, images, labels), probes)


@pytest.mark.parametrize("kind", KINDS)
def test_identical_images_give_no_nan(kind):
    model = trained(face, kind, np.zeros((4, 5, 6), np.uint8), np.array([1, 1, 2, 2]))
    assert model.predict(np.ones((5, 6), np.uint8)) == (1, 0.0)


def test_bad_input_names_the_cause_and_changes_nothing(split):
    images, labels, probes = split
    model = face.FisherFaceRecognizer_create()
    with pytest.raises(InputError, match="call train"):
        model.predict(probes[0])
    model.train(images, labels)
    before = model.predict(probes[0])
    assert model.predict(probes[0].ravel()) == model.predict(probes[0][..., None]) == before
    for call, cause in [
        (lambda: model.predict(probes[0].T), r"\(23, 28\).*\(28, 23\).*transpose"),
        (lambda: model.predict(probes[0][1:]), "resize"),
        (lambda: model.predict(probes), "give grey"),
        (lambda: model.predict(None), "imread"),
        (lambda: model.predict(probes[0] * np.nan), "NaN"),
        (lambda: model.train([], []), "no images"),
        (lambda: model.train([images[0], images[1][1:]], [1, 2]), "image 1 has shape"),
        (lambda: model.train(images, labels[1:]), "48 images but 47 labels"),
        (lambda: model.train(images[:2], ["a", "b"]), "integers"),
        (lambda: model.train(images[:2], [1, 2**40]), "32-bit"),
        (lambda: model.train(images[:4], labels[:4]), "two people"),
        (lambda: model.update([probes[0].T], [1]), "transpose"),
        (lambda: model.predict_collect(probes[0], cv2.face.StandardCollector_create()), "collector"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
    assert model.predict(probes[0]) == before
    model.clear()
    assert model.empty()


def test_it_works_without_opencv(tmp_path):
    code = """if True:
        import sys
        sys.modules["cv2"] = None
        import numpy as np, eigenfaces.opencv as face
        images = np.random.default_rng(0).integers(0, 256, (6, 8, 8, 3), dtype=np.uint8)
        for create in (face.EigenFaceRecognizer_create, face.FisherFaceRecognizer_create):
            first, second = create(), create()
            first.train(images, [1, 1, 2, 2, 3, 3])
            first.write("m.xml")
            second.read("m.xml")
            assert second.predict(images[2]) == (2, 0.0)
    """
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
