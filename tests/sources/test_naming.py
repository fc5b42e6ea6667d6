import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenfaces.errors import InputError
from eigenfaces.sources.naming import PASSED_OVER, names_for


def named(layout, names_from=None):
    return names_for([f"{path}.jpg" for path in layout.split()], names_from)


@pytest.mark.parametrize(
    ("layout", "people"),
    [
        ("Ada/front Ada/smile Bob/front Bob/smile", "Ada Ada Bob Bob"),
        ("Ada/front_1 Ada/side_1 Bob/front_1 Bob/side_1", "Ada Ada Bob Bob"),
        ("Ada/beach Ada/party", "Ada Ada"),
        ("Ada/ada_beach_1 Ada/ada_party_1", "Ada Ada"),
        ("Ada/1 Ada/old/2", "Ada Ada"),
        ("Ada/photos/1 Bob/photos/1", "Ada Bob"),
        ("Ada/2020/1 Ada/2021-03-04/1 Bob/1", "Ada Ada Bob"),
        ("Ada/train/1 Ada/test/1 Bob/train/1", "Ada Ada Bob"),
        ("lfw/lfw/Ada/1 lfw/lfw/Bob/1", "Ada Bob"),
        ("students/20231001/1 students/20231002/1", "20231001 20231002"),
        ("set/test/Ada/1 set/train/Ada/1 set/train/Bob/1", "Ada Ada Bob"),
        ("set/train/Ada/1", "Ada"),
        ("test/Ada_1 train/Ada_2 train/Bob_1", "Ada Ada Bob"),
        ("set/test/Ada_1 set/train/Bob_1", "Ada Bob"),
        ("Ada/1 Val/1", "Ada Val"),
        ("Val/1", "Val"),
        ("Ada_0001 Bob_0001", "Ada Bob"),
    ],
)
def test_clear_layouts(layout, people):
    assert named(layout) == [(name, None) for name in people.split()]


@pytest.mark.parametrize(
    ("layout", "cause", "names_from", "people"),
    [
        ("Juniors/A/1 Juniors/B/1 Seniors/C/1", "one person or a group", "folder", "A B C"),
        ("club/logo club/P1/1 club/P2/1", "one person or a group", "folder", "club P1 P2"),
        ("students/2001/1 students/2002/1", "one person or a group", "folder", "2001 2002"),
        ("club/Ada/1", "one person or a group", "folder", "Ada"),
        ("staff/A_1 staff/B_1", "other names ('A', 'B')", "file", "A B"),
        ("staff/emp01 staff/emp02", "other names", "file", "emp01 emp02"),
        ("staff/ada1 staff/ada2 staff/bob1", "other names", "file", "ada ada bob"),
    ],
)
def test_an_unclear_layout_gives_the_cause_and_a_way_out_that_works(layout, cause, names_from, people):
    assert all(name is None and cause in problem and "--" not in problem for name, problem in named(layout))
    assert [name for name, _ in named(layout, names_from)] == people.split()


def test_a_loose_picture_beside_peoples_folders_has_no_name():
    assert [name for name, _ in named("Ada/1 group")] == ["Ada", None]


@pytest.mark.parametrize("names_from", [None, "folder", "file"])
@pytest.mark.parametrize("folder", ["#snapshot", "@Recycle", "@Recently-Snapshot", ".git", "Unsorted"])
def test_system_folders_and_unsorted_are_not_people(folder, names_from):
    assert named(f"Ada/Ada_1 {folder}/Bob/Bob_1", names_from) == [("Ada", None), PASSED_OVER]


def test_an_unknown_choice_is_refused():
    with pytest.raises(InputError, match="'folder' or 'file'"):
        names_for([], "folders")


FOLDERS = st.lists(st.sampled_from(["Ada", "Bob", "2020", "train", "test", "unsorted"]), max_size=4)
PATHS = st.builds(
    lambda folders, file: "/".join([*folders, file]), FOLDERS, st.sampled_from(["1", "A_1", "B_1"])
)


@given(st.lists(PATHS, unique=True, max_size=8))
def test_names_come_from_the_path_whatever_the_order(paths):
    namings = names_for(paths)
    assert namings == names_for(paths[::-1])[::-1]
    assert all(name is None or name in path for path, (name, _) in zip(paths, namings, strict=True))
