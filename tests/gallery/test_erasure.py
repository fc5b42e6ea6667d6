import os
import subprocess
import sys

import pytest
from PIL import Image

from eigenfaces import Gallery
from eigenfaces.gallery import intake, model_update
from tests.generated import CROP_METHODS, crowd, pictures_of


def traces(folder, *secrets):
    """Those of the byte strings that any file in the folder holds."""
    content = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    return [secret for secret in secrets if secret in content]


@pytest.mark.parametrize("method", CROP_METHODS)
def test_forgetting_equals_never_having_known(tmp_path, monkeypatch, method):
    monkeypatch.setattr(model_update, "ALWAYS_REFIT_PICTURES", 0)
    (home := tmp_path / "home").mkdir()
    crops = pictures_of(99, 3)
    for number, crop in enumerate(crops):
        Image.fromarray(crop).save(tmp_path / f"private-file-{number}.png")
    with Gallery(home / "g", method=method) as gallery, Gallery(tmp_path / "never", method=method) as never:
        gallery.enroll_all(crowd(range(4)))
        gallery.enroll("Former Name", sorted(tmp_path.glob("*.png")))
        gallery.enroll_all(crowd(range(4, 8)))
        gallery.rename("Former Name", "Private Person")
        state = gallery.snapshot()
        model = max(state.recogniser.to_arrays().values(), key=lambda array: array.nbytes).tobytes()
        template = state.templates.of(state.index("Private Person")).tobytes()
        secrets = [
            b"Private Person",
            b"private-file",
            *(crop[10].tobytes() for crop in crops),
            template[-32:],
        ]
        assert traces(home, *secrets) == secrets

        assert gallery.forget("Private Person") == 3
        assert traces(home, b"Former Name", *secrets) == []
        never.enroll_all(crowd(range(8)))
        kept, fresh = (side.snapshot().recogniser.to_arrays() for side in (gallery, never))
        assert {key: array.tobytes() for key, array in kept.items()} == {
            key: a.tobytes() for key, a in fresh.items()
        }
        assert max(kept.values(), key=lambda array: array.nbytes).tobytes() != model
        assert gallery.identify(crops[0]) == never.identify(crops[0])


def test_no_name_lingers_in_pages_that_were_split(tmp_path):
    names = [f"{person * 7919 % 1500:04}-{'x' * 60}-end" for person in range(1500)]
    with Gallery(tmp_path / "g", method="eigenfaces", components=2) as gallery:
        gallery.enroll_all({name: pictures_of(person, 1, size=(6, 7)) for person, name in enumerate(names)})
        content = gallery.path.read_bytes()
        # A name belongs in its table and its index. Take those that a page split copied once more.
        for name in sorted(names, key=lambda name: -content.count(name.encode()))[:5]:
            gallery.forget(name)
            assert traces(tmp_path, name.encode()) == []


def test_one_picture_and_the_last_person_can_be_erased(tmp_path):
    with Gallery(tmp_path / "g") as gallery:
        gallery.enroll("Ada", pictures_of(0, 2))
        first, second = gallery.pictures("Ada")
        gallery.forget("Ada", picture=first.id)
        assert traces(tmp_path, first.crop[9].tobytes(), second.crop[9].tobytes()) == [
            second.crop[9].tobytes()
        ]
        gallery.forget("Ada", picture=second.id)
        assert (gallery.people(), gallery.framing) == ([], None)
        assert traces(tmp_path, b"Ada", second.crop[9].tobytes(), b"calibration") == []


def test_an_interrupted_enrolment_can_be_erased(tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "STAGE_SECONDS", -1)
    crops = pictures_of(0, 3)
    with Gallery(tmp_path / "g") as gallery:
        with pytest.raises(ZeroDivisionError):
            gallery.enroll_all({"Private Person": crops}, progress=lambda stage, done, total: 1 / (done - 2))
        assert gallery.forget("Private Person") == 2
    assert traces(tmp_path, b"Private Person", crops[0, 9].tobytes()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="SQLite's temporary folder is chosen differently")
def test_forgetting_writes_no_temporary_file(tmp_path):
    # More than SQLite's cache holds, past which its temporary tables go to disk by default.
    with Gallery(tmp_path / "g", method="eigenfaces", components=2) as gallery:
        gallery.enroll_all({f"p{person}": pictures_of(person, 3, size=(200, 200)) for person in range(40)})
    (temporary := tmp_path / "temporary").mkdir()
    os.utime(temporary, (0, 0))  # a file that is created and at once unlinked still moves this time
    command = [sys.executable, "-m", "eigenfaces", "forget", tmp_path / "g", "p1", "--yes"]
    subprocess.run(command, env=os.environ | {"SQLITE_TMPDIR": str(temporary)}, check=True)
    assert temporary.stat().st_mtime == 0
