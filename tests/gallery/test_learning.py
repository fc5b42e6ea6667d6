import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

from eigenfaces import Gallery


@pytest.fixture
def club(tmp_path, people):
    with Gallery(tmp_path / "g") as gallery:
        gallery.enroll_all({name: paths[:3] for name, paths in list(people.items())[:10]})
        yield gallery


def learn(gallery, paths):
    return gallery.learn(gallery.identify_all(paths))


def test_confident_matches_are_added_marked_and_taken_back(club, people):
    members = club.people()
    probes = [path for person in members for path in people[person.name][3:]]
    before = list(club.identify_all(probes))
    added = [(path, match) for path, match in zip(probes, learn(club, probes), strict=True) if match.learned]
    assert len(probes) // 3 < len(added) <= sum(match.outcome == "known" for match in before)
    assert all(match.learned == path.parent.name for path, match in added)
    assert sum(person.learned for person in club.people()) == len(added)
    assert not any(match.learned for match in learn(club, [path for path, _ in added]))
    assert club.unlearn() == len(added)
    assert club.people() == members
    after = list(club.identify_all(probes))
    assert [match.name for match in after] == [match.name for match in before]
    assert [match.score for match in after] == pytest.approx([match.score for match in before], abs=2e-3)


def test_a_stranger_who_recurs_across_runs_becomes_a_person(club, people):
    strangers = list(people)[10:]
    for name in strangers:
        assert learn(club, people[name][0])[0].learned is None
    for number in range(1, 5):
        learn(club, [people[name][number] for name in strangers])
    opened = [person for person in club.people() if person.name.startswith("Stranger")]
    shown = [{picture.source.split("/")[-2] for picture in club.pictures(person.name)} for person in opened]
    assert all(len(names) == 1 for names in shown)
    assert len(set().union(*shown)) >= 0.6 * len(strangers)
    assert all(person.learned == person.images >= 2 for person in opened)


def test_sightings_are_erased_with_what_was_learned(club, people, att_crops):
    strangers = list(people)[-5:]
    learn(club, [people[name][0] for name in strangers])
    rows = [att_crops[name][0][50].tobytes() for name in strangers]
    assert sum(row in club.path.read_bytes() for row in rows) == club.summary()["sightings"] > 0
    club.unlearn()
    assert not any(row in club.path.read_bytes() for row in rows)


def test_enrolling_a_learned_picture_overrules_the_guess(club, people):
    probes = [path for person in club.people() for path in people[person.name][3:]]
    guessed = next(match for match in learn(club, probes) if match.learned)
    club.enroll("Twin", guessed.file)
    club.unlearn()
    assert [picture.source for picture in club.pictures("Twin")] == [guessed.file]


def test_a_member_in_a_new_light_is_not_opened_again(club, people):
    shade = np.linspace(0.15, 1, 92)
    probes = [
        (np.asarray(Image.open(path)) * shade).astype(np.uint8)
        for person in club.people()
        for path in people[person.name][3:]
    ]
    learn(club, probes)
    assert not [person for person in club.people() if person.name.startswith("Stranger")]


@pytest.mark.parametrize("method", ["subspaces", "local"])
def test_one_class_of_digits_learns_only_its_own_and_opens_one_more(tmp_path, method):
    digits = load_digits()
    images = np.array(
        [np.asarray(Image.fromarray(each).resize((24, 24))) for each in np.uint8(digits.images * 15)]
    )
    twos = np.flatnonzero(digits.target == 2)[::2]
    stream = np.setdiff1d(np.arange(900), twos)
    with Gallery(tmp_path / "g", method=method) as gallery:
        gallery.enroll("2", images[twos])
        learned = np.array([match.learned or "" for match in learn(gallery, images[stream])])
    added, opened = digits.target[stream][learned == "2"], digits.target[stream][learned == "Stranger 1"]
    assert set(learned) == {"", "2", "Stranger 1"}
    assert len(added) >= 3 and set(added) == {2}
    assert np.bincount(opened).max() >= 0.95 * len(opened) and 2 not in opened


def test_faces_too_small_to_tell_apart_are_not_learned(club, people):
    small = [Image.open(path).resize((23, 28)) for paths in people.values() for path in paths[3:]]
    assert not any(match.learned for match in learn(club, small))
    assert club.summary()["sightings"] == 0
