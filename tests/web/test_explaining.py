import io

import numpy as np
import pytest
from PIL import Image

from tests.web.serving import files, identify, opened, photo_of, refused, saved


def test_an_explanation_is_the_match_with_its_evidence(reader, cast):
    probe = cast["Ben"][4]
    (match,), (why,) = identify(reader, probe).json(), reader.post("/api/explain", files=files(probe)).json()
    assert match.items() <= why.items()
    assert why["subject"] == why["neighbours"][0]["name"] == "Ben"
    assert why["neighbours"][0]["score"] == pytest.approx(match["score"])
    assert np.array_equal(opened(why["pictures"]["crop"]), Image.open(probe))
    assert [opened(picture).size for picture in why["pictures"].values()] == [(92, 112)] * 4


def test_one_face_of_several(reader, cast):
    photo = files(("two.png", saved(photo_of(cast["Ada"][0], cast["Ben"][0]))))
    second = reader.post("/api/explain", files=photo).json()[1]
    assert reader.post("/api/explain", data={"face": 1}, files=photo).json() == [second]
    route = f"/api/batches/{reader.post('/api/batches').json()['id']}"
    reader.put(f"{route}/0", files=photo)
    assert reader.get(f"{route}/0/1").json()["panels"] == second["panels"]
    refused(reader.get(f"{route}/0/2"), 422, "no face 2")
    refused(reader.get(f"{route}/1/0"), 404, "no photo 1")


def test_it_can_be_about_somebody_else(reader, cast):
    (why,) = reader.post("/api/explain", data={"name": "Dee"}, files=files(cast["Ben"][4])).json()
    assert (why["subject"], why["outcome"]) == ("Dee", "unknown")


def test_no_face_and_no_people(reader, empty, cast):
    (why,) = reader.post("/api/explain", files=files(("wall.png", saved(photo_of())))).json()
    assert (why["outcome"], why["pictures"], why["neighbours"]) == ("not_a_face", {}, [])
    refused(empty.post("/api/explain", files=files(cast["Ben"][4])), 404, "nobody yet")


def test_the_figure(reader, cast):
    reply = reader.post("/api/explain.png", files=files(cast["Ben"][4]))
    assert Image.open(io.BytesIO(reply.content)).get_format_mimetype() == reply.headers["content-type"]
    refused(reader.post("/api/explain.png", data={"face": 1}, files=files(cast["Ben"][4])), 422, "no face 1")


def test_a_preview_is_upright_and_small(reader):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = saved(Image.new("RGB", (2800, 2100)), "JPEG", exif=exif)
    reply = reader.post("/api/preview", files=files(("phone.jpg", photo))).json()
    assert (reply["size"], opened(reply["picture"]).size) == ([2100, 2800], (1050, 1400))
