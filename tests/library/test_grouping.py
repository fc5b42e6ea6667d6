from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import pair_confusion_matrix

from eigenfaces import EigenfacesError, Gallery, group
from eigenfaces.library import grouping
from eigenfaces.library.grouping import write_groups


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


def test_the_folders_can_be_enrolled_and_a_group_photo_is_cut_up(att_crops, tmp_path):
    for number in range(3):
        (tmp_path / "in" / str(number)).mkdir(parents=True)
        photo = np.full((260, 480), 45, np.uint8)
        photo[70:182, 60:152], photo[70:182, 320:412] = att_crops["s2"][number], att_crops["s5"][number]
        Image.fromarray(photo).save(tmp_path / "in" / str(number) / "party.png")
    faces = group(tmp_path / "in").faces
    assert len({(face.group, face.box[0] < 240) for face in faces}) == 2
    write_groups(faces, tmp_path / "out")
    with Gallery(tmp_path / "g") as gallery:
        assert gallery.enroll_all(tmp_path / "out").added == {"person-1": 3, "person-2": 3}
    with pytest.raises(EigenfacesError, match="already holds"):
        write_groups(faces, tmp_path / "in")


def test_too_many_pictures_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(grouping, "MAX_FACES", 2)
    with pytest.raises(EigenfacesError, match="a folder at a time"):
        group(["a.jpg", "b.jpg", "c.jpg"])
