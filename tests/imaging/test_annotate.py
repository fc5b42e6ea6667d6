from io import BytesIO
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image

from eigenfaces.imaging import fonts
from eigenfaces.imaging.annotate import Mark, annotate, annotate_frame, is_annotated, preview
from eigenfaces.imaging.decode import load_picture

GREEN = np.full((300, 400, 3), (0, 200, 0), np.uint8)


def test_boxes_take_their_outcomes_colour_and_the_rest_is_kept():
    marks = [Mark([50, 40, 80, 90], "Zoë 李", "known"), Mark([250, 40, 80, 90], "unknown", "unknown")]
    drawn = np.asarray(Image.open(BytesIO(annotate(load_picture(GREEN), marks, ".png"))))
    assert drawn[80, 50].argmax() == 2 and drawn[80, 250].argmax() == 0
    np.testing.assert_array_equal(drawn[45:125, 55:125], GREEN[45:125, 55:125])
    assert (drawn[130:150, 50:130] > 240).all(axis=2).any(), "white text lies below the box"
    np.testing.assert_array_equal(annotate_frame(GREEN, marks), drawn)


@pytest.mark.parametrize("shape", [(8, 8), (112, 92), (900, 30), (20, 700)])
@pytest.mark.parametrize("text", ["Ada", "Ада " * 50])
def test_a_label_shows_in_any_picture(shape, text):
    content = annotate(load_picture(np.zeros(shape)), [Mark(None, text, "not_a_face")], ".png")
    assert np.asarray(Image.open(BytesIO(content))).max() > 200


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_only_our_own_output_is_recognised_and_it_holds_no_metadata(suffix, tmp_path):
    exif = Image.Exif()
    exif[0x010E] = "at home"
    Image.fromarray(GREEN).save(theirs := tmp_path / f"theirs{suffix}", exif=exif)
    (ours := tmp_path / f"ours{suffix}").write_bytes(annotate(load_picture(theirs), [], suffix))
    assert is_annotated(ours) and not is_annotated(theirs)
    assert b"at home" not in ours.read_bytes()


def test_labels_in_a_crowd_hide_no_face_and_a_key_lists_those_without_room():
    boxes = [[10 + 48 * column, 20 + 70 * row, 30, 36] for row in range(4) for column in range(8)]
    marks = [Mark(box, f"{number} Ada Lovelace", "known") for number, box in enumerate(boxes, 1)]
    drawn = np.asarray(Image.open(BytesIO(annotate(load_picture(GREEN), marks, ".png"))))
    for x, y, width, height in boxes:
        assert (drawn[y + 2 : y + height - 2, x + 2 : x + width - 2] == GREEN[0, 0]).all()
    assert drawn.shape[0] > 300 and (drawn[300:] == drawn[30, 10]).all(axis=2).any()
    assert annotate_frame(GREEN, marks).shape == GREEN.shape


def test_a_font_is_found_for_other_alphabets(monkeypatch):
    monkeypatch.setattr(fonts, "_FOLDERS", [matplotlib.get_data_path()])
    fonts._font_files.cache_clear()
    font = fonts.font_for("Ада Ζωή", 20)
    fonts._font_files.cache_clear()
    assert Path(font.path).name == "DejaVuSans.ttf"


def test_a_preview_is_a_small_jpeg():
    image = Image.open(BytesIO(preview(load_picture(GREEN), 100)))
    assert (image.format, image.size) == ("JPEG", (100, 75))
    assert Image.open(BytesIO(preview(load_picture(np.zeros((1, 5000))), 1280))).size == (1280, 1)
