import numpy as np
import pytest
from PIL import Image

from eigenfaces import Gallery
from eigenfaces.methods import METHOD_NAMES

BOX = (150, 40, 92, 112)


def enrol(path, people, method="eigenfaces"):
    with Gallery(path, method=method, crops=True) as gallery:
        gallery.enroll_all({name: paths[:4] for name, paths in list(people.items())[:10]})
    return path


@pytest.fixture(scope="module")
def gallery(people, tmp_path_factory):
    return enrol(tmp_path_factory.mktemp("locate") / "g.gallery", people)


@pytest.fixture
def scene(people, tmp_path):
    picture = Image.linear_gradient("L").resize((300, 200))
    picture.paste(Image.open(next(iter(people.values()))[0]), BOX[:2])
    picture.save(tmp_path / "scene.png")
    return tmp_path / "scene.png"


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_a_gallery_of_any_method_finds_and_judges_a_face(run, people, scene, tmp_path, method, request):
    if method == "deep":
        request.getfixturevalue("sface")
    result = run("locate", enrol(tmp_path / "g.gallery", people, method), scene, "--json")
    (line,) = result.lines
    np.testing.assert_allclose(line["box"], BOX, atol=8)
    assert (line["file"], line["nearest"]) == (str(scene), next(iter(people)))
    assert line["distance"] < line["limit"]


def test_a_large_photo_gives_boxes_in_its_own_pixels(run, gallery, scene, tmp_path):
    Image.open(scene).resize((3000, 2000), Image.Resampling.BICUBIC).save(tmp_path / "large.jpg")
    (line,) = run("locate", gallery, tmp_path / "large.jpg", "--json", "--top", 1).lines
    np.testing.assert_allclose(line["box"], np.multiply(BOX, 10), atol=80)


def test_each_picture_gets_a_line_and_a_bad_one_fails_alone(run, gallery, scene, tmp_path):
    Image.new("L", (90, 90)).save(tmp_path / "blank.png")
    (tmp_path / "cut.png").write_bytes(scene.read_bytes()[:200])
    result = run("locate", gallery, tmp_path / "cut.png", tmp_path / "blank.png", scene, "--json", status=1)
    lines = result.lines
    assert [line["outcome"] for line in lines[:2]] == ["error", "not_a_face"]
    assert lines[2]["box"]
    assert "cut.png" in result.stderr


def test_the_map_is_brightest_at_the_face_and_replaces_only_itself(run, gallery, scene, tmp_path):
    target = tmp_path / "map.png"
    for _ in range(2):
        assert "Distance" in run("locate", gallery, scene, "--map", target).stdout
    drawn = np.asarray(Image.open(target).convert("L").resize((300, 200)))
    assert drawn[90:102, 190:202].max() > 150 > drawn[:, :100].max()

    other = tmp_path / "other.png"
    other.write_bytes(scene.read_bytes())
    before = [path.read_bytes() for path in (scene, other, target)]
    assert "already exists" in run("locate", gallery, scene, "--map", other, status=1).stderr
    for arguments in ([scene, "--map", scene], [target, "--map", target], [scene, other, "--map", target]):
        run("locate", gallery, *arguments, status=2)
    assert [path.read_bytes() for path in (scene, other, target)] == before
