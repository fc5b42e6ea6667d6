"""Damage inside a gallery's file. EIGENFACES_DAMAGES=500 runs the long version."""

import os
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from eigenfaces import EigenfacesError, Gallery
from tests.generated import crowd, pictures_of

PROBES = [pictures_of(person, 1, first=9, size=(48, 56))[0] for person in (0, 3, 5, 20)]


def made(path, method):
    with Gallery(path, method=method) as gallery:
        gallery.enroll_all({f"p{person}": pictures_of(person, 3, size=(48, 56)) for person in range(8)})
        return answers(gallery)


def answers(gallery):
    held = {name: [each.crop.tobytes() for each in gallery.pictures(name)] for name, *_ in gallery.people()}
    return held, [gallery.identify(probe)[0].to_json() for probe in PROBES]


def outcome(path, expected):
    """What becomes of a damaged gallery. It may fail, but never answer differently."""
    try:
        with Gallery(path, create=False) as gallery:
            try:
                assert answers(gallery) == expected
                return "unharmed"
            except EigenfacesError as error:
                assert "damaged" in str(error) and path.name in str(error)
            gallery.refit()
            assert answers(gallery) == expected
            return "repaired"
    except EigenfacesError as error:
        assert "restore it from a copy" in str(error) or "not a gallery" in str(error)
        return "refused"


@pytest.mark.parametrize("method", ["local", "subspaces"])
def test_a_zeroed_block_never_changes_an_answer_in_silence(tmp_path, method):
    expected, chance = made(tmp_path / "g", method), random.Random(0)
    content, outcomes = (tmp_path / "g").read_bytes(), Counter()
    for _ in range(int(os.environ.get("EIGENFACES_DAMAGES", 40))):
        length = chance.choice([512, 4096])
        start = length * chance.randrange(len(content) // length)
        (path := tmp_path / "damaged").write_bytes(
            content[:start] + bytes(length) + content[start + length :]
        )
        outcomes[outcome(path, expected)] += 1
    print(method, dict(outcomes))
    assert outcomes["repaired"] > outcomes["refused"]


@pytest.mark.parametrize(
    ("script", "result"),
    [
        ("UPDATE model SET content = x'00'", "repaired"),
        ("DELETE FROM model", "repaired"),
        ("UPDATE templates SET rows = zeroblob(length(rows)) WHERE person = 2", "repaired"),
        ("DELETE FROM templates WHERE person = 2", "repaired"),
        ("UPDATE people SET name = 'p9' WHERE id = 2", "refused"),
        ("UPDATE pictures SET person = 1 WHERE person = 2", "refused"),
        ("UPDATE settings SET value = '0.9' WHERE key = 'false_accept_rate'", "refused"),
        ("DELETE FROM settings", "refused"),
        ("DELETE FROM crops WHERE id = 5", "refused"),
    ],
)
def test_a_changed_or_lost_row_is_noticed(tmp_path, script, result):
    expected = made(tmp_path / "g", "local")
    with closing(sqlite3.connect(tmp_path / "g")) as connection:
        connection.executescript(script)
    assert outcome(tmp_path / "g", expected) == result


def test_a_lost_picture_stops_a_change_that_would_hide_the_loss(tmp_path):
    made(tmp_path / "g", "local")
    with closing(sqlite3.connect(tmp_path / "g")) as connection:
        connection.executescript("DELETE FROM pictures WHERE id = 5")
    with (
        Gallery(tmp_path / "g") as gallery,
        pytest.raises(EigenfacesError, match="list of pictures is damaged"),
    ):
        gallery.rename("p0", "Ada")


def test_other_features_than_those_fitted_are_an_error_until_a_refit(tmp_path):
    with Gallery(tmp_path / "g") as gallery:
        gallery.enroll_all(crowd(range(3)))
        with gallery.writer.database.write() as records:
            records.save_settings({"extractor": "local-of-other-weights"})
        with pytest.raises(EigenfacesError, match=r"other features.*refit"):
            gallery.identify(pictures_of(1, 1)[0])
        gallery.refit()
        assert gallery.identify(pictures_of(1, 1)[0])[0].nearest == "p1"


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.999])
def test_a_file_that_does_not_open_is_not_sent_to_refit(tmp_path, kept):
    made(path := tmp_path / "g", "subspaces")
    os.truncate(path, int(kept * path.stat().st_size))
    with pytest.raises(EigenfacesError, match=r"damaged or cut off; restore it from a copy$"):
        Gallery(path)
