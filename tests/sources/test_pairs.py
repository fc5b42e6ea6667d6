from pathlib import Path

import pytest

from eigenfaces.errors import InputError
from eigenfaces.sources.pairs import read_pairs

CLEAN = "2\t1\nAda\t1\t4\nAda\t1\tBob\t2\nCy\t2\t13\nCy\t1\tDi\t1\n"


def read(text, tmp_path):
    (tmp_path / "pairs.txt").write_bytes(text.encode())
    return read_pairs(tmp_path / "pairs.txt", "lfw")


@pytest.mark.parametrize("text", [CLEAN, "\ufeff" + CLEAN.replace("\n", ",\r\n\r\n").replace("\t", ",")])
def test_pairs_and_folds(text, tmp_path):
    pairs = read(text, tmp_path)
    assert [(pair.same, pair.fold) for pair in pairs] == [(True, 0), (False, 0), (True, 1), (False, 1)]
    assert pairs[1][:2] == (Path("lfw/Ada/Ada_0001.jpg"), Path("lfw/Bob/Bob_0002.jpg"))


def test_a_development_file_is_one_fold(tmp_path):
    assert {pair.fold for pair in read(CLEAN.replace("2\t1\n", "2\n", 1), tmp_path)} == {0}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "starts with"), (CLEAN[4:], "starts with"), (CLEAN[:-10], "holds 3"), (CLEAN + "x y", "line 6")],
)
def test_a_bad_file_names_the_cause(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(text, tmp_path)
