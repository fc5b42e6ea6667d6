from io import BytesIO

import numpy as np
import pytest
from PIL import Image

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


def test_a_preview_is_a_small_jpeg():
    image = Image.open(BytesIO(preview(load_picture(GREEN), 100)))
    assert (image.format, image.size) == ("JPEG", (100, 75))
    assert Image.open(BytesIO(preview(load_picture(np.zeros((1, 5000))), 1280))).size == (1280, 1)
