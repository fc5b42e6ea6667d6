"""Small seeded versions of `benchmarks.promise`."""

import numpy as np
import pytest

pytest.importorskip("cv2")
from benchmarks import promise
from benchmarks.face_sets import FaceSet, FaceSets
from benchmarks.galleries import draws, fit, shares
from benchmarks.spoiling import Spoiler
from eigenfaces.calibration.quality import flaws, quality, shows_several_people
from eigenfaces.features.local import LocalFeatures
from eigenfaces.imaging import portrait
from eigenfaces.sampling import by_label
from tests.models.enrolled import CLASSICAL, FACES

LANDMARKS = np.multiply(FACES.landmarks, FACES.size)
SPOILERS = [Spoiler("blur", 3.3), Spoiler("zoom", 16, 2), Spoiler("sunglasses", 1, 3), Spoiler("mask", 1, 4)]


@pytest.fixture(scope="module")
def att_set(att_crops):
    """Five pictures each of those who have so many, spoilt if asked."""
    crops = np.concatenate([own[:5] for own in att_crops.values() if len(own) >= 5])

    def make(spoiler=None):
        spoilt = (
            np.array([spoiler(np.dstack([crop] * 3), LANDMARKS)[..., 1] for crop in crops])
            if spoiler
            else crops
        )
        return FaceSet(np.arange(len(crops)) // 5, np.full(len(crops), 80), spoilt, np.empty((len(crops), 0)))

    return make


@pytest.fixture(scope="module")
def sets(data, sface):
    return FaceSets(data)


@pytest.fixture(scope="module")
def web_people(sets):
    return [paths[:6] for paths in sets.people("web", "held out")[:16]]


@pytest.fixture(scope="module")
def web(sets, web_people):
    return sets.photos(web_people)


def alone_and_among(faces, clear):
    alone, random = draws(faces, 1, 2, 10), np.random.default_rng(0)
    return alone, draws(faces, 5, 2, 4), [each.among(clear, 4, random) for each in alone[:5]]


@pytest.mark.parametrize("spoiler", SPOILERS, ids=lambda each: each.kind)
def test_local_keeps_strangers_out_when_all_are_spoilt_alike(att_set, spoiler):
    found = [shares("local", drawn) for drawn in alone_and_among(att_set(spoiler), att_set())[:2]]
    assert max(each.strangers for each in found) <= 2
    assert max(each.members for each in found) >= 20


@pytest.mark.parametrize("spoiler", SPOILERS, ids=lambda each: each.kind)
def test_deep_keeps_strangers_out_when_all_or_one_member_are_spoilt_alike(sets, web_people, spoiler):
    others = sets.photos([paths[:2] for paths in sets.people("web", "held out")[16:21]])
    faces = sets.photos(web_people, promise.Spoiling(spoiler, on_crop=True))
    found = [shares("deep", drawn) for drawn in alone_and_among(faces, others)]
    assert max(each.strangers for each in found) <= 2
    assert max(each.members for each in found) >= 5  # refusing everybody would keep strangers out too


def test_deep_names_unposed_photos_and_a_stricter_rate_names_fewer(web):
    usual, strict = (shares("deep", draws(web, 5, 3, 10), rate=rate) for rate in (0.01, 1e-5))
    assert usual.members >= 90
    assert usual.strangers <= 2
    assert 50 < strict.members < usual.members
    assert strict.strangers == 0


@pytest.mark.parametrize("method", CLASSICAL)
@pytest.mark.parametrize(("people", "pictures"), [(1, 1), (1, 4), (2, 4)])
def test_classical_methods_keep_the_rate_and_take_strangers_for_faces(att_set, method, people, pictures):
    faces = att_set()
    drawn = draws(faces, people, pictures, 6, 25)
    found, gallery = shares(method, drawn), fit(method, drawn[0].enrolled)
    assert found.strangers <= 2
    assert found.members >= 30
    assert gallery.recogniser.calibration.is_promised
    assert gallery.recogniser.judge(faces.pixels[::5], gallery.templates, 0.01).is_face.all()


@pytest.mark.parametrize("people", [1, 5])
def test_subspaces_on_deep_features_name_most_members(web, people):
    found = shares("subspaces", draws(web, people, 3, 10), "deep")
    assert found.members >= 85
    assert found.strangers <= 2


@pytest.mark.parametrize("method", ["local", "subspaces"])
def test_a_person_under_two_names_is_noticed_and_costs_the_others_nothing(att_set, method):
    doubled = [promise.under_two_names(each) for each in draws(att_set(), 20, 3, 5)]
    once = shares(method, [each._replace(enrolled=each.enrolled[:-1]) for each in doubled])
    assert shares(method, doubled).members >= once.members - 4
    if method == "local":
        gallery = fit(method, doubled[0].enrolled)
        assert gallery.recogniser.look_alikes(gallery.templates, range(21)) == [(0, 20)]


def test_local_refuses_only_a_detected_face_that_is_badly_blurred(att_set):
    extractor, mild, bad = (
        LocalFeatures(),
        att_set(Spoiler("blur", 2)).local,
        att_set(Spoiler("blur", 7)).local,
    )
    assert not any(flaws(extractor, mild, [80] * len(mild)))
    assert np.mean(["blurred" in (flaw or "") for flaw in flaws(extractor, bad, [80] * len(bad))]) > 0.6
    assert not any(flaws(extractor, bad))
    assert flaws(extractor, mild[:1], [15]) == ["too small: 15 pixels wide"]


@pytest.mark.parametrize(
    ("spoiler", "word"), [(Spoiler("blur", 9), "blurred"), (Spoiler("exposure", 0.02), "dark")]
)
def test_deep_refuses_a_ruined_face_with_the_cause(sets, web, att_crops, spoiler, word):
    portraits = [
        portrait.from_crop(own[0], FACES.landmarks) for own in list(att_crops.values())[:8] if len(own)
    ]
    ruined = sets.deep.describe(np.array([spoiler(each, portrait.LANDMARKS) for each in portraits]))
    assert np.mean([word in (flaw or "") for flaw in flaws(sets.deep, ruined)]) >= 0.7
    assert not any(flaws(sets.deep, web.deep))
    assert quality(sets.deep, ruined).max() < np.median(quality(sets.deep, web.deep))


def test_several_people_under_one_name_are_told_from_one_with_a_stray(sets, web):
    people = by_label(web.deep, web.labels)
    turns = [people[at:] + people[:at] for at in range(len(people))]
    assert not any(shows_several_people(sets.deep, np.vstack([own, other[:1]])) for own, other, *_ in turns)
    assert all(shows_several_people(sets.deep, np.array([own[0] for own in turn[:6]])) for turn in turns)
    assert np.mean([shows_several_people(sets.deep, np.vstack([a[:2], b[:2]])) for a, b, *_ in turns]) > 0.6


def test_local_features_show_several_people_only_as_tight_groups(att_set):
    extractor, faces = LocalFeatures(), att_set()
    people = by_label(faces.local, faces.labels)
    mixed = [np.vstack([own[:3] for own in people[at : at + 3]]) for at in range(len(people) - 2)]
    assert np.mean([shows_several_people(extractor, each) for each in mixed]) >= 0.4
    assert not any(shows_several_people(extractor, np.vstack([own, people[0][:2]])) for own in people)
