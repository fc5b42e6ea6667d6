import numpy as np
import pytest

from eigenfaces import EigenfacesError, Gallery
from tests.generated import crowd, pictures_of


@pytest.fixture(scope="module")
def club(tmp_path_factory, people):
    with Gallery(tmp_path_factory.mktemp("club") / "g.gallery") as gallery:
        gallery.enroll_all({name: paths[:5] for name, paths in list(people.items())[:12]})
        yield gallery


def test_members_are_known_and_strangers_are_not(club, att):
    members = {person.name for person in club.people()}
    own = [(name, club.identify(path)[0]) for name in members for path in att[name][5:]]
    strangers = [club.identify(path)[0] for name in att.keys() - members for path in att[name]]
    assert np.mean([match.name == name for name, match in own]) >= 0.8
    assert np.mean([match.name is not None for match in strangers]) <= 0.03
    assert all((match.outcome == "known") == (match.score >= match.threshold) for _, match in own)


def test_noise_is_not_a_face(club):
    match = club.identify(np.random.default_rng(0).integers(0, 256, (112, 92), np.uint8))[0]
    assert (match.outcome, match.name) == ("not_a_face", None)


def test_many_pictures_keep_their_order_and_their_single_answers(club, att, tmp_path):
    paths = [*att["s2"][:2], tmp_path / "gone.jpg", tmp_path / "gone.csv", att["s3"][0]]
    matches = list(club.identify_all(paths, top=3))
    assert [match.file for match in matches] == list(map(str, paths))
    assert [match.outcome == "error" for match in matches] == [False, False, True, True, False]
    assert matches[4].score == pytest.approx(club.identify(paths[4])[0].score, abs=1e-4)
    assert matches[0].candidates[0] == (matches[0].nearest, matches[0].score)
    assert [score for _, score in matches[0].candidates] == sorted(
        (s for _, s in matches[0].candidates), reverse=True
    )


def test_verify_matches_only_the_person_shown(club, att):
    first, second = (person.name for person in club.people()[:2])
    assert club.verify(first, att[first][0]).name == first
    refused = club.verify(second, att[first][0])
    assert (refused.outcome, refused.name, refused.nearest) == ("unknown", None, first)
    assert refused.score < refused.threshold
    with pytest.raises(EigenfacesError, match="nobody named"):
        club.verify("nobody", att[first][0])


def test_a_rate_or_threshold_given_on_opening_is_not_stored(club, att):
    usual = club.identify(att["s2"][0])[0].threshold
    with Gallery(club.path, false_accept_rate=0.2) as lenient, Gallery(club.path, threshold=1) as raw:
        assert lenient.identify(att["s2"][0])[0].threshold < usual
        assert (raw.identify(att["s2"][0])[0].threshold, raw.identify(att["s2"][0])[0].name) == (1, None)
    assert club.identify(att["s2"][0])[0].threshold == usual


def test_an_empty_gallery_names_nobody(tmp_path, att):
    with Gallery(tmp_path / "g") as gallery:
        assert [(match.outcome, match.nearest) for match in gallery.identify(att["s2"][0])] == [
            ("unknown", None)
        ]


def test_another_writers_change_shows_at_once(tmp_path):
    with Gallery(tmp_path / "g") as reader, Gallery(tmp_path / "g") as writer:
        writer.enroll_all(crowd(range(3)))
        probe = pictures_of(1, 1, first=9)[0]
        assert reader.identify(probe)[0].nearest == "p1"
        writer.rename("p1", "Ada")
        assert reader.identify(probe)[0].nearest == "Ada"
        with pytest.raises(EigenfacesError, match="merge"):
            writer.rename("Ada", "p2")
        writer.rename("Ada", "p2", merge=True)
        assert reader.identify(probe)[0].nearest == "p2"


def test_a_cluster_gives_the_answers_of_one_machine(tmp_path, faces_folder, people, monkeypatch):
    from distributed import Client

    probes = [paths[5] for paths in people.values()]
    with (
        Client(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as client,
        Gallery(tmp_path / "here") as here,
        Gallery(tmp_path / "there") as there,
    ):
        monkeypatch.chdir(tmp_path)  # the workers stay where they started
        here.enroll_all("faces")
        assert sum(there.enroll_all("faces", cluster=client).added.values()) == 24
        expected, found = list(here.identify_all(probes)), list(there.identify_all(probes, cluster=client))
    assert [match.name for match in found] == [match.name for match in expected]
    assert [match.score for match in found] == pytest.approx([match.score for match in expected], abs=1e-3)
