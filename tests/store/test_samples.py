"""Galleries stored by each released format must open whole, and answer as they did."""

import json
import zipfile
from pathlib import Path

import pytest

from eigenfaces import Gallery
from eigenfaces.methods import METHOD_NAMES
from eigenfaces.store.database import FORMAT_VERSION
from tests.generated import pictures_of

KEPT = (
    "method",
    "mode",
    "size",
    "people",
    "images",
    "learned",
    "counter_examples",
    "sightings",
    "false_accept_rate",
)


@pytest.mark.parametrize("method", METHOD_NAMES)
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_gallery_opens_whole(tmp_path, version, method):
    with zipfile.ZipFile(Path(__file__).parents[1] / f"samples/galleries-v{version}.zip") as archive:
        archive.extractall(tmp_path)
    expected = json.loads((tmp_path / f"{method}.json").read_text())
    with Gallery(tmp_path / f"{method}.gallery", create=False) as gallery:
        summary = gallery.summary()
        assert [summary[key] for key in KEPT] == [expected["summary"][key] for key in KEPT]
        assert list(map(list, gallery.people())) == expected["people"]
        for name, sums in expected["pixel_sums"].items():
            assert [picture.crop.sum() for picture in gallery.pictures(name)] == sums
        for file, answer in expected["answers"].items():
            found = gallery.identify(tmp_path / file)[0].to_json() | {"file": None}
            for key in ("score", "threshold", "residual"):
                assert found.pop(key) == pytest.approx(answer.pop(key), rel=1e-3, abs=1e-3)
            assert found == answer

        gallery.enroll("new", pictures_of(7, 3))
        gallery.forget("Zoë")
        assert gallery.identify(tmp_path / "probe-0.png")[0].nearest == "Ada"
