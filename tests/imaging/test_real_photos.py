import numpy as np
import pytest

from eigenfaces.imaging import portrait
from eigenfaces.imaging.decode import load_picture
from eigenfaces.imaging.framing import decide_framing
from eigenfaces.imaging.sface import SFace


@pytest.fixture
def photos(yunet):
    return decide_framing([], "photos")


def test_every_face_of_the_class_photo_is_found(data, photos):
    assert len(photos.faces(load_picture(data / "faults" / "class-photo.jpg"))) == 57


@pytest.mark.parametrize(
    ("pattern", "mode"),
    [
        ("att/*/*.pgm", "crops"),
        ("yaleb/*/*.png", "crops"),
        ("web/*/*", "photos"),
        ("thumbnails/*/*", "photos"),
        ("poses/*/*", "photos"),
        ("no-faces/*.jpg", "photos"),
    ],
)
def test_each_set_is_taken_the_right_way(data, yunet, pattern, mode):
    paths = sorted(data.glob(pattern))
    assert decide_framing([load_picture(path) for path in paths[:: len(paths) // 6]]).mode == mode


def test_a_profile_is_nearest_its_own_frontal_picture(data, photos, sface):
    network, people = SFace(sface.read_bytes()), sorted((data / "poses").glob("p*"))[-12:]

    def directions(file_name):
        faces = [photos.faces(load_picture(person / file_name), "portrait")[0] for person in people]
        vectors = network.embed(portrait.centre(np.stack([face.portrait for face in faces])))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    cosines = directions("profile-01.jpg") @ directions("frontal-01.jpg").T
    assert (cosines.argmax(axis=1) == np.arange(12)).sum() >= 9
