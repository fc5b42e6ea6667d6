import numpy as np
import pytest
from PIL import Image
from skimage import data

from eigenfaces import Gallery
from eigenfaces.errors import NotFoundError
from eigenfaces.methods import METHOD_NAMES
from eigenfaces.wording import readable


@pytest.fixture(scope="module")
def crops(att_crops, people):
    return {name: att_crops[name] for name in list(people)[:9]}


@pytest.fixture(scope="module", params=METHOD_NAMES)
def gallery(request, crops, tmp_path_factory):
    path = tmp_path_factory.mktemp("explanation") / "g.gallery"
    with Gallery(path, method=request.param, crops=True) as gallery:
        gallery.enroll_all({name: own[:4] for name, own in list(crops.items())[:8]})
        yield gallery


def test_the_evidence_belongs_to_the_answer_of_identify(gallery, crops):
    for own in crops.values():
        [explanation], [match] = gallery.explain(own[5]), gallery.identify(own[5], top=5)
        assert explanation.match == gallery.identify(own[5])[0]
        assert [(each.name, each.score) for each in explanation.neighbours] == list(match.candidates)
        assert explanation.subject == match.nearest
        assert explanation.neighbours[0].threshold == match.threshold
        assert explanation.regions.shape == own[5].shape
        np.testing.assert_allclose(explanation.reconstruction + explanation.residual, own[5], atol=1e-3)


def test_the_regions_add_up_to_the_score(gallery, crops):
    [explanation] = gallery.explain(crops["s5"][5])
    score = explanation.match.score
    expected = score if explanation.method == "local" else -(score**2)
    assert explanation.regions.sum() == pytest.approx(expected, rel=1e-2)


def test_a_neighbour_is_shown_by_their_picture_most_like_the_face(gallery, crops):
    [explanation] = gallery.explain(crops["s5"][2] // 2 * 2)
    assert explanation.match.name == "s5"
    assert "reaches the threshold" in explanation.reason
    np.testing.assert_array_equal(explanation.neighbours[0].crop, crops["s5"][2])


def test_a_threshold_set_by_hand_is_the_one_explained(gallery, crops):
    threshold = gallery.identify(crops["s5"][5])[0].score + 1e-3
    with Gallery(gallery.path, threshold=threshold, create=False) as strict:
        [explanation] = strict.explain(crops["s5"][5])
    assert explanation.match.outcome == "unknown"
    assert explanation.neighbours[0].threshold == threshold
    assert "below the threshold" in explanation.reason


def test_a_claim_is_explained_even_if_that_person_is_furthest(gallery, crops):
    probe = crops["s5"][5]
    nearest, *_, furthest = gallery.identify(probe, top=8)[0].candidates
    [explanation] = gallery.explain(probe, name=furthest.name)
    assert explanation.match == gallery.verify(furthest.name, probe)
    assert explanation.subject == explanation.neighbours[-1].name == furthest.name
    assert f"{nearest.name} is nearer" in explanation.reason
    assert not np.allclose(explanation.regions, gallery.explain(probe)[0].regions)


def test_a_refusal_as_no_face_shows_the_number_that_decided(gallery):
    checks = (np.indices((112, 92)) // 6).sum(axis=0) % 2 * 255
    [explanation] = gallery.explain(checks.astype(np.uint8))
    assert explanation.match.outcome == "not_a_face"
    assert explanation.match.residual > explanation.residual_limit
    assert readable(explanation.residual_limit) in explanation.reason


def test_each_face_of_a_photo_is_explained_and_so_is_finding_none(tmp_path):
    portrait = data.astronaut()[:256, 100:356]
    with Gallery(tmp_path / "g.gallery", photos=True) as gallery:
        gallery.enroll("Eileen", portrait)
        both = np.hstack([portrait, portrait])
        explanations = gallery.explain(both)
        assert len(explanations) == 2
        assert [each.match for each in explanations] == gallery.identify(both)
        [nothing] = gallery.explain(Image.new("L", (2000, 1000), 128))
    assert (nothing.match.outcome, nothing.crop, nothing.residual) == ("not_a_face", None, None)
    assert (nothing.picture.shape, nothing.picture_size) == ((200, 400), (2000, 1000))


def test_nobody_to_explain_by(gallery, crops, tmp_path):
    with pytest.raises(NotFoundError, match="nobody named"):
        gallery.explain(crops["s5"][5], name="nobody")
    with Gallery(tmp_path / "empty.gallery") as empty, pytest.raises(NotFoundError, match="nobody yet"):
        empty.explain(crops["s5"][5])
