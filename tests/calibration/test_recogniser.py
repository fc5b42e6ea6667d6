import numpy as np
import pytest
from sklearn.datasets import load_digits

from eigenfaces.calibration.recogniser import Recogniser, fit_recogniser
from eigenfaces.errors import InputError, LimitError
from eigenfaces.features.pixels import Pixels
from eigenfaces.models.scorer import BATCH, Templates
from eigenfaces.store.arrays import from_bytes, to_bytes
from tests.models.enrolled import (
    CLASSICAL,
    FACES,
    WITHOUT_NETWORK,
    Enrolled,
    enrolled,
    flat,
    generated,
    split,
)


class Reader:
    """Hands out crops as a gallery file does, and counts them."""

    def __init__(self, crops):
        self.crops, self.shape, self.dtype, self.reads = crops, crops.shape, crops.dtype, 0

    def __getitem__(self, index):
        self.reads += len(self.crops[index])
        return self.crops[index]


@pytest.mark.parametrize("method", WITHOUT_NETWORK)
@pytest.mark.parametrize("people", [2, 6])
def test_a_stored_recogniser_answers_alike(att_crops, method, people):
    crops, labels, probes, _ = split(att_crops, people, 3)
    gallery = enrolled(method, crops, labels, framing=FACES)
    arrays = from_bytes(to_bytes(gallery.recogniser.to_arrays()))
    stored = Recogniser.from_arrays(method, gallery.recogniser.extractor, arrays)
    rows = [stored.template(own) for own in np.split(gallery.features(crops), people)]
    again = Enrolled(stored, Templates.stack(rows, gallery.templates.vectors_of))
    for before, after in zip(gallery.judge(probes)[:4], again.judge(probes)[:4], strict=True):
        np.testing.assert_allclose(after, before, rtol=1e-3, atol=1e-3)
    assert stored.calibration.basis == gallery.recogniser.calibration.basis


@pytest.mark.parametrize("method", CLASSICAL)
def test_one_crop_and_many_are_judged_alike(method):
    groups = generated(6, 50)
    gallery = enrolled(method, *flat(groups[:, :4]))
    probes = flat(groups)[0]
    together = gallery.judge(probes)
    assert len(probes) > BATCH
    for index in (0, 10, 299):
        alone = gallery.judge(probes[index : index + 1])
        np.testing.assert_allclose(alone.scores[0], together.scores[index], rtol=1e-4, atol=1e-2)
        np.testing.assert_allclose(alone.residuals[0], together.residuals[index], rtol=1e-4, atol=1e-2)


@pytest.mark.parametrize("method", CLASSICAL)
def test_evidence_adds_up_to_the_score(att_crops, method):
    crops, labels, probes, _ = split(att_crops, 5, 3)
    gallery = enrolled(method, crops, labels)
    evidence = gallery.evidence(probes[0], 2)
    found = gallery.judge(probes[:1])
    assert np.dot(*evidence.products[0]) == pytest.approx(-(found.scores[0, 2] ** 2), rel=1e-3)
    missed = -found.scores[0, 2] if method == "subspaces" else found.residuals[0]
    assert np.linalg.norm(probes[0].ravel() - evidence.reconstruction) == pytest.approx(missed, rel=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", CLASSICAL)
@pytest.mark.parametrize("labels", [[0], [0, 0, 0], [0, 1], [0, 1, 2, 3], [0, 0, 1, 1, 2]])
@pytest.mark.parametrize("kind", ["faces", "identical", "black"])
def test_the_least_and_the_dullest_galleries_work(att_crops, method, labels, kind):
    labels, groups = np.array(labels), [crops[:, ::2, ::2] for crops in att_crops.values() if len(crops) >= 5]
    crops = np.stack([groups[person][index] for index, person in enumerate(labels)])
    crops = {"faces": crops, "identical": crops[labels * 0], "black": crops * 0}[kind]
    gallery = enrolled(method, crops, labels, components=500)
    probes = np.stack([crops[0], groups[-1][0], np.full_like(crops[0], 255)])
    assert all(np.isfinite(part).all() for part in gallery.judge(probes)[:4])
    assert gallery.names(probes).tolist() == [0, -1, -1]
    evidence = gallery.evidence(probes[1], 0)
    assert np.isfinite([*evidence.products[0], evidence.reconstruction]).all()


@pytest.mark.parametrize("method", CLASSICAL)
def test_a_large_gallery_streams_once(method):
    crops, labels = flat(generated(200, 4))
    reader, done = Reader(Pixels().describe(crops)), []
    recogniser, rows = fit_recogniser(
        method, Pixels(), reader, labels, memory=7_000_000, progress=done.append
    )
    assert sum(done) == len(crops)
    assert reader.reads <= len(crops) + 1
    np.testing.assert_allclose(rows[-1], recogniser.template(reader.crops[-4:]), atol=1e-2)


@pytest.mark.parametrize("method", WITHOUT_NETWORK)
def test_fitting_twice_gives_the_same_bytes(att_crops, method):
    crops, labels, _, _ = split(att_crops, 12, 3)
    first, second = (enrolled(method, crops, labels).recogniser.to_arrays() for _ in range(2))
    assert to_bytes(first) == to_bytes(second)


@pytest.mark.parametrize("method", CLASSICAL)
@pytest.mark.parametrize(("people", "repeats"), [(5, 20), (20, 8), (150, 3)])
def test_the_rate_holds_on_unseen_strangers(method, people, repeats):
    strangers, named, known = generated(1500, 1, seed=1000)[:, 0], [], []
    for seed in range(repeats):
        groups = generated(people, 5, seed)
        gallery = enrolled(method, *flat(groups[:, :4]))
        named.append([np.mean(gallery.names(strangers, rate) >= 0) for rate in (0.01, 0.1)])
        known.append(np.mean(gallery.names(groups[:, 4]) == np.arange(people)))
    strict, lax = np.mean(named, axis=0)
    assert strict <= 0.02
    assert strict < lax <= 0.2
    assert np.mean(known) > 0.7


@pytest.mark.parametrize("method", CLASSICAL)
def test_thresholds_follow_people_who_join_without_a_refit(method):
    strangers, named = generated(1500, 1, seed=1000)[:, 0], []
    for seed in range(6):
        groups = generated(300, 3, seed)
        small = enrolled(method, *flat(groups[:60]))
        rows = [small.recogniser.template(small.features(group)) for group in groups]
        grown = Enrolled(small.recogniser, Templates.stack(rows, groups.reshape(300, 3, -1).__getitem__))
        assert grown.judge(groups[0]).thresholds[0, 0] > small.judge(groups[0]).thresholds[0, 0]
        named.append(np.mean(grown.names(strangers) >= 0))
    assert np.mean(named) <= 0.02


def own_vectors(people, each, seed):
    """Vectors (people, each, 64) of some other model, which share a large offset."""
    random = np.random.default_rng(seed)
    return (2 + random.normal(size=(people, 1, 64)) + 0.4 * random.normal(size=(people, each, 64))).astype(
        "f4"
    )


@pytest.mark.parametrize("people", [3, 8, 40])
def test_the_users_own_vectors_get_a_measured_threshold(people):
    strangers, named, known = own_vectors(1000, 1, 99)[:, 0], [], []
    for seed in range(8):
        groups = own_vectors(people, 4, seed)
        gallery = enrolled("vectors", *flat(groups[:, :3]))
        named.append(np.mean(gallery.names(strangers) >= 0))
        known.append(np.mean(gallery.names(groups[:, 3]) == np.arange(people)))
    assert np.mean(named) <= 0.02
    assert np.mean(known) > 0.8


@pytest.mark.parametrize("method", ["vectors", *CLASSICAL])
def test_two_peoples_own_vectors_name_nobody_and_say_so(method):
    vectors, labels = flat(own_vectors(2, 5, 0))
    gallery = enrolled(method, vectors, labels, "vectors")
    assert (gallery.names(vectors) == -1).all()
    assert "nobody is named" in gallery.recogniser.calibration.basis


@pytest.mark.parametrize("method", WITHOUT_NETWORK)
def test_one_class_of_digits_promises_no_rate_and_learns_only_its_own(method):
    digits = load_digits()
    images, is_two = (digits.images * 15).astype(np.uint8)[:1200], digits.target[:1200] == 2
    twos = np.flatnonzero(is_two)[::2]
    gallery, others = enrolled(method, images[twos], twos * 0), np.setdiff1d(np.arange(0, 1200, 3), twos)
    sure = gallery.recogniser.nearly_certain(gallery.features(images[others]), gallery.templates, 0.01)
    added = np.array(sure) == 0
    assert not gallery.recogniser.calibration.is_promised
    assert is_two[others][added].all()
    assert added[is_two[others]].mean() >= 0.05


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"labels": np.array([0, 1, 0, 1])}, InputError, "ascend"),
        ({"labels": np.array([0, 1])}, InputError, r"\(4, 256\) and \(2,\)"),
        ({"memory": 100}, LimitError, "allow more memory"),
    ],
)
def test_bad_arguments_name_the_cause(options, error, cause):
    crops, labels = flat(generated(2, 2))
    with pytest.raises(error, match=cause):
        enrolled("eigenfaces", crops, **{"labels": labels, **options})
