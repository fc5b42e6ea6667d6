import os
import unicodedata
from pathlib import Path

import numpy as np
import pytest

from eigenfaces.imaging.decode import encode_png
from eigenfaces.sources.collect import collect
from eigenfaces.sources.file_names import labels_from


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(encode_png(np.zeros((2, 2))))


def found(*sources):
    listing = collect(sources)
    assert listing.failures == []
    return [(Path(os.path.normpath(path)).as_posix(), label) for path, label in listing.entries]


def test_a_folder_for_each_person_in_natural_order_without_clutter():
    pictures = ["f/s2/2.png", "f/s2/10.JPG", "f/s10/2020/a.png", "f/s10/happy"]
    make(*pictures, "f/s2/._2.png", "f/.thumbs/x.png", "f/__MACOSX/s2/x.png")
    for name in ("f/.DS_Store", "f/README", "f/s2/Thumbs.db", "f/s2/run.log"):
        Path(name).write_text("BMW and P5 are no pictures")
    Path("f/s2/loop").symlink_to("..")
    assert found("f") == list(zip(pictures, ["s2", "s2", "s10", "s10"], strict=True))
    assert len(collect(["f"]).skipped) == 8


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        (["f/lfw/Ada/1.png", "f/lfw/Bob/1.png"], ["Ada", "Bob"]),
        (["f/test/Ada/1.png", "f/train/Ada/1.png", "f/train/Bob/1.png"], ["Ada", "Ada", "Bob"]),
        (["f/Ada/2020/1.png", "f/Ada/2021/1.png", "f/Bob/2021/1.png"], ["Ada", "Ada", "Bob"]),
        (["f/Ada/1.png", "f/Val/1.png", "f/test/1.png"], ["Ada", "test", "Val"]),
        (["f/Ada/1.png", "f/group.png"], ["Ada", None]),
        (["f/Ada_0001.png", "f/IMG_0001.png"], ["Ada", None]),
    ],
)
def test_layouts(paths, labels):
    make(*paths)
    assert [label for _, label in found("f")] == labels


def test_folders_named_together_are_people_unless_their_files_say_who():
    make("Ada/IMG_1.png", "Ada/IMG_2.png", "Ada/beach.png", "Bob/1.png", "flat/Cy_1.png", "test/1.png")
    labels = [label for _, label in collect(["Ada", "Bob", "flat", "test"]).entries]
    assert labels == ["Ada", "Ada", "Ada", "Bob", None, None]
    assert found("Bob") == [("Bob/1.png", None)]  # alone, it may be a whole camera roll


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("Ada_Lovelace_0001.jpg", "Ada_Lovelace"),
        ("Ada Lovelace (2).JPG", "Ada Lovelace"),
        ("Ada - Copy.png", "Ada"),
        ("Dr. Ada-2021-03-04.png", "Dr. Ada"),
        ("subject01.happy", "subject01"),
        ("subject01.happy.gif", "subject01"),
        ("yaleB01_P00A+000E+00.pgm", "yaleB01"),
        ("s12_3.pgm", "s12"),
        ("User.7.21.jpg", "User.7"),
        ("Sam_1.jpg", "Sam"),
        ("Imogen.jpg", "Imogen"),
        ("李_2.png", "李"),
        *[(name, None) for name in ("IMG_0001.jpg", "DSCN0042.JPG", "P1010001.JPG", "SAM_0001.JPG", "7.pgm")],
        *[
            (name, None)
            for name in ("PXL_20240101_1.jpg", "WhatsApp Image 2024-01-02 at 9.15.jpeg", "image.png")
        ],
        ("f81d4fae-7dec-11d0-a765-00a0c91e6bf6.jpg", None),
    ],
)
def test_the_person_in_a_files_name(name, label):
    assert labels_from([name]) == [label]


def test_digits_count_pictures_only_where_words_tell_people_apart():
    assert labels_from(["ada1.jpg", "ada2.jpg", "bob1.jpg"]) == ["ada", "ada", "bob"]
    assert labels_from(["emp01.jpg", "emp02.jpg"]) == ["emp01", "emp02"]
    assert labels_from(["m1.jpg", "m2.jpg", "f1.jpg"]) == ["m1", "m2", "f1"]
    assert labels_from(["emp01.jpg", "emp02.jpg", "boss.jpg"]) == ["emp01", "emp02", "boss"]


def test_composed_and_decomposed_are_one_person():
    decomposed = unicodedata.normalize("NFD", "Zoë")
    make(f"a/{decomposed}/1.png", "b/Zoë_1.png")
    Path("list.csv").write_text(f"a/Zoë/1.png;{decomposed}", encoding="utf-8")
    entries = collect(["a", "b/Zoë_1.png", "list.csv"]).entries
    assert [(path.is_file(), label) for path, label in entries] == [(True, "Zoë")] * 3


@pytest.mark.parametrize(
    "text",
    [
        "../my faces/1.png;Ada L\n../my faces/2.png;7\n",
        "\ufeffpath;label\r\n\r\n..\\my faces\\1.png;Ada L\r\n..\\my faces\\2.png;7",
        "../my faces/1.png, Ada L ,,\n,,,\n../my faces/2.png,7.0,,\n",
        'Our club\n\n"file"\t"who"\n"../my faces/1.png"\t"Ada L"\n# a note\n../my faces/2.png\t7\n',
        "Ada L;../my faces/1.png\r7;../my faces/2.png\r",
        ",path,age,label\n0,../my faces/1.png,36,Ada L\n1,../my faces/2.png,9,7\n",
        '"../my faces/1.png" "Ada L"\n"../my faces/2.png" 7\n',
        "my faces/1.png;Ada L\nmy faces/2.png;7\n",
    ],
)
def test_lists_as_people_save_them(text):
    make("my faces/1.png", "my faces/2.png")
    Path("lists").mkdir()
    Path("lists/l.csv").write_bytes(text.encode())
    assert found("lists/l.csv") == [("my faces/1.png", "Ada L"), ("my faces/2.png", "7")]


def test_separators_inside_paths_and_names():
    make("a, b.png", "#1.png")
    Path("l.csv").write_text("a, b.png;Lovelace, Ada\n#1.png;Bob\n")
    Path("bare.txt").write_text("a, b.png\n")
    assert found("l.csv", "bare.txt") == [
        ("a, b.png", "Lovelace, Ada"),
        ("#1.png", "Bob"),
        ("a, b.png", None),
    ]


def test_a_missing_picture_keeps_its_place_and_a_bad_line_is_named():
    make("1.png")
    Path("l.csv").write_text("gone.png,Ada\n1.png,Ada\n1.png,Lovelace, Ada\n1.png,A\x1bda\n")
    listing = collect(["l.csv"])
    assert listing.entries == [(Path("gone.png"), "Ada"), (Path("1.png"), "Ada")]
    assert [message[:13] for _, message in listing.failures] == ["l.csv: line 3", "l.csv: line 4"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "nor a list"),
        (b"Dear reader,\nhello", "nor a list"),
        ("1.png;Zoë".encode("utf-16"), "UTF-8"),
        ("1.png;Zoë".encode("cp1252"), "UTF-8"),
        (b"1.png;36;Ada", "several columns"),
    ],
)
def test_a_bad_source_is_named_and_the_rest_goes_on(content, cause):
    make("1.png")
    if content is not None:
        Path("l.csv").write_bytes(content)
    listing = collect(["l.csv", "1.png"])
    ((path, message),) = listing.failures
    assert path == Path("l.csv") and message.startswith("l.csv: ") and cause in message
    assert listing.entries == [(Path("1.png"), None)]


def test_empty_folders_and_raw_files_are_reported():
    make("f/Ada/1.CR2")
    Path("empty").mkdir()
    assert [message for _, message in collect(["empty", "f"]).failures] == [
        "empty: holds no pictures",
        f"{Path('f/Ada/1.CR2')}: .CR2 pictures cannot be read; export it as JPEG or PNG",
    ]
