import numpy as np
import pytest

from eigenfaces.models import local_prior
from eigenfaces.models.method import Templates
from eigenfaces.models.recogniser import fit_recogniser


@pytest.fixture(scope="module")
def faces(att_crops):
    return np.array([own[:5] for own in att_crops.values() if len(own) >= 5][:26])


def names(people, probes):
    """The person whom each probe is taken for, or -1."""
    labels = np.repeat(range(len(people)), [len(own) for own in people])
    recogniser, rows = fit_recogniser("local", np.concatenate(people), labels)
    found = recogniser.judge(probes.reshape(-1, 112, 92), Templates.stack(rows, people.__getitem__), 0.01)
    best = found.scores.argmax(axis=1)
    return np.where(found.is_face & (found.scores.max(axis=1) >= found.thresholds[best]), best, -1)


@pytest.mark.parametrize(
    ("people", "pictures", "known"), [(1, 1, 0.3), (1, 4, 0.7), (2, 4, 0.7), (5, 4, 0.7)]
)
def test_small_galleries_refuse_strangers_and_know_their_own(faces, people, pictures, known):
    right, named = [], []
    for start in range(0, 10, people):
        own = faces[start : start + people]
        found = names(own[:, :pictures], np.vstack([own[:, 4], *faces[10:, :3]]))
        right.append(found[:people] == np.arange(people))
        named.append(found[people:] >= 0)
    assert np.mean(named) <= 0.02
    assert np.mean(right) >= known


def test_sharing_one_persons_camera_gives_no_name(faces, monkeypatch):
    def zoomed(crops):
        return crops[..., 28:108, 16:76][..., np.arange(112) * 80 // 112, :][..., np.arange(92) * 60 // 92]

    people, strangers = [zoomed(faces[0, :4]), *faces[1:14, :4]], zoomed(faces[14:])
    assert np.mean(names(people, strangers) == 0) <= 0.02
    assert names(people, zoomed(faces[0, 4])) == 0
    monkeypatch.setattr(local_prior, "lift", lambda nearness, *_: 0 * nearness)
    assert np.mean(names(people, strangers) == 0) > 0.2


@pytest.mark.parametrize("fitted", [1, 2, 20, 5000])
def test_thresholds_rise_with_strictness_and_with_people(fitted):
    by_rate = [local_prior.threshold(rate, 10, fitted) for rate in (0.999, 0.1, 0.01, 1e-6, 1e-300)]
    by_people = [local_prior.threshold(0.01, people, fitted) for people in (1, 10, 10_000)]
    assert (np.diff(by_rate) > 0).all()
    assert (np.diff(by_people) > 0).all()
