import os
import struct
import subprocess
import sys
import zlib
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo
from skimage.data import astronaut

from eigenfaces import extras
from eigenfaces.errors import InputError, LimitError, MissingExtraError
from eigenfaces.imaging import limits
from eigenfaces.imaging.decode import encode_png, load_frame, load_picture, resize, search_scale


@pytest.fixture(scope="module")
def face(att_crops):
    return next(iter(att_crops.values()))[0]


def saved(image, kind, **options):
    file = BytesIO()
    if kind == "HEIF":
        pytest.importorskip("pillow_heif").from_pillow(image).save(file, **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def error(picture, expected):
    assert picture.grey.dtype == np.uint8
    assert picture.size == expected.shape[::-1]
    return np.abs(picture.grey.astype(int) - expected).mean()


def oriented(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *[("PNG", mode) for mode in ("L", "LA", "P", "RGB", "RGBA")],
        *[("JPEG", mode) for mode in ("L", "RGB", "CMYK")],
        *[("TIFF", mode) for mode in ("L", "CMYK", "F")],
        *[(kind, "RGB") for kind in ("BMP", "PPM", "WEBP", "AVIF", "HEIF")],
        ("GIF", "L"),
    ],
)
def test_every_format_gives_the_same_picture(face, kind, mode, tmp_path):
    lossy = kind in ("JPEG", "WEBP", "AVIF", "HEIF")
    path = tmp_path / "misnamed.jpg"
    path.write_bytes(saved(Image.fromarray(face).convert(mode), kind, **({"quality": 95} if lossy else {})))
    assert error(load_picture(path), face) <= (2 if lossy else 0)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
@pytest.mark.parametrize("white", [1023, 4095, 65535])
def test_deep_pictures_keep_their_shades(face, kind, white):
    deep = np.rint(face * (white / 255)).astype(np.uint16)
    assert error(load_picture(saved(Image.fromarray(deep), kind)), face) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_agrees_with_pillows(face, kind, orientation):
    content = saved(Image.fromarray(face), kind, exif=oriented(orientation))
    expected = np.asarray(ImageOps.exif_transpose(Image.open(BytesIO(content))).convert("L"))
    assert error(load_picture(content), expected) == 0
    assert error(load_picture(Image.open(BytesIO(content))), expected) == 0


def test_heic_is_turned_once(face):
    content = saved(Image.fromarray(np.rot90(face)), "HEIF", quality=95, exif=oriented(6).tobytes())
    assert error(load_picture(content), face) < 2


def test_heic_without_the_extra_gives_the_command(face, monkeypatch):
    content = saved(Image.fromarray(face), "HEIF")
    monkeypatch.setattr(extras, "installed", lambda extra: False)
    with pytest.raises(MissingExtraError, match=r"phone\.heic.*pip install.*heif"):
        load_picture(content, "phone.heic")


def test_broken_metadata_does_not_lose_the_picture(face):
    assert error(load_picture(saved(Image.fromarray(face), "PNG", exif=b"Exif\0\0rubbish")), face) == 0


def test_a_large_jpeg_is_previewed_small_and_read_whole_on_demand(face):
    large = resize(face, (2760, 3360))
    picture = load_picture(saved(Image.fromarray(np.rot90(large)), "JPEG", exif=oriented(6)))
    assert picture.preview.shape == (1680, 1380)
    assert picture.grey_at(0.4) is picture.preview
    assert error(picture, large) < 1
    assert picture.rgb().shape == (3360, 2760, 3)


@given(st.integers(1, 200_000), st.integers(1, 200_000))
def test_the_searched_area_is_bounded_and_small_pictures_are_searched_whole(width, height):
    scale = search_scale((width, height))
    assert 0 < width * height * scale**2 < 3_200_001
    assert scale == 1 or max(width, height) > 1280


def test_transparent_pixels_lie_on_white():
    pixels = np.array([[[9, 9, 9, 0], [0, 0, 0, 128], [40, 40, 40, 255]]], np.uint8)
    assert load_picture(encode_png(pixels)).grey.tolist() == [[255, 127, 40]]
    keyed = saved(Image.fromarray(pixels[..., 0]).convert("P"), "GIF", transparency=9)
    assert load_picture(keyed).grey.tolist() == [[255, 0, 40]]


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x / 255,
        lambda x: x.astype(np.float32),
        lambda x: x.astype(np.int64),
        lambda x: x.astype(np.uint16) * 257,
        lambda x: x[..., None],
        lambda x: np.dstack([x, x, x]) / 255,
        np.asfortranarray,
    ],
)
def test_arrays_of_any_type_give_the_same_picture(face, convert):
    assert error(load_picture(convert(face)), face) == 0


def test_only_plain_arrays_are_bare(face):
    assert load_picture(face > 100).grey.max() == 255
    kinds = load_picture(face), load_frame(face, "frame"), load_picture(Image.fromarray(face))
    assert [picture.bare for picture in kinds] == [True, False, False]


def test_a_picture_does_not_follow_later_changes_to_its_array(face):
    buffer = face.copy()
    picture = load_picture(buffer)
    buffer[:] = 0
    assert error(picture, face) == 0


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros(9), r"shape \(9,\)"),
        (np.zeros((3, 20, 20)), r"shape \(3, 20, 20\)"),
        (np.zeros((0, 4)), "no pixels"),
        (np.full((4, 4), np.nan), "NaN"),
        (np.linspace(-1, 1, 16).reshape(4, 4), "from -1 to 1"),
        (np.zeros((4, 4), complex), "real numbers"),
        (b"", "empty"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        ("no/such.png", "No such file"),
        (".", "a folder"),
    ],
)
def test_bad_input_names_itself_and_the_cause(image, cause):
    with pytest.raises(InputError, match=f"^mine: .*{cause}"):
        load_picture(image, "mine")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_is_refused_and_not_waited_on(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.raises(InputError, match="pipe, not a picture"):
        load_picture(tmp_path / "pipe.jpg")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "PPM", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("share", [0.1, 0.6, 0.9])
def test_a_cut_off_file_is_refused(face, kind, share):
    content = saved(Image.fromarray(face), kind)
    with pytest.raises(InputError, match=r"^half: .*cut off"):
        load_picture(content[: int(len(content) * share)], "half")


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=150)
@given(st.sampled_from(["JPEG", "PNG", "PPM", "GIF", "WEBP"]), st.integers(0, 200), st.integers(0, 255))
def test_a_damaged_file_gives_a_picture_or_an_input_error(face, kind, place, value):
    content = bytearray(saved(Image.fromarray(face), kind))
    content[place] = value
    try:
        picture = load_picture(content)
    except InputError as refusal:
        assert "\n" not in str(refusal)
    else:
        assert picture.grey.shape == picture.size[::-1]


def blank_png(width, height, rows):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    pixels = zlib.compress(bytes((width // 8 + 1) * rows), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_the_limits_under_a_memory_cap(tmp_path):
    Image.new("L", (12_000, 9_000), 90).save(tmp_path / "108.jpg")
    (tmp_path / "108.png").write_bytes(blank_png(12_000, 9_000, rows=9_000))
    (tmp_path / "vast.png").write_bytes(blank_png(60_000, 60_000, rows=1))
    with (tmp_path / "long.png").open("wb") as file:
        file.truncate(4 * limits.MAX_BYTES)
    script = """
import resource, sys
from eigenfaces.errors import LimitError
from eigenfaces.imaging.decode import load_picture
from eigenfaces.imaging.limits import allow_large_pictures
allow_large_pictures()
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
for name in sys.argv[1:]:
    try:
        print(load_picture(name).size)
    except LimitError as error:
        print(error)
"""
    command = [sys.executable, "-W", "error", "-c", script, "108.jpg", "108.png", "vast.png", "long.png"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    assert subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).splitlines() == [
        "(12000, 9000)",
        "(12000, 9000)",
        "vast.png: 60000x60000 is past the limit of 200 megapixels; scale it down",
        "long.png: 2,048 MiB is past the limit of 512 MiB a picture",
    ]


def test_the_hosts_pillow_limit_is_obeyed_and_named(face, monkeypatch):
    content = saved(Image.fromarray(face), "TIFF")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 50)
    with pytest.raises(LimitError, match=r"^scan: .*PIL\.Image\.MAX_IMAGE_PIXELS"):
        load_picture(content, "scan")


def test_decoding_leaves_the_hosts_settings_alone(face, tmp_path):
    (tmp_path / "face.jpg").write_bytes(saved(Image.fromarray(face), "JPEG")[:-2])
    script = """
import warnings, numpy
from PIL import Image, ImageFile, PngImagePlugin
def state():
    pillow = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, PngImagePlugin.MAX_TEXT_CHUNK
    return list(warnings.filters), pillow
before = state()
from eigenfaces.imaging.decode import load_picture
load_picture("face.jpg")
print(state() == before)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "True\n"


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}], ids=str)
def test_a_jpeg_is_read_without_its_end_marker_but_not_without_its_last_rows(options):
    content = saved(Image.fromarray(astronaut()[:200, :300]), "JPEG", **options)
    for missing in (1, 2):
        np.testing.assert_array_equal(load_picture(content[:-missing]).rgb(), Image.open(BytesIO(content)))
    for kept in range(700, len(content) - 60, 97):
        with pytest.raises(InputError, match="cut off"):
            load_picture(content[:kept])


def test_the_real_photo_that_lacks_its_last_bytes(data):
    assert load_picture(data / "faults" / "last-bytes-missing.jpg").size == (550, 668)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_png_may_hold_megabytes_of_xmp(face, compressed):
    text = PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "<rdf:li>edit</rdf:li>" * 150_000, zip=compressed)
    content = saved(Image.fromarray(np.rot90(face)), "PNG", pnginfo=text, exif=oriented(6))
    assert error(load_picture(content), face) == 0
    with pytest.raises(InputError, match="cut off"):
        load_picture(content[:-900])


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("kind", ["<u1", "<u2"])
def test_a_tiff_whose_zero_is_white_is_no_negative(face, kind, compression):
    tifffile, file = pytest.importorskip("tifffile"), BytesIO()
    values = (255 - face).astype(kind) * (np.iinfo(kind).max // 255)
    tifffile.imwrite(file, values, photometric="miniswhite", compression=compression)
    assert error(load_picture(file.getvalue()), face) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
def test_orientation_and_xmp_are_kept(face, kind):
    packet, text = b"<x:xmpmeta xmlns:x='adobe:ns:meta/'/>", PngInfo()
    text.add_itxt("XML:com.adobe.xmp", packet.decode())
    exif = oriented(6)
    if kind == "TIFF":
        exif[700] = packet
    picture = load_picture(saved(Image.fromarray(face), kind, exif=exif.tobytes(), xmp=packet, pnginfo=text))
    assert (picture.orientation, picture.xmp, picture.size) == (6, packet, (112, 92))
    plain = load_picture(saved(Image.fromarray(face), kind))
    assert (plain.orientation, plain.xmp) == (1, None)


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("JPEG", "RGB", {}),
        ("JPEG", "RGB", {"keep_rgb": True}),
        ("JPEG", "CMYK", {}),
        ("JPEG", "L", {}),
        ("PNG", "P", {}),
    ],
)
def test_decoding_in_colour_gives_the_same_grey_and_pillows_colours(kind, mode, options):
    content = saved(Image.fromarray(astronaut()).convert(mode), kind, exif=oriented(6), **options)
    picture = load_picture(content, colour=True)
    np.testing.assert_array_equal(picture.grey, load_picture(content).grey)
    expected = ImageOps.exif_transpose(Image.open(BytesIO(content))).convert("RGB")
    np.testing.assert_array_equal(picture.rgb(), expected)
    np.testing.assert_allclose(picture.colour_at(1).convert("RGB"), expected, atol=2)


def test_bytes_past_the_limit_are_refused(face, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    with pytest.raises(LimitError):
        load_picture(encode_png(face))


def test_resize_does_not_alias(face):
    stripes = np.tile(np.array([0, 255], np.uint8), (90, 45))
    assert np.abs(resize(stripes, (30, 30))[2:-2, 2:-2] - 127.5).max() < 4
    assert resize(face, (92, 112)) is face
