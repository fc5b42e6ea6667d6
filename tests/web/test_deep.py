"""The service on real photos, with the networks."""

import pytest

from eigenfaces import Gallery
from tests.web.serving import enroll, files, identify, names, opened, refused, serving


@pytest.fixture
def photos(data, sface):
    return [sorted(folder.iterdir()) for folder in sorted((data / "web").iterdir())[:6]]


@pytest.mark.parametrize(("method", "features"), [(None, None), ("subspaces", "deep")])
def test_enrol_identify_and_explain(tmp_path, photos, method, features):
    with Gallery(tmp_path / "g", method=method, features=features) as gallery, serving(gallery) as client:
        for name, own in zip(("Ada", "Ben", "Cy"), photos, strict=False):
            assert enroll(client, name, *own[:3]).json()["added"] == {name: 3}
        health = client.get("/api/health").json()
        assert (health["method"], health["features"], health["mode"]) == (method or "deep", "deep", "photos")
        assert opened(client.get("/api/pictures?name=Ben").json()[0]["portrait"]).mode == "RGB"
        member, stranger = identify(client, photos[1][9], photos[5][9]).json()
        assert (member["name"], stranger["name"]) == ("Ben", None) and stranger["reason"]
        (why,) = client.post("/api/explain", files=files(photos[1][9])).json()
        assert why["neighbours"][0]["score"] == pytest.approx(member["score"], abs=1e-3)
        assert opened(why["pictures"]["regions"]).mode == "RGB"


def test_several_people_are_not_enrolled_under_one_name(empty, photos):
    refused(enroll(empty, "staff", *[own[0] for own in photos]), 422, "several people")
    assert names(empty) == []
