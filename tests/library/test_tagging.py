import re

import numpy as np
import pytest
from PIL import Image

from eigenfaces import Gallery, Library
from tests.library.exiftool import exiftool, read_tags, write_regions
from tests.library.roll import HEIGHT, TILE, each

# Where the roll's photos of one person have the face.
SIZE, AREA = (TILE, HEIGHT), (76 / TILE, 104 / HEIGHT, 0.4, 0.42)
# What undoes each EXIF orientation.
STORING = dict(enumerate([None, "FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM", "TRANSPOSE"], 1))
STORING |= {6: "ROTATE_90", 7: "TRANSVERSE", 8: "ROTATE_270"}


def region_names(path):
    return [region["Name"] for region in read_tags(path).get("RegionInfo", {}).get("RegionList", [])]


def people(gallery):
    return {person.name: person.images for person in gallery.people()}


def test_regions_lie_on_the_stored_face_in_every_orientation_and_are_read_back(named, tmp_path, method):
    for orientation, turn in STORING.items():
        image = named.image(("Ada", 1))
        image = image.transpose(Image.Transpose[turn]) if turn else image
        (exif := Image.Exif())[0x0112] = orientation
        image.save(named.folder / f"turned-{orientation}.png", exif=exif)
    named.scan()
    turned = [face for face in named.library.find("Ada") if "turned" in face.file]
    assert len(turned) == 8
    named.library.confirm([face.id for face in turned], "Ada")
    assert not named.library.tag().failures
    for face in turned:
        info, stored = read_tags(f"{face.file}.xmp")["RegionInfo"], np.asarray(Image.open(face.file))[..., 0]
        assert (info["AppliedToDimensions"]["H"], info["AppliedToDimensions"]["W"]) == stored.shape
        area = info["RegionList"][0]["Area"]
        rows, columns = np.nonzero(stored != 45)
        assert area["X"] * stored.shape[1] == pytest.approx(columns.mean(), abs=14)
        assert area["Y"] * stored.shape[0] == pytest.approx(rows.mean(), abs=14)
    with Gallery(tmp_path / "second.gallery", method=method) as gallery:
        Library(gallery).scan(named.folder)
        assert [
            face.box for face in Library(gallery).find("Ada") if "turned" in face.file and face.is_confirmed
        ] == [face.box for face in turned]


def test_names_from_sidecars_and_photos_are_enrolled_once(roll):
    write_regions(roll.folder / "2020/Ada-0.jpg.xmp", SIZE, {"Ada": AREA})
    write_regions(roll.folder / "2020/Ada-2.xmp", SIZE, {"Ada": AREA, "Nobody": (0.9, 0.9, 0.1, 0.1)})
    write_regions(roll.folder / "2020/Bob-0.jpg", SIZE, {"Bob": AREA}, "-XMP:Subject=beach")
    assert roll.scan().tagged == 3
    assert people(roll.gallery) == {"Ada": 2, "Bob": 1}
    roll.gallery.rename("Ada", "Ada L")
    write_regions(roll.folder / "2021/Ada-1.jpg.xmp", SIZE, {"Ada": AREA})
    exiftool("-overwrite_original", "-XMP:Rating=3", roll.folder / "2020/Ada-0.jpg.xmp")
    assert roll.scan().tagged == 1
    assert list(people(roll.gallery)) == ["Ada L", "Bob"]
    roll.library.tag()
    assert sorted(read_tags(roll.folder / "2020/Bob-0.jpg.xmp")["Subject"]) == ["Bob", "beach"]
    roll.gallery.forget("Bob")
    exiftool("-overwrite_original", "-XMP:Rating=3", roll.folder / "2020/Bob-0.jpg.xmp")
    roll.scan()
    assert list(people(roll.gallery)) == ["Ada L"]


def test_forget_erases_a_name_that_an_interrupted_scan_had_yet_to_enrol(roll):
    def interrupt(stage, done, total):
        if stage == "Scanning" and done == total:
            raise KeyboardInterrupt

    # The gallery's pictures are unlike the tagged face, so only the tag says whose that is.
    roll.gallery.enroll("Lovelace", [roll.image(("Eve", number)) for number in range(3)])
    write_regions(roll.folder / "2020/Ada-0.jpg.xmp", SIZE, {"Lovelace": AREA})
    with pytest.raises(KeyboardInterrupt):
        roll.scan(progress=interrupt)
    roll.gallery.forget("Lovelace")
    assert b"Lovelace" not in roll.gallery.path.read_bytes()
    assert (roll.scan().tagged, people(roll.gallery)) == (0, {})


def test_a_tag_that_is_corrected_elsewhere_moves_but_never_overrules_the_user(named):
    named.library.confirm([named.face("Ada-2").id], "Ada")
    named.library.reject([named.face("Bob-0").id], "Bob")
    for stem, name in ("Ada-0", "Eve"), ("Ada-2", "Eve"), ("Bob-0", "Bob"):
        write_regions(named.folder / f"2020/{stem}.jpg.xmp", SIZE, {name: AREA})
    named.scan()
    assert [named.face(stem).name for stem in ("Ada-0", "Ada-2", "Bob-0")] == ["Eve", "Ada", None]
    write_regions(named.folder / "2020/Ada-0.jpg.xmp", SIZE, {"Ada": AREA})
    named.scan()
    assert (list(people(named.gallery)), named.found("Ada")) == (["Ada", "Bob"], each("Ada", range(5)))


@pytest.mark.parametrize("loses_mark", [False, True])
def test_our_own_sidecars_enrol_nobody(named, loses_mark):
    assert len(named.library.tag().written) == 9
    assert (named.library.tag().written, named.library.tag().unchanged) == ([], 9)
    for sidecar in named.folder.rglob("*.xmp") if loses_mark else ():
        sidecar.write_text(
            re.sub("<eigenfaces:Written.*</eigenfaces:Written>", "", sidecar.read_text("utf-8")), "utf-8"
        )
    named.gallery.rename("Ada", "Ada L")
    named.gallery.forget("Bob")
    before = people(named.gallery)
    assert named.scan().tagged == 0
    assert people(named.gallery) == before


def test_tagging_again_follows_renames_and_forgets(named):
    named.library.tag()
    named.gallery.rename("Ada", "Countess")
    named.gallery.forget("Bob")
    named.library.tag()
    assert region_names(named.folder / "2020/Ada-0.jpg.xmp") == ["Countess"]
    assert read_tags(named.folder / "2020/Ada-0.jpg.xmp")["Subject"] == ["Countess"]
    assert b"Bob" not in (named.folder / "2020/Bob-0.jpg.xmp").read_bytes()


def test_what_cannot_be_tagged_safely_is_left_and_named(named):
    broken, changed = named.folder / "2020/Ada-0.jpg.xmp", named.add("2020/Ada-2.jpg", ("Cal", 0))
    broken.write_bytes(b"<x:xmpmeta")
    (named.folder / "2020/Ada-4.jpg").chmod(0o640)
    report = named.library.tag()
    assert [failure.message.split(": ")[0] for failure in report.failures] == [str(broken), str(changed)]
    assert (broken.read_bytes(), len(report.written)) == (b"<x:xmpmeta", 7)
    assert (named.folder / "2020/Ada-4.jpg.xmp").stat().st_mode & 0o777 == 0o640
    assert not list(named.folder.rglob(".*"))
