import numpy as np
from sklearn.datasets import load_digits

from eigenfaces.imaging.align import turned
from eigenfaces.imaging.decode import load_picture, resize
from eigenfaces.imaging.mean_face import filling_face, settle, span


def astronaut():
    from skimage.data import astronaut

    return load_picture(astronaut())


def test_an_unseen_face_settles_in_one_place_from_any_start():
    picture, rng = astronaut(), np.random.default_rng(0)
    # Model-labelled, by YuNet.
    truth = np.array([[204, 101], [246, 103], [224, 126], [202, 140], [245, 142]], float)
    starts = [
        turned(truth, rng.uniform(-15, 15), rng.uniform(0.88, 1.12)) + rng.uniform(-8, 8, 2)
        for _ in range(20)
    ]
    ends = np.array([settle(picture, start)[0] for start in starts])
    assert np.std(starts, axis=0).mean() > 4
    assert ends.std(axis=0).mean() < 1.2
    assert np.linalg.norm(ends.mean(axis=0) - truth, axis=1).mean() < 5


def test_crops_of_faces_are_told_from_other_pictures(att_crops):
    found = [filling_face(load_picture(crops[0])) for crops in att_crops.values()]
    assert np.median([likeness for _, likeness in found]) > 0.6
    assert 30 < np.median([span(landmarks) for landmarks, _ in found]) < 38
    digits = [resize((digit * 15).astype(np.uint8), (64, 64)) for digit in load_digits().images[:20]]
    assert np.median([filling_face(load_picture(digit))[1] for digit in digits]) < 0.35
    assert filling_face(astronaut())[1] < 0.35
    assert filling_face(load_picture(np.zeros((60, 50))))[1] == 0
