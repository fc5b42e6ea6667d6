import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter
from skimage import data

from eigenfaces import Gallery
from eigenfaces.calibration.thresholds import Calibration
from eigenfaces.errors import NotFoundError
from eigenfaces.methods import METHOD_NAMES
from eigenfaces.recognition.explaining import explain, explain_match
from eigenfaces.recognition.panels import panels
from eigenfaces.report import explanation_png
from eigenfaces.wording import readable


@pytest.fixture(scope="module")
def crops(att_crops, people):
    return {name: att_crops[name] for name in list(people)[:9]}


@pytest.fixture(scope="module", params=[*METHOD_NAMES, "subspaces local", "eigenfaces deep"])
def gallery(request, crops, tmp_path_factory):
    if "deep" in request.param:
        request.getfixturevalue("sface")
    options = dict(zip(("method", "features"), request.param.split(), strict=False))
    with Gallery(tmp_path_factory.mktemp("explanation") / "g.gallery", crops=True, **options) as gallery:
        gallery.enroll_all({name: own[:4] for name, own in list(crops.items())[:8]})
        yield gallery


def test_the_evidence_belongs_to_the_answer_of_identify(gallery, crops):
    for own in crops.values():
        [explanation], [match] = gallery.explain(own[5]), gallery.identify(own[5], top=5)
        assert explanation.match == gallery.identify(own[5])[0]
        assert [(each.name, each.score) for each in explanation.neighbours] == list(match.candidates)
        assert explanation.subject == match.nearest
        assert explanation.neighbours[0].threshold == match.threshold
        np.testing.assert_allclose(explanation.reconstruction + explanation.residual, own[5], atol=1e-3)
    assert explanation.regions.shape == own[5].shape
    assert explanation.support.shape == explanation.seen.shape[:2]
    assert explain_match(gallery.snapshot(), match).reason == explanation.reason


def test_the_regions_add_up_to_the_score(gallery, crops):
    [explanation] = gallery.explain(crops["s5"][5])
    if explanation.features == "deep":
        pytest.skip("a network's score is no sum over pixels")
    score = explanation.match.score
    expected = score if explanation.method == "local" else -(score**2)
    assert explanation.regions.sum() == pytest.approx(expected, rel=1e-2)


def test_a_right_match_is_drawn_mostly_in_the_colour_for(gallery, crops):
    with Gallery(gallery.path, threshold=gallery.identify(crops["s5"][5])[0].score - 1e-3) as lenient:
        [explanation] = lenient.explain(crops["s5"][5])
    [regions] = [panel.pixels.astype(int) for panel in panels(explanation) if panel.kind == "regions"]
    assert (regions[..., 2] > regions[..., 0]).mean() > 0.5
    assert explanation.support.sum() > 0


def test_only_a_reconstruction_that_decided_is_shown(gallery, crops):
    [explanation] = gallery.explain(crops["s5"][5])
    kinds = {panel.kind for panel in panels(explanation)}
    assert ("reconstruction" in kinds) == ("alike" not in kinds) == (explanation.features == "pixels")


def test_the_network_rests_on_the_face_and_not_on_the_corners(sface):
    portrait = data.astronaut()[:256, 100:356]
    with Gallery(":memory:", photos=True) as gallery:
        gallery.enroll("Eileen", portrait)
        [explanation] = gallery.explain(portrait[:, ::-1])
    assert (explanation.method, explanation.seen.shape) == ("deep", (112, 112, 3))
    assert explanation.support[42:84, 35:77].mean() > 3 * np.abs(explanation.support[:14, [0, -1]]).mean()


@pytest.mark.parametrize("components", [None, 2])
def test_the_coefficients_are_those_of_least_squares(crops, components):
    with Gallery(":memory:", method="subspaces", crops=True, components=components) as gallery:
        gallery.enroll_all({name: own[:5] for name, own in crops.items()})
        [explanation], pictures = gallery.explain(crops["s5"][5], name="s1"), gallery.pictures("s1")
        weights = gallery.face_space("s1").project(crops["s5"][5])
    columns = np.array([picture.crop.ravel() for picture in pictures], float).T
    mean = columns.mean(axis=1)
    a, b = columns - mean[:, None], crops["s5"][5].ravel() - mean
    values = np.linalg.svd(a, compute_uv=False)
    cutoff = values[1:3].mean() / values[0] if components else None
    expected = np.linalg.lstsq(a, b, rcond=cutoff)[0]
    assert explanation.picture_ids == tuple(picture.id for picture in pictures)
    np.testing.assert_allclose(explanation.coefficients, expected, atol=1e-5)
    np.testing.assert_allclose(explanation.residual.ravel(), b - a @ expected, atol=1e-2)
    np.testing.assert_allclose(explanation.weights, weights, rtol=1e-3)
    assert explanation.match.score == pytest.approx(-np.linalg.norm(b - a @ expected), rel=1e-4)
    assert json.loads(json.dumps(explanation.to_json()))["coefficients"] == explanation.coefficients.tolist()


def test_a_raised_threshold_is_explained(crops, sface):
    blurred = np.asarray(Image.fromarray(crops["s5"][5]).filter(ImageFilter.GaussianBlur(5)))
    with Gallery(":memory:", method="deep", crops=True) as gallery:
        gallery.enroll(
            "s5", np.asarray([Image.fromarray(crop).filter(ImageFilter.BLUR) for crop in crops["s5"][:3]])
        )
        [explanation] = gallery.explain(blurred)
    assert explanation.match.threshold > explanation.usual_threshold
    assert f"A clear picture would need {readable(explanation.usual_threshold)}" in explanation.reason


def test_a_second_opinion_is_named_where_it_decided(crops):
    with Gallery(":memory:", method="subspaces", crops=True) as gallery:
        gallery.enroll_all({name: crops[name][:4] for name in ("s1", "s5")})
        [member], [stranger] = gallery.explain(crops["s5"][5]), gallery.explain(crops["s6"][5])
    assert "must agree; it does." in member.reason
    assert "it does not, which raised the threshold" in stranger.reason


def test_a_gallery_that_names_nobody_says_why(crops):
    with Gallery(":memory:", method="subspaces", crops=True) as gallery:
        gallery.enroll("s5", crops["s5"][:3])
        snapshot = gallery.snapshot()
        recogniser = replace(snapshot.recogniser, calibration=Calibration.unmeasured())
        [explanation] = explain(
            replace(snapshot, model=replace(snapshot.model, recogniser=recogniser)), crops["s5"][5]
        )
    assert "It gets no name: too few people" in explanation.reason
    assert json.dumps(explanation.to_json(), allow_nan=False)
    assert explanation_png(explanation).startswith(b"\x89PNG")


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
    if gallery.summary()["features"] == "deep":
        pytest.skip("deep features leave the face test to the detector")
    checks = (np.indices((112, 92)) // 6).sum(axis=0) % 2 * 255
    [explanation] = gallery.explain(checks.astype(np.uint8))
    assert explanation.match.outcome == "not_a_face"
    if explanation.residual_limit is None:  # the second opinion's face test decided
        assert "edges and texture" in explanation.reason
    else:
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
