import pickle

import numpy as np
import pytest

from eigenfaces.calibration.recogniser import Recogniser, fit_recogniser
from eigenfaces.errors import InputError, LimitError
from eigenfaces.models.eigenfaces import Eigenfaces
from eigenfaces.models.scorer import BATCH, Templates
from eigenfaces.methods import METHOD_NAMES
from eigenfaces.store.arrays import pack, unpack
from tests.models.enrolled import CLASSICAL, Enrolled, enrolled, flat, generated, split


class Reader:
    """Hands out crops as a gallery file does, and counts them."""

    def __init__(self, crops):
        self.crops, self.shape, self.dtype, self.reads = crops, crops.shape, crops.dtype, 0

    def __getitem__(self, index):
        self.reads += len(self.crops[index])
        return self.crops[index]


def pickling_map(function, items):
    remote = pickle.loads(pickle.dumps(function))
    return (pickle.loads(pickle.dumps(remote(item))) for item in items)


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_a_stored_recogniser_answers_alike(att_crops, method):
    crops, labels, probes, _ = split(att_crops, 6, 3)
    gallery = enrolled(method, crops, labels)
    stored = Recogniser.from_arrays(method, unpack(pack(gallery.recogniser.to_arrays())))
    for before, after in zip(
        gallery.judge(probes), stored.judge(probes, gallery.templates, 0.01), strict=True
    ):
        np.testing.assert_allclose(after, before, rtol=1e-5)
    assert stored.calibration.basis == gallery.recogniser.calibration.basis
    anew = Templates.stack(
        [stored.template(group) for group in np.split(crops, 6)], gallery.templates.crops_of
    )
    np.testing.assert_allclose(
        stored.judge(probes, anew, 0.01).scores, gallery.judge(probes).scores, 1e-3, 1e-2
    )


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
    evidence = gallery.recogniser.method.evidence(probes[0], gallery.templates, 2)
    found = gallery.judge(probes[:1])
    assert evidence.regions.sum() == pytest.approx(-(found.scores[0, 2] ** 2), rel=1e-3)
    missed = -found.scores[0, 2] if method == "subspaces" else found.residuals[0]
    assert np.linalg.norm(probes[0] - evidence.reconstruction) == pytest.approx(missed, rel=1e-3)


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
    assert all(np.isfinite(part).all() for part in gallery.judge(probes))
    assert gallery.names(probes).tolist() == [0, -1, -1]
    evidence = gallery.recogniser.method.evidence(probes[1], gallery.templates, 0)
    assert np.isfinite([evidence.regions, evidence.reconstruction]).all()


@pytest.mark.parametrize("method", CLASSICAL)
def test_a_large_gallery_streams_once_and_alike_through_a_mapper(method):
    crops, labels = flat(generated(200, 4))
    reader, done = Reader(crops), []
    here, rows = fit_recogniser(method, reader, labels, memory=7_000_000, progress=done.append)
    assert sum(done) == len(crops)
    assert reader.reads <= len(crops) + 1
    there, remote_rows = fit_recogniser(method, Reader(crops), labels, memory=7_000_000, mapper=pickling_map)
    np.testing.assert_allclose(np.concatenate(remote_rows), np.concatenate(rows), atol=1e-2)
    np.testing.assert_allclose(there.calibration.curve, here.calibration.curve, rtol=1e-3, atol=1e-2)
    np.testing.assert_allclose(rows[-1], here.template(crops[-4:]), atol=1e-2)


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_fitting_twice_gives_the_same_bytes(att_crops, method):
    crops, labels, _, _ = split(att_crops, 12, 3)
    first, second = (fit_recogniser(method, crops, labels)[0].to_arrays() for _ in range(2))
    assert pack(first) == pack(second)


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
        rows = [small.recogniser.template(group) for group in groups]
        grown = Enrolled(small.recogniser, Templates.stack(rows, groups.__getitem__))
        assert grown.judge(groups[0]).thresholds[0] > small.judge(groups[0]).thresholds[0]
        named.append(np.mean(grown.names(strangers) >= 0))
    assert np.mean(named) <= 0.02


def test_a_prior_gives_way_to_the_gallerys_own_evidence(monkeypatch):
    monkeypatch.setattr(Eigenfaces, "prior_threshold", lambda self, rate, t: np.full(t.people, -1000.0))
    groups = generated(60, 3)
    assert enrolled("eigenfaces", *flat(groups[:2])).judge(groups[0]).thresholds.tolist() == [-1000, -1000]
    gallery = enrolled("eigenfaces", *flat(groups))
    own = gallery.recogniser.calibration.thresholds(0.01, 60)
    np.testing.assert_allclose(gallery.judge(groups[0]).thresholds, 0.75 * own - 250)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"labels": np.array([0, 1, 0, 1])}, InputError, "ascend"),
        ({"labels": np.array([0, 1])}, InputError, r"\(4, 16, 16\) and \(2,\)"),
        ({"counter_examples": np.zeros((1, 8, 8), np.uint8)}, InputError, r"\(8, 8\).*\(16, 16\)"),
        ({"memory": 100}, LimitError, "allow more memory"),
    ],
)
def test_bad_arguments_name_the_cause(options, error, cause):
    crops, labels = flat(generated(2, 2))
    with pytest.raises(error, match=cause):
        fit_recogniser("eigenfaces", crops, **{"labels": labels, **options})
