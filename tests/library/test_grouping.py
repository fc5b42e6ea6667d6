from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter
from sklearn.metrics import adjusted_rand_score, pair_confusion_matrix

from eigenfaces import EigenfacesError, group
from eigenfaces.library import grouping
from tests.library.roll import CAST


@pytest.mark.parametrize(("count", "least_f1"), [(2, 0.6), (6, 0.8), (24, 0.9)])
def test_people_are_found_without_their_number(people, count, least_f1):
    faces = group([path for paths in list(people.values())[-count:] for path in paths]).faces
    (_, joined), (missed, right) = pair_confusion_matrix(
        [Path(face.file).parent.name for face in faces], [face.group for face in faces]
    )
    assert 2 * right / (2 * right + joined + missed) >= least_f1
    assert joined <= 0.1 * right
    sizes = np.bincount([face.group for face in faces])[1:]
    assert list(sizes) == sorted(sizes, reverse=True)


def test_nothing_one_picture_and_copies_of_it(people, tmp_path):
    path = people["s1"][0]
    assert group([path]).faces == [(str(path), [0, 0, 92, 112], 1)]
    assert {face.group for face in group([path] * 3).faces} == {1}
    assert [failure.file for failure in group(tmp_path / "gone.jpg").failures] == [str(tmp_path / "gone.jpg")]


def test_whole_photos_are_copied_and_enrol_the_right_people(roll, tmp_path):
    both, alone = roll.add("both.jpg", ("Ada", 5), ("Bob", 5)), roll.add("alone.jpg", ("Cal", 0))
    foreground = Image.new("RGB", (700, 600), (45, 45, 45))
    foreground.paste(roll.image(("Ada", 6)).resize((560, 616)), (100, 0))
    foreground.paste(roll.image(("Bob", 6)).crop((20, 30, 130, 160)), (560, 20))
    foreground.save(roll.folder / "subject.png")
    group(roll.folder, photos=True).write(out := tmp_path / "out")
    places = {path.relative_to(out).as_posix() for path in out.rglob("*.*") if "-" not in path.name}
    assert places == {
        "person-1/both.jpg",
        "person-2/both.jpg",
        "person-1/subject.png",
        "person-2/unsorted/subject.png",
        "unsorted/alone.jpg",
    }
    assert (out / "person-2/both.jpg").read_bytes() == both.read_bytes()
    assert (out / "unsorted/alone.jpg").stat().st_mtime_ns == alone.stat().st_mtime_ns
    assert roll.gallery.enroll_all(out).added == {"person-1": 6, "person-2": 4}
    with pytest.raises(EigenfacesError, match="already exists"):
        group(both).write(out)


def test_blur_does_not_join_different_people(roll):
    shown = [(name, number) for name in CAST for number in range(4)]
    blurred = [roll.image(each).filter(ImageFilter.GaussianBlur(4.5)) for each in shown]
    grouping = group(blurred, photos=True)
    assert len(grouping.faces) > 10
    pairs = {(face.group, shown[int(face.file.split()[1][:-1]) - 1][0]) for face in grouping.faces}
    assert len(pairs) == len({number for number, _ in pairs})


def test_shortened_local_features_group_as_the_whole_ones_do(people, monkeypatch):
    paths = [path for own in list(people.values())[:12] for path in own]
    whole = [face.group for face in group(paths).faces]
    monkeypatch.setattr("eigenfaces.recognition.grouping._MOST_VALUES", 2000 * len(paths))
    assert adjusted_rand_score(whole, [face.group for face in group(paths).faces]) > 0.9


def test_too_many_pictures_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(grouping, "MAX_FACES", 2)
    with pytest.raises(EigenfacesError, match="a folder at a time"):
        group(["a.jpg", "b.jpg", "c.jpg"])
