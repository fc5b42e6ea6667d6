from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenfaces.errors import InputError
from eigenfaces.sources.names import clean_name, safe_file_name


def test_one_spelling_for_each_name():
    assert clean_name(" Zoe\u0308\u00a0 Núñez\u200b\n") == "Zoë Núñez"
    assert clean_name("علی\u200cرضا") == "علی\u200cرضا"


@pytest.mark.parametrize("name", ["", " \u200b", "a\nb", "\x1b[2J", "a\u202eb", "\udce9", "x" * 201, 7])
def test_unusable_names_are_refused_in_printable_words(name):
    with pytest.raises(InputError) as refusal:
        clean_name(name)
    assert str(refusal.value).isprintable()


def test_ordinary_names_are_their_own_file_names_and_others_stay_apart():
    assert safe_file_name("Zoë O'Neil 李") == "Zoë O'Neil 李"
    assert len({safe_file_name(name) for name in ("a/b", "a\\b", "a_b", "a_b.")}) == 4
    assert safe_file_name("con.txt").startswith("_con")


@given(st.text() | st.text("./\\: aé", max_size=300))
def test_a_file_name_is_one_visible_component(name):
    safe = safe_file_name(name)
    assert PurePosixPath(safe).name == PureWindowsPath(safe).name == safe
    assert safe[0] != "." and safe[-1] not in ". " and len(safe.encode()) < 240
