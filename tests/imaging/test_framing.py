import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from skimage import data
from sklearn.datasets import load_digits

from eigenfaces import extras
from eigenfaces.errors import InputError, LimitError, MissingExtraError, StoreError
from eigenfaces.imaging import finder, portrait
from eigenfaces.imaging.decode import encode_png, load_picture, resize
from eigenfaces.imaging.framing import Framing, decide_framing


@pytest.fixture(params=["yunet", "cascade"])
def detector(request, monkeypatch):
    if request.param == "yunet":
        request.getfixturevalue("yunet")
    else:
        monkeypatch.setattr(finder, "network_file", lambda name, download: None)
    return request.param


@pytest.fixture
def photos(detector):
    return decide_framing([], "photos")


@pytest.fixture(scope="module")
def faces(people):
    return [load_picture(paths[0]).grey for paths in list(people.values())[:9]]


def picture(array):
    return load_picture(Image.fromarray(array), "photo.jpg")


def scene(size, *placed):
    """A grey ground with (face, x, y, scale) pasted on it."""
    canvas = Image.new("L", size, 70)
    for face, x, y, scale in placed:
        canvas.paste(Image.fromarray(resize(face, (round(92 * scale), round(112 * scale)))), (x, y))
    return np.asarray(canvas)


def likeness(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def without_opencv(monkeypatch):
    monkeypatch.setattr(extras, "installed", lambda extra: extra != "photos")


def test_the_detector_is_named(photos, detector):
    assert photos.detector == detector
    assert detector in photos.describe().lower().split("(")[0]


def test_a_group_is_found_largest_first(photos, faces):
    placed = [
        (faces[0], 20, 30, 2),
        (faces[1], 260, 40, 1.3),
        (faces[2], 420, 200, 0.8),
        (faces[3], 300, 300, 0.45),
    ]
    found = photos.faces(picture(scene((560, 400), *placed)))
    assert len(found) == 4
    for face, (_, x, y, scale) in zip(found, placed, strict=True):
        left, top, width, height = face.box
        assert x < left + width / 2 < x + 92 * scale and y < top + height / 2 < y + 112 * scale
        assert face.crop.shape == photos.size[::-1] and face.crop.dtype == np.uint8
        assert {type(side) for side in face.box} == {int}


@pytest.mark.parametrize("degrees", [15, -30, 45, -90])
def test_a_tilted_head_gives_the_upright_crop(photos, degrees):
    portrait = Image.fromarray(data.astronaut()[:250, 100:350])
    (upright,) = photos.faces(load_picture(portrait))
    (tilted,) = photos.faces(load_picture(portrait.rotate(degrees, Image.Resampling.BICUBIC)))
    assert likeness(upright.crop, tilted.crop) > 0.9


def test_a_tight_portrait_and_a_sideways_phone_photo_give_the_same_crop(photos, faces):
    (expected,) = photos.faces(picture(scene((250, 250), (faces[0], 80, 70, 1))))
    (tight,) = photos.faces(picture(resize(faces[0], (920, 1120))))
    file, exif = BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(scene((3000, 4000), (faces[0], 1900, 600, 4)))).save(file, "JPEG", exif=exif)
    (far,) = photos.faces(load_picture(file.getvalue()))
    assert 1850 < far.box[0] < 2000 and 600 < far.box[1] < 800
    assert min(likeness(expected.crop, tight.crop), likeness(expected.crop, far.crop)) > 0.9


@pytest.mark.parametrize(
    "array", [data.brick()[:200], np.zeros((1, 1)), np.zeros((3, 5000)), np.ones((90, 90))]
)
def test_no_face_is_no_face(photos, array):
    assert photos.faces(load_picture(array)) == []
    with pytest.raises(InputError, match=r"^wall: no face"):
        photos.enrolment_face(load_picture(array, "wall"))


def test_enrolment_takes_only_a_clear_subject(photos, faces):
    subject = photos.enrolment_face(
        picture(scene((400, 300), (faces[0], 120, 40, 2), (faces[1], 10, 10, 0.8)))
    )
    assert subject.box[2] > 100
    with pytest.raises(InputError, match=r"photo\.jpg: holds 2 faces"):
        photos.enrolment_face(picture(scene((400, 300), (faces[0], 60, 80, 1.2), (faces[1], 230, 80, 1.1))))


def test_the_middle_of_a_row_is_not_the_subject(photos, faces):
    with pytest.raises(InputError, match="holds 3 faces"):
        photos.enrolment_face(picture(scene((400, 200), *[(faces[0], x, 40, 1) for x in (10, 154, 298)])))


def test_copies_and_threads_answer_alike(photos, faces):
    pictures = [picture(scene((200 + 9 * n, 200), (face, 40, 30, 1))) for n, face in enumerate(faces)]
    expected = [photos.enrolment_face(item).crop for item in pictures]
    restored = Framing.from_settings(
        json.loads(json.dumps(photos.to_settings())), lambda: photos.detector_file
    )
    for copy in (restored, pickle.loads(pickle.dumps(restored))):
        assert copy == photos
        with ThreadPoolExecutor(3) as pool:
            np.testing.assert_array_equal(
                [face.crop for face in pool.map(copy.enrolment_face, pictures)], expected
            )


def test_damaged_settings_and_detectors_are_refused(photos, faces):
    for damage in (
        {"mode": "x"},
        {"size": [0, 1]},
        {"detector": None},
        {"landmarks": [1]},
        {"native": [0, 0]},
    ):
        with pytest.raises(StoreError, match="damaged"):
            Framing.from_settings(photos.to_settings() | damage, bytes)
    with pytest.raises(StoreError, match="damaged"):
        Framing.from_settings(photos.to_settings(), lambda: photos.detector_file[:999]).faces(
            picture(faces[0])
        )


def test_the_pictures_decide_the_mode(detector, faces):
    def decided(arrays):
        framing = decide_framing([picture(array) for array in arrays])
        return framing.mode, framing.size, framing.detector

    assert decided(faces) == decided(faces[:1]) == ("crops", (92, 112), detector)
    assert decided([*faces[:2], resize(faces[2], (120, 140))])[:2] == ("crops", (92, 112))
    assert decided([resize(faces[0], (146, 178))])[0] == "photos"
    assert decided([np.dstack([face] * 3) for face in faces])[0] == "crops"
    assert decided((load_digits().images[:9] * 15).astype(np.uint8)) == ("crops", (8, 8), None)
    assert decided([data.brick()[n : n + 99, :99] for n in (0, 99, 198)]) == ("crops", (99, 99), None)
    assert decided([scene((250, 250), (face, 80, 70, 1)) for face in faces])[0] == "photos"
    assert decided([data.astronaut()])[0] == decided([resize(faces[0], (920, 1120))])[0] == "photos"


@pytest.mark.parametrize("kind", ["many sizes", "thumbnails", "selfies", "no faces"])
def test_what_nobody_aligned_is_photos_but_pixel_methods_take_one_size_whole(detector, faces, kind):
    arrays = {
        "many sizes": [resize(face, (92 + 9 * n, 112 + 11 * n)) for n, face in enumerate(faces)],
        "thumbnails": [resize(data.astronaut()[50 + n : 190 + n, 155:295], (64, 64)) for n in range(3)],
        "selfies": [resize(face, (900, 1200)) for face in faces[:3]],
        "no faces": [resize(data.brick()[n : n + 99, :132], (800, 600)) for n in (0, 99, 198)],
    }[kind]
    pictures = list(map(picture, arrays))
    assert decide_framing(pictures).mode == "photos"
    assert decide_framing(pictures, on_pixels=True).mode == ("photos" if kind == "many sizes" else "crops")


def test_crops_never_download(faces, monkeypatch):
    asked = []
    monkeypatch.setattr(finder, "network_file", lambda name, download: asked.append(download))
    decide_framing(list(map(picture, faces)))
    decide_framing([picture(data.brick()[:99, :99])])
    assert asked == [False, False]


def test_what_is_wanted_changes_neither_boxes_nor_portraits(photos):
    file = BytesIO()
    Image.fromarray(np.hstack([data.astronaut(), data.astronaut()[:, ::-1]])).resize((2800, 1400)).save(
        file, "JPEG"
    )
    crop, alone, both = (
        photos.faces(photos.load(file.getvalue(), wants=wants), wants)
        for wants in ("crop", "portrait", "both")
    )
    assert len(crop) == 2
    for first, second, third in zip(crop, alone, both, strict=True):
        assert first.box == second.box == third.box and first.portrait is None
        np.testing.assert_array_equal(first.crop, third.crop)
        np.testing.assert_array_equal(second.portrait, third.portrait)


def test_a_crop_of_a_face_has_a_portrait_and_other_things_have_none(faces):
    crops = decide_framing(list(map(picture, faces)))
    whole = crops.enrolment_face(picture(faces[0]), "both")
    np.testing.assert_array_equal(whole.crop, faces[0])
    assert likeness(whole.portrait, portrait.from_crop(faces[0], crops.landmarks)) > 0.7
    wall = picture(data.brick()[:99, :99])
    assert decide_framing([wall]).enrolment_face(wall, "both").portrait is None


def test_a_box_picks_its_face_even_one_too_small_for_the_search(photos, faces):
    wide = picture(scene((6000, 3000), (faces[0], 500, 500, 8), (faces[1], 4000, 2000, 0.3)))
    (large,) = photos.faces(wide)
    assert photos.face_at(wide, [700, 800, 300, 300]).box == large.box
    x, y, width, height = photos.face_at(wide, [4000, 2000, 28, 34]).box
    assert 4000 < x + width / 2 < 4028 and 2000 < y + height / 2 < 2034
    for box in ([3000, 100, 90, 90], [7000, 0, 9, 9]):
        with pytest.raises(InputError, match=r"photo\.jpg: no face lies at"):
            photos.face_at(wide, box)


def test_a_stored_portrait_is_cut_again(photos):
    face = photos.enrolment_face(load_picture(data.astronaut()), "both")
    again = photos.recut(portrait.decode(portrait.encode(face.portrait)))
    assert likeness(again.crop, face.crop) > 0.9
    assert likeness(portrait.centre(again.portrait), portrait.centre(face.portrait)) > 0.9
    assert photos.recut(np.zeros_like(face.portrait)) is None


def test_small_faces_are_found_in_a_panorama(photos, faces):
    placed = [(face, 1000 + 2400 * n, 300 + 400 * n, 1.1) for n, face in enumerate(faces[:5])]
    file = BytesIO()
    Image.fromarray(scene((12_000, 2_500), *placed)).save(file, "JPEG")
    assert sorted(face.box[0] // 2400 for face in photos.faces(load_picture(file.getvalue()))) == [
        0,
        1,
        2,
        3,
        4,
    ]


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_scene_gives_the_upright_faces(yunet, faces, quarters):
    photos = decide_framing([], "photos")
    group = scene((640, 420), *[(face, 20 + 68 * n, 40 + 130 * (n % 3), 0.6) for n, face in enumerate(faces)])
    upright, turned = (photos.faces(picture(np.rot90(group, turns))) for turns in (0, quarters))
    assert len(upright) == len(turned) == 9
    assert all(max(likeness(face.crop, other.crop) for other in turned) > 0.95 for face in upright)


def test_without_opencv_crops_work_and_photos_give_the_command(faces, monkeypatch):
    without_opencv(monkeypatch)
    crops = decide_framing([picture(face) for face in faces])
    assert likeness(crops.enrolment_face(picture(resize(faces[0], (368, 448)))).crop, faces[0]) > 0.99
    with pytest.raises(MissingExtraError, match=r"--crops.*pip install"):
        decide_framing([picture(scene((250, 250), (face, 80, 70, 1))) for face in faces])
    for size in (640, 480), (250, 250):
        with pytest.raises(MissingExtraError, match=r"photo\.jpg.*pip install"):
            crops.faces(picture(scene(size, (faces[0], 30, 20, 0.9))))
    monkeypatch.undo()
    assert len(crops.faces(picture(scene((640, 480), (faces[0], 30, 20, 1))))) == 1


@pytest.mark.parametrize("size", [None, (64, 64)])
def test_a_gallery_of_crops_cuts_a_photo_to_match(detector, faces, size):
    crops = decide_framing([picture(face) for face in faces], size=size)
    for shape in (640, 480), (276, 336):
        cut = [crops.enrolment_face(picture(scene(shape, (face, 90, 100, 1.2)))).crop for face in faces]
        whole = [crops.enrolment_face(load_picture(face)).crop for face in faces]
        assert np.median(list(map(likeness, cut, whole))) > 0.65
    (larger,) = crops.faces(picture(resize(faces[0], (368, 448))))
    assert larger.box == [0, 0, 368, 448]
    assert crops.faces(picture(data.brick()[:200])) == []


@pytest.mark.parametrize(
    ("shape", "hint"), [((92, 112), "transpose"), ((56, 46), "resize"), ((300, 300), "resize")]
)
def test_a_bare_array_of_another_shape_is_refused(faces, shape, hint):
    crops = decide_framing([load_picture(face) for face in faces])
    with pytest.raises(InputError, match=rf"\({shape[0]}, {shape[1]}\).*\(112, 92\).*{hint}"):
        crops.faces(load_picture(resize(faces[0], shape[::-1])))


def test_crops_need_no_opencv_import(faces, tmp_path):
    (tmp_path / "face.png").write_bytes(encode_png(faces[0]))
    script = """
import sys
from eigenfaces.imaging.decode import load_frame, load_picture
from eigenfaces.imaging.framing import decide_framing
face = load_picture("face.png")
decide_framing([face]).faces(face)
decide_framing([load_picture(face.grey[:28, :28])]).faces(load_frame(face.grey.repeat(5, 1), "wide"))
print("cv2" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "False\n"


def test_threads_may_race_to_the_first_detection(detector, faces, tmp_path):
    (tmp_path / "face.png").write_bytes(encode_png(faces[0]))
    script = """
import time
from concurrent.futures import ThreadPoolExecutor
from eigenfaces.imaging.decode import load_picture
from eigenfaces.imaging.framing import decide_framing
def count(turn):
    time.sleep(turn * 0.005)
    return len(decide_framing([], "photos").faces(load_picture("face.png")))
print(set(ThreadPoolExecutor(16).map(count, range(16))))
"""
    if detector == "cascade":
        script = "from eigenfaces.imaging import finder; finder.network_file = lambda *_: None" + script
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "{1}\n"


def test_bad_options_are_refused(faces):
    pictures = [picture(faces[0])]
    for options in ({"mode": "both"}, {"size": (0, 5)}, {"size": "64x64"}, {"size": (1.5, 2)}):
        with pytest.raises(InputError, match="must be"):
            decide_framing(pictures, **options)
    with pytest.raises(LimitError):
        decide_framing(pictures, size=(9000, 9000))
