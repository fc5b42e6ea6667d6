import json

import pytest
from click.testing import CliRunner

from eigenfaces.cli import main
from tests.web.serving import files, identify, photo_of, refused, saved


def test_identify_gives_the_line_of_the_command(reader, original, cast):
    probe = cast["Ben"][4]
    printed = CliRunner().invoke(main, ["identify", str(original), str(probe), "--json", "--top", "2"]).stdout
    (ours,), theirs = identify(reader, probe, top=2).json(), json.loads(printed) | {"file": probe.name}
    # A sum's last digits depend on how many threads BLAS had.
    assert ours.pop("candidates") == [pytest.approx(each, abs=1e-5) for each in theirs.pop("candidates")]
    assert (ours.pop("box"), ours) == (theirs.pop("box"), pytest.approx(theirs, abs=1e-5))


def test_pictures_are_answered_in_order_and_a_bad_one_stops_nothing(reader, cast):
    reply = identify(reader, cast["Cy"][4], ("cut.jpg", b"\xff\xd8\xff"), cast["stranger"][0], cast["Ada"][0])
    assert [(match["outcome"], match["name"]) for match in reply.json()] == [
        ("known", "Cy"),
        ("error", None),
        ("unknown", None),
        ("known", "Ada"),
    ]
    assert reply.json()[1]["message"].startswith("cut.jpg: ")


def test_nothing_readable_is_an_error(reader):
    refused(identify(reader, ("a.jpg", b"")), 422, "a.jpg: the file is empty")
    refused(identify(reader, ("a.jpg", b""), ("b.txt", b"text")), 422, "b.txt: not a picture")


def test_a_group_photo_gives_a_box_for_each_face(reader, cast):
    matches = identify(reader, ("two.png", saved(photo_of(cast["Ada"][0], cast["Ben"][0])))).json()
    assert {match["nearest"]: match["box"][0] < 320 for match in matches} == {"Ada": True, "Ben": False}


def test_a_box_picks_one_face(reader, cast):
    photo = ("two.png", saved(photo_of(cast["Ada"][0], cast["Ben"][0])))
    for match in identify(reader, photo).json():
        (picked,) = identify(reader, photo, box=str(match["box"])).json()
        assert (picked["box"], picked["nearest"]) == (match["box"], match["nearest"])
    refused(identify(reader, photo, box="0,0,5,5"), 422, "no face lies at")
    refused(identify(reader, photo, photo, box="0,0,5,5"), 422, "one image")


def test_every_refusal_has_a_reason(reader, cast):
    known, *refusals = identify(
        reader, cast["Cy"][0], cast["stranger"][0], ("wall.png", saved(photo_of()))
    ).json()
    assert "reason" not in known
    assert [bool(match["reason"]) for match in refusals] == [True, True]


def test_a_new_gallery_answers_unknown(empty, cast):
    assert [match["outcome"] for match in identify(empty, cast["Ada"][0]).json()] == ["unknown"]


@pytest.mark.parametrize(("claim", "outcome"), [("Cy", "known"), ("Dee", "unknown")])
def test_verify(reader, claim, outcome, cast):
    match = reader.post("/api/verify", data={"name": claim}, files=files(cast["Cy"][4])).json()
    assert (match["outcome"], match["nearest"]) == (outcome, "Cy")


def test_verify_needs_an_enrolled_name_and_one_picture(reader, cast):
    one, two = files(cast["Cy"][4]), files(*cast["Cy"][:2])
    refused(reader.post("/api/verify", data={"name": "Eve"}, files=one), 404, "nobody named 'Eve'")
    refused(reader.post("/api/verify", data={"name": "Cy"}, files=two), 422, "one image, not 2")
    refused(reader.post("/api/verify", files=one), 422, "name: ")
