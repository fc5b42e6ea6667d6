import unicodedata

import numpy as np
import pytest
from PIL import Image

from eigenfaces import Gallery
from tests.web.serving import (
    counts,
    enroll,
    files,
    identify,
    names,
    opened,
    photo_of,
    refused,
    saved,
    serving,
)


def test_an_enrolment_takes_effect_at_once(client, cast):
    assert enroll(client, "Eve", *cast["stranger"][:4]).json()["added"] == {"Eve": 4}
    assert client.get("/api/people").json()[-1] == {"name": "Eve", "images": 4}
    assert identify(client, cast["stranger"][0]).json()[0]["name"] == "Eve"


def test_awkward_names_work_in_every_route(client, cast):
    name, probe = "Ada", files(cast["Ada"][0])
    for new_name in ("..", "AC/DC", "../../a\\b", "50%2F+&#?=;", "李 Zoë", "محمد", '<b>"x"</b>', "null"):
        assert client.patch("/api/people", params={"name": name}, json={"new_name": new_name}).is_success
        name = new_name
        assert name in names(client)
        assert enroll(client, name, cast["Ada"][0]).json()["duplicates"] == [cast["Ada"][0].name]
        assert len(client.get("/api/pictures", params={"name": name}).json()) == 4
        assert client.post("/api/verify", data={"name": name}, files=probe).json()["name"] == name
        assert client.post("/api/explain", data={"name": name}, files=probe).json()[0]["subject"] == name
    client.patch("/api/people", params={"name": name}, json={"new_name": "../."})
    assert client.delete("/api/people", params={"name": "../."}).json() == {"forgotten": 4}


def test_composed_and_decomposed_names_are_one_person(empty, cast):
    decomposed = unicodedata.normalize("NFD", "Zoë")
    enroll(empty, "Zoë", cast["Ada"][0])
    enroll(empty, decomposed, (f"{decomposed} 李.pgm", cast["Ada"][1].read_bytes()))
    assert empty.get("/api/people").json() == [{"name": "Zoë", "images": 2}]
    assert empty.get("/api/pictures", params={"name": decomposed}).json()[1]["source"].endswith(" 李.pgm")


@pytest.mark.parametrize(("name", "cause"), [(" ", "empty"), ("a\x1b[2J", "control"), ("x" * 201, "longer")])
def test_unusable_names(reader, cast, name, cause):
    refused(enroll(reader, name, cast["stranger"][0]), 422, cause)
    refused(reader.patch("/api/people", params={"name": "Ada"}, json={"new_name": name}), 422, cause)


def test_a_name_that_is_not_unicode(reader):
    body, kind = rb'{"new_name": "\ud800"}', {"Content-Type": "application/json"}
    assert reader.patch("/api/people?name=Ada", content=body, headers=kind).status_code in (400, 422)


def test_a_taken_name_needs_merge(client):
    refused(client.patch("/api/people?name=Ada", json={"new_name": "Ben"}), 409, "merge")
    assert client.patch("/api/people?name=Ada", json={"new_name": " Ben ", "merge": True}).json() == {
        "name": "Ben"
    }
    assert client.get("/api/people").json()[0] == {"name": "Ben", "images": 8}


def test_pictures_are_listed_and_removed(client, cast):
    (second,) = client.get("/api/pictures?name=Ada&offset=1&limit=1").json()
    assert second["source"] == cast["Ada"][1].name
    assert np.array_equal(opened(second["crop"]), Image.open(cast["Ada"][1]))
    refused(client.delete("/api/pictures", params={"name": "Ben", "id": second["id"]}), 404, "no picture")
    assert client.delete("/api/pictures", params={"name": "Ada", "id": second["id"]}).json() == {
        "forgotten": 1
    }
    assert second not in client.get("/api/pictures?name=Ada").json()


def test_an_enrolment_is_undone_by_its_ids(client, cast):
    ids = enroll(client, "Cy", *cast["Cy"][3:6]).json()["pictures"]["Cy"]
    assert client.delete("/api/pictures", params={"name": "Cy", "id": ids}).json() == {"forgotten": 2}
    assert [each["source"] for each in client.get("/api/pictures?name=Cy").json()] == [
        path.name for path in cast["Cy"][:4]
    ]


def test_a_dry_run_stores_nothing(reader, cast):
    assert enroll(reader, "Eve", *cast["stranger"][:2], dry_run=True).json()["added"] == {"Eve": 2}
    assert "Eve" not in names(reader)


def test_a_name_that_differs_by_case_gets_a_note(client, cast):
    assert "differ only by case" in enroll(client, "ada", cast["stranger"][0]).json()["notes"][0]


def test_a_picture_is_moved(client):
    picture = client.get("/api/pictures?name=Ada").json()[0]
    moving = {"params": {"name": "Ada", "id": picture["id"]}, "json": {"new_name": " Eve "}}
    assert client.patch("/api/pictures", **moving).json() == {"name": "Eve"}
    assert client.get("/api/pictures?name=Eve").json() == [picture] and counts(client)["Ada"] == 3
    refused(client.patch("/api/pictures", **moving), 404, "no picture")


def test_a_slip_forgets_nobody(reader):
    refused(reader.delete("/api/people"), 422, "name")
    refused(reader.delete("/api/pictures?name=Ada"), 422, "id")
    refused(reader.delete("/api/people?name=Ada&id=1"), 422, "id")
    refused(reader.delete("/api/people?name=ada"), 404, "nobody named")
    assert len(names(reader)) == 4


def test_a_forgotten_person_is_in_no_reply(client, gallery, cast):
    def everything():
        replies = [client.get(f"/api/{route}") for route in ("people", "space")]
        replies += [
            identify(client, cast["Dee"][0], top=9),
            client.post("/api/explain", files=files(cast["Dee"][0])),
        ]
        assert all(reply.headers["cache-control"] == "no-store" for reply in replies)
        return ['"Dee"' in reply.text for reply in replies]

    assert all(everything())
    with Gallery(gallery.path) as other:
        other.forget("Dee")
    assert not any(everything())
    refused(client.get("/api/pictures?name=Dee"), 404, "nobody named")


def test_one_face_of_a_group_photo(client, cast):
    photo = ("two.png", saved(photo_of(cast["Ada"][0], cast["stranger"][0])))
    refused(enroll(client, "Eve", photo), 422, "2 faces")
    box = max(match["box"] for match in identify(client, photo).json())
    refused(enroll(client, "Eve", photo, box="0,0,5,5"), 422, "no face lies at")
    refused(enroll(client, "Eve", photo, box="1,2,3"), 422, "x,y,width,height")
    assert enroll(client, "Eve", photo, box=str(box)).json()["added"] == {"Eve": 1}
    assert [match["box"] for match in identify(client, photo).json() if match["name"] == "Eve"] == [box]


def test_camera_frames_without_a_face_do_not_start_a_gallery_of_crops(empty, cast):
    frames = [(f"{level}.png", saved(Image.new("L", (640, 480), level))) for level in (20, 30, 40)]
    refused(reply := enroll(empty, "Ada", *frames, photos=True), 422, "no face was found")
    assert "--" not in reply.json()["message"]  # a client has no command line
    assert enroll(empty, "Ada", ("a.png", saved(photo_of(cast["Ada"][0]))), photos=True).is_success
    assert empty.get("/api/health").json()["mode"] == "photos"


def test_the_hint_yields_to_the_gallery(tmp_path, cast):
    with Gallery(tmp_path / "g", crops=True) as gallery, serving(gallery) as client:
        assert enroll(client, "Ada", cast["Ada"][0], photos=True).is_success
        assert gallery.framing.mode == "crops"
