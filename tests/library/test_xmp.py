import numpy as np
import pytest
from PIL import Image, ImageOps

from eigenfaces.errors import InputError
from eigenfaces.library.areas import Area, area_of, stored_size
from eigenfaces.library.xmp import Packet, Region
from eigenfaces.store.collection_photos import Geometry
from tests.library.exiftool import exiftool, read_tags, write_regions

SIZE = 400, 300
LEFT, RIGHT = Area(0.25, 0.5, 0.2, 0.3), Area(0.75, 0.5, 0.2, 0.3)
# Fields as attributes and structs as descriptions, which is how Exiv2, and so digiKam, writes them.
EXIV2 = b"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><!-- a remark -->
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"
    xmlns:dc="http://purl.org/dc/elements/1.1/" dc:subject="beach"/>
  <rdf:Description rdf:about="" xmlns:digiKam="http://www.digikam.org/ns/1.0/"
    xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/"
    xmlns:stArea="http://ns.adobe.com/xmp/sType/Area#">
   <digiKam:TagsList><rdf:Seq><rdf:li>Family/Bo</rdf:li></rdf:Seq></digiKam:TagsList>
   <mwg-rs:Regions><rdf:Description><mwg-rs:RegionList><rdf:Bag>
    <rdf:li><rdf:Description mwg-rs:Name="Bo" mwg-rs:Type="Face">
     <mwg-rs:Area stArea:x="0.75" stArea:y="0.5" stArea:w="0.2" stArea:h="0.3" stArea:unit="normalized"/>
    </rdf:Description></rdf:li>
    <rdf:li><rdf:Description mwg-rs:Name="Rex" mwg-rs:Type="Pet">
     <mwg-rs:Area stArea:x="0.5" stArea:y="0.9" stArea:w="0.1" stArea:h="0.1" stArea:unit="normalized"/>
    </rdf:Description></rdf:li>
   </rdf:Bag></mwg-rs:RegionList></rdf:Description></mwg-rs:Regions>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>"""


def written(content, regions, gallery="one"):
    packet = Packet(content) if content else Packet()
    packet.write(gallery, regions, SIZE)
    return packet.to_bytes()


def tags_of(content, tmp_path):
    (tmp_path / "read.xmp").write_bytes(content)
    return read_tags(tmp_path / "read.xmp")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_area_lies_on_the_stored_pixels_that_pillow_turns_into_the_box(orientation):
    stored = np.zeros((300, 400), np.uint8)
    stored[30:90, 240:340] = 255
    image = Image.fromarray(stored)
    image.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(image)
    left, top, right, bottom = upright.getbbox()
    geometry = Geometry(*upright.size, orientation)
    assert area_of([left, top, right - left, bottom - top], geometry) == (0.725, 0.2, 0.25, 0.2)
    assert stored_size(geometry) == SIZE


def test_exiftool_reads_regions_and_keywords_and_names_stay_text(tmp_path):
    name = 'Zoë <b>&amp; "O\'Neil"]]> 李'
    tags = tags_of(written(None, [Region(name, LEFT)]), tmp_path)
    assert tags["RegionInfo"] == {
        "AppliedToDimensions": {"W": 400, "H": 300, "Unit": "pixel"},
        "RegionList": [
            {
                "Name": name,
                "Type": "Face",
                "Area": {"X": 0.25, "Y": 0.5, "W": 0.2, "H": 0.3, "Unit": "normalized"},
            }
        ],
    }
    assert tags["Subject"] == tags["PersonInImage"] == [name]
    assert exiftool("-validate", "-s3", tmp_path / "read.xmp").strip() == b"OK"


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_all_else_in_a_sidecar_is_kept_and_our_part_can_be_taken_back(encoding, tmp_path):
    original = EXIV2.decode().replace("UTF-8", encoding).encode(encoding)
    content = written(original, [Region("Ada/B", LEFT), Region("Not Bo", RIGHT)])
    tags = tags_of(content, tmp_path)
    assert [region["Name"] for region in tags["RegionInfo"]["RegionList"]] == ["Bo", "Rex", "Ada/B"]
    assert (tags["Rating"], tags["Subject"]) == (4, ["beach", "Ada/B"])
    assert tags["TagsList"] == ["Family/Bo", "People/Ada B"]
    assert b"<!-- a remark -->" in content
    assert Packet(content).write("one", [Region("Ada/B", LEFT)], SIZE) is None
    content = written(content, [])
    assert b"Ada" not in content
    assert Packet(content).given_regions("one", SIZE) == [Region("Bo", RIGHT)]


def test_only_names_that_somebody_gave_elsewhere_are_read_back(tmp_path):
    sidecar = tmp_path / "a.jpg.xmp"
    sidecar.write_bytes(written(None, [Region("Ada", LEFT, is_guess=True), Region("Bo", RIGHT)]))
    exiftool("-overwrite_original", "-XMP:Rating=3", sidecar)
    assert Packet(sidecar.read_bytes()).given_regions("one", SIZE) == []
    assert Packet(sidecar.read_bytes()).given_regions("two", SIZE) == [Region("Bo", RIGHT)]
    write_regions(sidecar, SIZE, {"Cy": LEFT, "Bo": RIGHT})
    assert Packet(sidecar.read_bytes()).given_regions("one", SIZE) == [Region("Cy", LEFT)]


def test_two_galleries_leave_each_others_regions(tmp_path):
    content = written(written(None, [Region("Ada", LEFT, True)]), [Region("Bo", RIGHT, True)], "two")
    tags = tags_of(written(content, []), tmp_path)
    assert [region["Name"] for region in tags["RegionInfo"]["RegionList"]] == tags["Subject"] == ["Bo"]


def test_regions_of_windows_of_placeholders_and_of_a_picture_since_cropped(tmp_path):
    info = "{Regions=[{PersonDisplayName=Ada,Rectangle=0.125|, 0.25|, 0.25|, 0.5}]}"
    exiftool(f"-XMP-MP:RegionInfoMP={info}", tmp_path / "windows.xmp")
    windows = Packet((tmp_path / "windows.xmp").read_bytes())
    assert windows.given_regions("one", SIZE) == [Region("Ada", Area(0.25, 0.5, 0.25, 0.5))]
    write_regions(tmp_path / "a.xmp", SIZE, {"Unknown": LEFT, "Bo": RIGHT})
    packet = Packet((tmp_path / "a.xmp").read_bytes() + b"\0\0")
    assert packet.given_regions("one", (800, 600)) == [Region("Bo", RIGHT)]
    assert packet.given_regions("one", (300, 300)) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not well-formed"),
        (EXIV2[:-40], "not well-formed"),
        (b"<html/>", "not XMP"),
        (EXIV2.replace(b"<x:xmpmeta", b'<!DOCTYPE x [<!ENTITY a "b">]><x:xmpmeta'), "document type"),
    ],
)
def test_what_is_not_plain_xmp_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        Packet(content)
