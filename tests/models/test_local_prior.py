import numpy as np
import pytest
from PIL import Image

from eigenfaces.calibration.recogniser import fit_recogniser
from eigenfaces.models import local_prior
from eigenfaces.models.local import Local
from eigenfaces.models.scorer import Templates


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


def test_only_much_enlarged_faces_have_their_scores_shrunk(faces, monkeypatch):
    people = Local.describe(faces[:, :2].reshape(-1, 112, 92)).reshape(len(faces), 2, -1)
    method = Local.fit(np.concatenate(people), np.repeat(range(len(faces)), 2))
    templates = Templates.stack(method.templates(people), faces.__getitem__)
    enlarged = [Image.fromarray(crop).resize((12, 15)).resize((92, 112)) for crop in faces[:, 4]]
    probes = [Local.describe(crops) for crops in (faces[:, 4], np.array(enlarged))]
    sharp, soft = (method.compare(each, templates).scores for each in probes)
    monkeypatch.setattr(local_prior, "strangeness", np.ones_like)
    np.testing.assert_allclose(sharp, method.compare(probes[0], templates).scores, atol=1e-6)
    assert soft.std() < 0.5 * method.compare(probes[1], templates).scores.std()


def test_somebody_quite_unlike_the_rest_is_known_by_their_own_picture(faces):
    stripes = np.broadcast_to(np.arange(92) // 4 % 2 * 200, (3, 112, 92)).astype(np.uint8)
    assert names([stripes, *faces[:20, :3]], stripes[0]) == 0


@pytest.mark.parametrize("fitted", [1, 2, 20, 5000])
def test_thresholds_rise_with_strictness_and_with_people(fitted):
    by_rate = [
        local_prior.thresholds(rate, np.full(10, 0.2), fitted)[0] for rate in (0.999, 0.1, 0.01, 1e-6, 1e-300)
    ]
    by_people = [local_prior.thresholds(0.01, np.full(people, 0.2), fitted)[0] for people in (1, 10, 10_000)]
    assert (np.diff(by_rate) > 0).all()
    assert (np.diff(by_people) > 0).all()
