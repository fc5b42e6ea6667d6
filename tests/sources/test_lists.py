from pathlib import Path

import pytest

from eigenfaces.sources.collect import collect
from tests.sources.files import found, make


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
        "Photo,Full Name,Class\n../my faces/1.png,Ada L,7B\n../my faces/2.png,7,7B\n",
        "#,Class,Student,File name\n1,7B,Ada L,../my faces/1.png\n2,7B,7,../my faces/2.png\n",
        ",path,class\n0,../my faces/1.png,Ada L\n1,../my faces/2.png,7\n",
        "```csv\n../my faces/1.png;Ada L\n../my faces/2.png;7\n```\n",
        "sep=;\nFoto;Wer\n../my faces/1.png;Ada L\nFoto;Wer\n../my faces/2.png;7\n",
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
    Path("bare.txt").write_text('"a, b.png"\nmy face.png\n')
    assert found("l.csv", "bare.txt") == [
        ("a, b.png", "Lovelace, Ada"),
        ("#1.png", "Bob"),
        ("a, b.png", None),
        ("my face.png", None),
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
        (bytes(range(256)), "UTF-8"),
        (b"Photo,Pupil's tag,Class\n1.png,Ada,7B", "several columns"),
        (b"Photo,ID,Class\n1.png,1001,7B", "several columns"),
        (b"Photo,First Name,Last Name\n1.png,Ada,King", "join them"),
        (b"Photo,Name,Surname\n1.png,Ada,King", "join them"),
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


WESTERN = ["Zoë", "José", "Müller", "Núñez", "Søren", "François", "O\u2019Neil", "Åsa Öberg", "João", "Agnès"]
WESTERN += ["Conceição", "Simões", "Molière", "Weiß", "Hämäläinen", "Jääskeläinen", "Sæther", "Éloïse"]


def names_read(names, encoding):
    Path("l.csv").write_bytes("".join(f"1.png,{name}\r\n" for name in names).encode(encoding))
    listing = collect("l.csv")
    return [label for _, label in listing.entries], [message for _, message in listing.failures]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_are_read_rightly_even_from_one_line(encoding):
    others = [] if encoding == "cp1252" else ["Łukasz", "李", "Иван", "Þóra", "Nguyễn", "©™§ ¤¤"]
    for names in [WESTERN + others, *([name] for name in WESTERN + others)]:
        assert names_read(names, encoding) == (names, [])


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Łukasz", "Paweł", "Dvořák", "Kovač", "Petrović", "Zieliński", "Erdős", "Věra"]),
        ("cp1254", ["Erdoğan", "Ayşe", "Y\u0131lmaz"]),
        ("cp1251", ["Иван"]),
        ("gbk", ["李明"]),
        ("mac_roman", ["Zoë", "José", "Müller"]),
        ("cp850", ["Zoë", "José", "Müller"]),
    ],
)
def test_other_code_pages_are_refused_rather_than_misspelt(encoding, names):
    for name in names:
        labels, (message,) = names_read(["Ada", name], encoding)
        assert labels == [] and "UTF-8" in message


@pytest.mark.parametrize("separator", [";", ",", "\t", " "])
def test_columns_are_found_without_the_pictures(separator):
    for first, second in [("a/1.png", "a/2.png"), ("subject01.happy", "yale/subject02")]:
        Path("l.csv").write_text(f"{first}{separator}Ada\n{second}{separator}Bob\n")
        assert found("l.csv") == [(first, "Ada"), (second, "Bob")]


def test_a_missing_value_is_no_name():
    assert names_read(["#N/A", "Ada", "NaN", "", "Nan"], "ascii") == ([None, "Ada", None, None, "Nan"], [])


def test_a_first_line_without_a_path_is_reported():
    Path("l.csv").write_text("path,label\n,Ada\n1.png,Bob\n")
    assert collect("l.csv").failures == [(Path("l.csv"), "l.csv: line 2: has no path")]


def test_excels_unicode_text(data):
    entries = collect(data / "faults" / "excel-unicode.txt").entries
    assert entries[0].label == "Zoë A" and all(path.is_file() for path, _ in entries)


def test_a_video_is_never_read_as_a_list():
    Path("clip.mp4").write_text("1.png;Ada")
    assert collect("clip.mp4").failures[0][1] == "clip.mp4: is a video, not a picture or a list"
