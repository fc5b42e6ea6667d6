import unicodedata
from pathlib import Path

import pytest

from eigenfaces.sources.collect import collect
from eigenfaces.sources.inputs import gather, in_order
from tests.sources.files import found, make


def test_a_folder_for_each_person_in_natural_order_without_clutter():
    pictures = ["f/s2/2.png", "f/s2/10.JPG", "f/s10/2020/a.png", "f/s10/happy"]
    make(*pictures, "f/s2/._2.png", "f/.thumbs/x.png", "f/__MACOSX/s2/x.png")
    for name in ("f/.DS_Store", "f/README", "f/s2/Thumbs.db", "f/s2/run.log"):
        Path(name).write_text("BMW and P5 are no pictures")
    Path("f/s2/loop").symlink_to("..")
    assert found("f") == list(zip(pictures, ["s2", "s2", "s10", "s10"], strict=True))
    assert len(collect(["f"]).skipped) == 8


def test_composed_and_decomposed_are_one_person():
    decomposed = unicodedata.normalize("NFD", "Zoë")
    make(f"a/{decomposed}/1.png", "b/Zoë_1.png")
    Path("list.csv").write_text(f"a/Zoë/1.png;{decomposed}", encoding="utf-8")
    entries = collect(["a", "b/Zoë_1.png", "list.csv"]).entries
    assert [(path.is_file(), label) for path, label in entries] == [(True, "Zoë")] * 3


def test_empty_folders_and_raw_files_are_reported():
    make("f/Ada/1.CR2")
    Path("empty").mkdir()
    assert [message for _, message in collect(["empty", "f"]).failures] == [
        "empty: holds no pictures",
        f"{Path('f/Ada/1.CR2')}: .CR2 pictures cannot be read; export it as JPEG or PNG",
    ]


def people(sources, names_from=None):
    inputs = gather(sources, names_from)
    assert inputs.failures == []
    return [picture.label for picture in inputs.pictures], set(inputs.unnamed.values())


def test_folders_named_together_are_people_unless_their_files_have_other_names():
    make("Ada/IMG_1.png", "Ada/IMG_2.png", "Ada/beach.png", "Bob/2020/bob-skiing.png", "#snapshot/x/1.png")
    assert people(["#snapshot", "Ada", "Bob"]) == (["Ada", "Ada", "Ada", "Bob"], set())
    assert found("Ada")[1] == ("Ada/IMG_1.png", None)  # alone, it may be a whole camera roll


@pytest.mark.parametrize(
    ("sources", "cause"),
    [
        (["Ada", "Bob"], "other names ('front', 'smile')"),
        (["Ada/front.png", "Bob/front.png"], "several folders"),
    ],
)
def test_poses_are_not_people(sources, cause):
    make("Ada/front.png", "Ada/smile.png", "Bob/front.png", "Bob/smile.png")
    labels, problems = people(sources)
    assert set(labels) == {None} and all(cause in problem for problem in problems)
    assert set(people(sources, "folder")[0]) == {"Ada", "Bob"}


def test_several_sources_keep_their_own_people_unless_these_may_be_occasions():
    make("a/Ada/1.png", "a/Bob/1.png", "b/Cy/1.png", "Di/work/1.png", "Ed/work/1.png", "Flo/1.png")
    make("train/Ada/1.png", "test/Ada/1.png")
    assert people(["a", "b"])[0] == ["Ada", "Bob", "Cy"]
    assert people(["train", "test"])[0] == ["Ada", "Ada"]
    assert people(["Di", "Ed"])[0] == [None, None]
    assert people(["Di", "Flo"])[0] == [None, "Flo"]


def test_the_working_folder_gives_its_name(monkeypatch):
    make("Ada/1.png")
    monkeypatch.chdir("Ada")
    assert people(".", "folder")[0] == people("1.png", "folder")[0] == ["Ada"]


def test_unsorted_pictures_are_not_enrolled_but_can_be_identified():
    make("f/Ada/1.png", "f/unsorted/Bob_1.png")
    assert people("f") == people(["f/Ada", "f/unsorted"]) == (["Ada"], set())
    assert people("f/unsorted/Bob_1.png", "folder")[0] == [None]
    assert len(in_order("f")) == 2


def test_an_apple_library_gives_its_originals_and_no_people():
    make("P.photoslibrary/originals/A/1.png", "P.photoslibrary/resources/derivatives/1.png")
    for source in (".", "P.photoslibrary", "P.photoslibrary/originals"):
        labels, (problem,) = people(source)
        assert labels == [None] and "Apple" in problem
    assert people(["P.photoslibrary/originals", "P.photoslibrary/resources"])[0] == [None, None]


def test_a_folder_without_pictures_does_not_change_the_layout():
    make("f/club/P1/1.png", "f/club/P2/1.png")
    Path("f/docs").mkdir()
    Path("f/docs/readme.txt").write_text("hello")
    assert people("f")[0] == ["P1", "P2"]
