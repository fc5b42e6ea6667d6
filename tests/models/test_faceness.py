import numpy as np
import pytest
from sklearn.datasets import load_digits, load_sample_images

from eigenfaces.features.local import describe
from eigenfaces.models.faceness import LIMIT, distances, fit_prototypes


@pytest.fixture(scope="module")
def faces(att_crops):
    """People who had no part in the shipped usual face."""
    return [own[:5] for name, own in att_crops.items() if int(name[1:]) > 20 and len(own)]


@pytest.fixture(scope="module")
def scenes():
    photos = [photo[..., 1] for photo in load_sample_images().images]
    corners = [(top, left) for top in range(0, 200, 50) for left in range(0, 450, 50)]
    return describe(np.array([photo[y : y + 224, x : x + 184] for photo in photos for y, x in corners]))


@pytest.fixture(scope="module")
def digits():
    pictures, labels = load_digits(return_X_y=True)
    return describe((pictures[:300] * 15).astype(np.uint8).reshape(-1, 8, 8)), labels[:300]


def passing(features, people):
    return np.mean(distances(features, fit_prototypes(people)) <= LIMIT)


@pytest.mark.parametrize(("people", "pictures"), [(1, 1), (5, 3)])
def test_faces_pass_in_side_light_too_and_scenes_do_not(faces, scenes, people, pictures):
    galleries = [[describe(own[:pictures]) for own in faces[at : at + people]] for at in range(7 - people)]
    others = np.concatenate(faces[6:])
    shadowed = (others * np.interp(range(92), (30, 55), (0.08, 1))).astype(np.uint8)
    even, harsh, nothing = (
        np.mean([passing(features, gallery) for gallery in galleries])
        for features in (describe(others), describe(shadowed), scenes)
    )
    assert even >= 0.97
    assert harsh >= 0.95
    assert nothing <= 0.03


def test_a_gallery_of_digits_takes_digits(digits, scenes):
    features, labels = digits
    enrolled = [features[:200][labels[:200] == digit] for digit in range(10)]
    assert passing(features[200:], enrolled) >= 0.98
    assert passing(scenes, enrolled) <= 0.1


def test_somebody_unlike_everyone_else_gets_a_prototype(faces, digits):
    enrolled, twos = [describe(own) for own in faces], digits[0][digits[1] == 2]
    assert passing(twos[3:], enrolled) < 0.1
    assert passing(twos[3:], [*enrolled, twos[:3]]) > 0.9
