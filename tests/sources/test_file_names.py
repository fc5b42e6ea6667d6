import pytest

from eigenfaces.sources.file_names import labels_from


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


@pytest.mark.parametrize(
    "stems",
    [
        ["emp01", "emp02", "emp05", "guest01"],
        ["emp1", "emp2", "guest1"],
        ["emp_001", "emp_002"],
        ["kid01", "kid02", "kid10", "kid11", "coach01", "coach10"],
        ["ab1234", "ab1235", "cd1234"],
    ],
)
def test_numbers_that_tell_people_apart_are_kept(stems):
    assert labels_from([f"{stem}.jpg" for stem in stems]) == stems
