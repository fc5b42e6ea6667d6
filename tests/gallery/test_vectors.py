import numpy as np
import pytest

from eigenfaces import EigenfacesError, Gallery
from tests.generated import pictures_of


def vectors_of(person, count, first=0):
    """Rows (count, 64) around a point that is the person's own."""
    centre = np.random.default_rng([1, person]).normal(size=64)
    return np.array(
        [centre + 0.5 * np.random.default_rng([2, person, first + n]).normal(size=64) for n in range(count)]
    )


def filled(path, people, **options):
    gallery = Gallery(path, **options)
    for person in range(people):
        gallery.enroll_vectors(f"p{person}", vectors_of(person, 4))
    return gallery


@pytest.mark.parametrize("method", [None, "subspaces", "eigenfaces"])
def test_members_are_named_and_strangers_at_the_rate(tmp_path, method):
    filled(tmp_path / "g", 25, method=method).close()
    with Gallery(tmp_path / "g") as gallery:
        members = gallery.identify_vectors([vectors_of(person, 1, first=9)[0] for person in range(25)])
        strangers = gallery.identify_vectors([vectors_of(person, 1)[0] for person in range(100, 700)])
    assert sum(match.name == f"p{person}" for person, match in enumerate(members)) >= 23
    assert np.mean([match.outcome == "known" for match in strangers]) <= 0.02


def test_too_few_people_name_nobody_and_say_so():
    with filled(":memory:", 2) as gallery:
        (match,) = gallery.identify_vectors(vectors_of(0, 1, first=9)[0])
        assert (match.name, match.nearest, match.threshold) == (None, "p0", None)
        assert "too few people" in match.reason
        assert "too few people" in gallery.summary()["threshold_basis"]


@pytest.mark.parametrize(
    ("vectors", "cause"),
    [
        (np.ones((2, 63)), "length 63, but the gallery's have 64"),
        ([[1.0] * 64, [np.nan] * 64], "row 1 holds NaN"),
        (np.full((1, 64), 1e30), "too large"),
        (np.zeros((1, 64)), "all zeros"),
        (np.ones((2, 2, 64)), "shape"),
        ([[1, 2], [1]], "unequal lengths"),
        (["a", "b"], "real numbers"),
    ],
)
def test_bad_vectors_are_named_and_change_nothing(vectors, cause):
    with filled(":memory:", 1) as gallery:
        with pytest.raises(EigenfacesError, match=cause):
            gallery.enroll_vectors("Ada", vectors)
        with pytest.raises(EigenfacesError, match=cause):
            gallery.identify_vectors(vectors)
        assert gallery.people() == [("p0", 4, 0)]


def test_pictures_and_vectors_do_not_mix():
    with filled(":memory:", 1) as vectors, Gallery(":memory:") as pictures:
        pictures.enroll("Ada", pictures_of(0, 2))
        for attempt in (
            lambda: vectors.enroll("Ada", pictures_of(0, 2)),
            lambda: vectors.identify(pictures_of(0, 1)[0]),
            lambda: vectors.refit(method="local"),
            lambda: pictures.enroll_vectors("Ada", vectors_of(0, 2)),
            lambda: pictures.identify_vectors(vectors_of(0, 2)),
        ):
            with pytest.raises(EigenfacesError, match="vectors"):
                attempt()


def test_forgetting_erases_the_vectors(tmp_path):
    secret = vectors_of(1, 1).astype("<f4").tobytes()
    with filled(tmp_path / "g", 3) as gallery:
        assert secret in gallery.path.read_bytes()
        assert gallery.forget("p1") == 4
        assert secret not in gallery.path.read_bytes()
        gallery.forget("p0")
        gallery.forget("p2")
        assert gallery.enroll_vectors("Ada", np.eye(8)).added == {"Ada": 8}


def test_a_rematch_of_vectors_is_refused_and_not_called_no_face():
    with Gallery(":memory:") as gallery:
        gallery.enroll_vectors("Ada", np.eye(8))
        with pytest.raises(EigenfacesError, match="identify_vectors"):
            gallery.rematch(gallery.identify_vectors(np.eye(8)))
