import sqlite3

from eigenfaces.store import database
from tests.web.serving import enroll, identify, names, refused


def test_a_conflict_hides_where_the_stored_picture_came_from(reader, cast):
    stored = cast["Ada"][0]
    for reply in (enroll(reader, "Eve", stored), enroll(reader, "Eve", stored, box="0,0,92,112")):
        assert "already enrolled as Ada" in reply.json()["message"]
        assert stored.parent.parent.name not in reply.text


def test_a_full_disk_loses_nothing(client, gallery, cast, monkeypatch):
    def connect_without_room(location, connect=database.connect):
        connection = connect(location)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(database, "connect", connect_without_room)
        reply = enroll(client, "Eve", *cast["stranger"])
    refused(reply, 503, "the gallery: the disk is full")
    assert gallery.path.name not in reply.text
    assert names(client) == ["Ada", "Ben", "Cy", "Dee"]
    assert identify(client, cast["Cy"][4]).json()[0]["name"] == "Cy"


def test_a_damaged_model_is_reported_and_refit_mends_it(client, gallery):
    connection = sqlite3.connect(gallery.path, isolation_level=None)
    connection.execute("UPDATE model SET content = x'00'")
    connection.close()
    refused(client.get("/api/health"), 503, "the gallery: its model is damaged")
    assert client.post("/api/refit").status_code == 204
    assert client.get("/api/health").json()["people"] == 4


def test_a_mistaken_detector_file_is_not_named(empty, cast, monkeypatch, tmp_path):
    monkeypatch.setenv("EIGENFACES_YUNET", str(tmp_path / "missing.onnx"))
    reply = enroll(empty, "Ada", cast["Ada"][0])
    assert "EIGENFACES_YUNET" in reply.json()["message"] and "missing.onnx" not in reply.text


def test_a_bug_shows_nothing_of_itself(client, gallery, monkeypatch):
    monkeypatch.setattr(gallery, "people", lambda: {}["secret"])
    reply = client.get("/api/people")
    refused(reply, 500, "the server failed")
    assert "secret" not in reply.text


def test_wrong_routes_and_fields(reader, cast):
    refused(reader.get("/api/nothing"), 404, "Not Found")
    refused(reader.get("/api/identify"), 405, "Not Allowed")
    refused(identify(reader, cast["Cy"][4], top="many"), 422, "top: ")
    refused(reader.patch("/api/people?name=Ada", json={"name": "Eve"}), 422, "new_name: ")
