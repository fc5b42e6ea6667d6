"""Files as people really have them, sent over HTTP."""

import io
import tempfile

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from eigenfaces import Gallery, extras
from tests.web.serving import enroll, identify, names, photo_of, refused, saved, serving


def turned(image, kind="JPEG"):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), kind, exif=exif, quality=95)


def heic(image):
    file = io.BytesIO()
    pillow_heif.from_pillow(image.convert("RGB")).save(file, quality=95)
    return file.getvalue()


WAYS = {
    "16-bit.png": lambda image: saved(np.asarray(image).astype(np.uint16) * 257),
    "16-bit.tif": lambda image: saved(np.asarray(image).astype(np.uint16) * 257, "TIFF"),
    "CMYK.JPG": lambda image: saved(image.convert("CMYK"), "JPEG", quality=95),
    "turned.jpg": turned,
    "alpha.png": lambda image: saved(image.convert("RGBA")),
    "lossless.webp": lambda image: saved(image, "WEBP", lossless=True),
    "photo.avif": lambda image: saved(image, "AVIF", quality=95),
    "phone.heic": heic,
    "colour.bmp": lambda image: saved(image.convert("RGB"), "BMP"),
    "really-png.jpg": saved,
    "subject01.happy": lambda image: saved(image, "GIF"),
    "Zoë 李 larger.png": lambda image: saved(image.resize((368, 448), Image.Resampling.LANCZOS)),
}


@pytest.mark.parametrize("name", WAYS)
def test_every_way_of_saving_gives_the_same_answer(reader, cast, name):
    (reference,) = identify(reader, cast["Cy"][4]).json()
    (match,) = identify(reader, (name, WAYS[name](Image.open(cast["Cy"][4])))).json()
    assert (match["file"], match["name"]) == (name, "Cy")
    assert match["score"] == pytest.approx(reference["score"], rel=0.1)


@pytest.mark.parametrize("size", [(3000, 4000), (9000, 12000)])
def test_a_large_portrait_phone_photo(reader, cast, size):
    photo = photo_of(cast["Cy"][0]).crop((140, 0, 500, 480)).resize(size, Image.Resampling.NEAREST)
    (match,) = identify(reader, ("phone.jpg", turned(photo))).json()
    x, y, width, height = match["box"]
    assert match["nearest"] == "Cy"
    assert x < size[0] / 2 < x + width and y < size[1] / 2 < y + height


def test_too_many_pixels(reader):
    refused(identify(reader, ("huge.pgm", b"P5 20000 20000 255 \0")), 413, "megapixels")


def test_heic_without_its_extra(reader, cast, monkeypatch):
    picture = heic(Image.open(cast["Cy"][4]))
    monkeypatch.setattr(extras, "installed", lambda extra: extra != "heif")
    refused(identify(reader, ("a.heic", picture)), 415, "[heif]")


def test_transparent_pixels_lie_on_white(reader, cast):
    pixels = np.array(Image.open(cast["Cy"][4]).convert("LA"))
    pixels[:30, :, 1] = 0
    whitened = np.where(pixels[..., 1], pixels[..., 0], np.uint8(255))
    assert (
        identify(reader, ("a.png", saved(pixels))).json()
        == identify(reader, ("a.png", saved(whitened))).json()
    )


def test_an_untidy_folder(client, cast):
    first, second = cast["stranger"][:2]
    clutter = {
        ".DS_Store": b"\0\0\0\1Bud1",
        "._1.jpg": b"\0\5\x16\7",
        "Thumbs.db": b"\xd0\xcf\x11\xe0",
        "README": b"Pictures",
        "list.csv": f"{cast['stranger'][2]};Eve\n".encode(),
    }
    damaged = {"empty.jpg": b"", "cut.png": saved(Image.open(second))[:900]}
    smaller = ("small.png", saved(Image.open(second).convert("RGB").resize((69, 84))))
    again = ("again.png", saved(Image.open(first)))
    report = enroll(
        client, "Eve", first, *clutter.items(), *damaged.items(), smaller, again, cast["Ada"][0]
    ).json()
    assert (report["added"], report["duplicates"], report["skipped"]) == (
        {"Eve": 2},
        ["again.png"],
        list(clutter),
    )
    assert [failure["message"].partition(":")[0] for failure in report["failures"]] == list(damaged)
    assert [conflict["file"] for conflict in report["conflicts"]] == [cast["Ada"][0].name]


def test_nothing_usable_enrols_nobody(reader, cast):
    refused(enroll(reader, "Eve", ("README", b"Pictures")), 422, "README: not a picture")
    refused(enroll(reader, "Eve", *[("a.jpg", b"")] * 7), 422, "a.jpg: the file is empty; and 2 more")
    refused(enroll(reader, "Eve", cast["Ada"][0]), 409, "already enrolled as Ada")
    assert "Eve" not in names(reader)


@pytest.mark.parametrize("method", ["local", "eigenfaces", "subspaces", "fisherfaces"])
def test_the_least_that_a_gallery_can_hold(tmp_path, cast, method):
    black = ("black.png", saved(Image.new("L", (92, 112))))
    with Gallery(tmp_path / "g", method=method, components=500) as gallery, serving(gallery) as client:
        for name in ("Ada", "Ben"):
            assert enroll(client, name, cast[name][0]).json()["added"] == {name: 1}
            own, blank = identify(client, cast[name][0], black).json()
            assert own["nearest"] == name and np.isfinite([own["score"], blank["score"]]).all()
            assert blank["name"] is None and blank["reason"]


def test_the_order_of_enrolment_does_not_matter(empty, reader, cast):
    for name in ("Dee", "Cy", "Ben", "Ada"):
        enroll(empty, name, *cast[name][3::-1])
    (ours,), (theirs,) = (identify(each, cast["Cy"][4]).json() for each in (empty, reader))
    assert (ours["score"], ours["threshold"]) == pytest.approx((theirs["score"], theirs["threshold"]))


def test_no_upload_reaches_a_temporary_file(reader, cast, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", None)
    large = saved(Image.open(cast["Cy"][0])) + bytes(5 * 2**20)
    assert identify(reader, ("large.png", large)).json()[0]["name"] == "Cy"


def test_a_path_or_url_is_never_opened(reader, cast):
    for text in (str(cast["Cy"][0]), str(reader.base_url.join("/static/icon.svg"))):
        refused(reader.post("/api/identify", files={"image": (None, text)}), 422, "the picture itself")
        refused(reader.post("/api/identify", json={"image": text}), 415, "multipart/form-data")
    refused(identify(reader, (str(cast["Cy"][0]), b"")), 422, "the file is empty")


def test_malformed_forms(reader):
    def post(body, boundary="; boundary=b"):
        return reader.post(
            "/api/identify", content=body, headers={"Content-Type": f"multipart/form-data{boundary}"}
        )

    refused(
        post(b'--b\r\nContent-Disposition: form-data; name="image"; filename="a"\r\n\r\nP5'), 400, "cut off"
    )
    refused(post(b"anything", boundary=""), 400, "boundary")
    assert post(b"anything").status_code == 400
