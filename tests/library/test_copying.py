from pathlib import Path

from eigenfaces.library.copying import gather_photos


def test_photos_of_one_name_are_not_copied_again_when_a_new_one_comes_first(tmp_path):
    photos = [tmp_path / year / "IMG_1.jpg" for year in ("2020", "2021", "2022")]
    for photo in photos:
        photo.parent.mkdir()
        photo.write_text(photo.parent.name)
    gather_photos(map(str, photos[1:]), tmp_path / "ada")
    again = gather_photos(map(str, photos), tmp_path / "ada")
    assert (len(again.added), again.present) == (1, 2)
    assert sorted(map(Path.read_text, (tmp_path / "ada").iterdir())) == ["2020", "2021", "2022"]
