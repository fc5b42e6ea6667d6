import ast
import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

import eigenfaces
from eigenfaces import EigenfacesError, Gallery, compare, find_faces
from tests.gallery.test_deep import photo


def test_the_public_names_are_listed_typed_and_can_be_imported():
    tree = ast.parse(Path(eigenfaces.__file__).read_text(encoding="utf-8"))
    typed = {alias.asname for node in ast.walk(tree) for alias in getattr(node, "names", ()) if alias.asname}
    assert set(dir(eigenfaces)) == typed >= {"Gallery", "Match", "find_faces", "compare"}
    assert all(getattr(eigenfaces, name).__name__ == name for name in dir(eigenfaces))


def test_the_types_that_a_gallery_returns_are_public():
    methods = [method for name, method in inspect.getmembers(Gallery, inspect.isfunction) if name[0] != "_"]
    returned = " ".join(str(method.__annotations__["return"]) for method in methods)
    assert set(re.findall(r"\b[A-Z]\w+", returned)) - {"Any", "Iterator", "None"} <= set(dir(eigenfaces))


def test_found_faces_lie_where_they_were_pasted(yunet, sface, att):
    faces = sorted(find_faces(photo(att["s1"][0], att["s2"][0])), key=lambda face: face.box[0])
    for face, left in zip(faces, (110, 280), strict=True):
        assert ((left, 60) < face.landmarks).all() and (face.landmarks < (left + 92, 172)).all()
        assert (face.crop.shape, face.portrait.shape, face.flaw) == ((112, 80), (160, 160, 3), None)
        assert np.linalg.norm(face.vector) == pytest.approx(1, abs=1e-5)
    assert find_faces(Image.new("RGB", (300, 200), "teal")) == []


def test_blur_lowers_the_quality(sface, att):
    clear = photo(att["s1"][0])
    (sharp,), (blurred,) = find_faces(clear), find_faces(clear.filter(ImageFilter.GaussianBlur(3)))
    assert 0 <= blurred.quality < sharp.quality <= 1


def test_compare_answers_as_a_gallery_of_that_one_picture(sface, att):
    first, probes = photo(att["s2"][0]), [photo(att[name][1]) for name in ("s2", "s1", "s3")]
    with Gallery(":memory:") as gallery:
        gallery.enroll("Ada", first)
        expected = [gallery.verify("Ada", probe) for probe in probes]
    found = [compare(first, probe) for probe in probes]
    assert [match.outcome for match in found] == ["known", "unknown", "unknown"]
    for match, same in zip(found, expected, strict=True):
        assert (match.score, match.threshold) == pytest.approx((same.score, same.threshold), abs=5e-3)
    assert compare(find_faces(first)[0], photo(att["s1"][0], att["s2"][1])).box[0] > 250
    assert compare(first, probes[0], false_accept_rate=1e-4).threshold > found[0].threshold


def test_compare_needs_one_face_to_compare_with(sface, att):
    blank = Image.new("RGB", (300, 200), "teal")
    assert compare(photo(att["s1"][0]), blank).outcome == "not_a_face"
    with pytest.raises(EigenfacesError, match="no face was found"):
        compare(blank, photo(att["s1"][0]))
    with pytest.raises(EigenfacesError, match="none clearly the subject"):
        compare(photo(att["s1"][0], att["s2"][0]), blank)
