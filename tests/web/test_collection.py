import shutil
import threading

from eigenfaces import Gallery, Library
from tests.web.serving import names, opened, photo_of, refused, serving, wait_for_scan


def faces(client, **album):
    return client.get("/api/collection/faces", params=album).raise_for_status().json()


def edit(client, **wish):
    return client.post("/api/collection/edits", json=wish)


def first_group(client):
    return client.get("/api/collection").json()["groups"][0]["id"]


def test_a_scan_is_reported_without_paths(scanned, tmp_path):
    health, found = scanned.get("/api/health"), scanned.get("/api/collection").json()
    assert health.json()["scan"]["problems"][-1] == "cut.jpg: the file is empty"
    assert (found["faces"], [group["faces"] for group in found["groups"]]) == (9, [5, 4])
    listed = faces(scanned, group=found["groups"][0]["id"])
    assert sorted(face["file"] for face in listed) == [f"Ada-{shot}.png" for shot in range(5)]
    assert faces(scanned, group=found["groups"][0]["id"], offset=1, limit=2) == listed[1:3]
    assert tmp_path.name not in health.text


def test_only_scanned_photos_are_served(scanned, tmp_path, cast):
    first, second, third, *_ = faces(scanned, group=first_group(scanned))
    assert scanned.get("/api/collection/photo", params={"face": first["id"]}).json()["size"] == [640, 480]
    thumbnails = scanned.get("/api/collection/thumbnails", params={"face": [first["id"], 999]}).json()
    assert {face: opened(url).format for face, url in thumbnails.items()} == {str(first["id"]): "JPEG"}

    refused(scanned.get("/api/collection/photo?face=999"), 404, "no face")
    refused(scanned.get("/api/collection/photo", params={"face": str(cast["Ada"][0])}), 422, "face: ")
    photo_of(cast["Dee"][0]).save(tmp_path / "roll" / second["file"])
    (tmp_path / "roll" / third["file"]).unlink()
    for face in (second, third):
        refused(reply := scanned.get("/api/collection/photo", params={"face": face["id"]}), 404, face["file"])
        assert tmp_path.name not in reply.text


def test_edits_take_effect_and_are_undone(scanned):
    group = first_group(scanned)
    naming = edit(scanned, action="name", group=group, name="Ada").json()
    assert (naming["faces"], names(scanned)) == (5, ["Ada"])
    doubted = faces(scanned, name="Ada")[-1]["id"]
    rejection = edit(scanned, action="reject", faces=[doubted], name="Ada").json()
    assert doubted not in [face["id"] for face in faces(scanned, name="Ada")]
    assert scanned.delete(f"/api/collection/edits/{rejection['id']}").status_code == 204
    assert len(faces(scanned, name="Ada")) == 5
    assert scanned.delete(f"/api/collection/edits/{naming['id']}").status_code == 204
    assert (names(scanned), len(faces(scanned, group=group))) == ([], 5)
    refused(scanned.delete(f"/api/collection/edits/{naming['id']}"), 404, "no such edit")
    refused(edit(scanned, action="name", name="Ada"), 422, "needs a group")
    refused(edit(scanned, action="confirm", faces=[999], name="Ada"), 404, "no face")


def test_another_scan_finds_new_photos(scanned, tmp_path):
    before = scanned.get("/api/health").json()
    shutil.copy(tmp_path / "roll" / "private" / "Cy-0.png", tmp_path / "roll")
    assert scanned.post("/api/collection/scan").status_code == 204
    wait_for_scan(scanned)
    after = scanned.get("/api/health").json()
    assert scanned.get("/api/collection").json()["faces"] == 10
    assert after["collection_revision"] != before["collection_revision"]
    assert after["revision"] == before["revision"]


def test_without_a_folder_nothing_is_scanned(reader):
    assert reader.get("/api/collection").json() == {"photos": 0, "faces": 0, "people": [], "groups": []}
    refused(reader.post("/api/collection/scan"), 404, "without a folder")


def test_a_scan_shows_its_progress_and_stops_with_the_service(tmp_path, monkeypatch):
    has_begun = threading.Event()

    def endless(*_, progress, **__):
        while True:
            progress("Scanning", 3, 8)
            has_begun.set()
            threading.Event().wait(0.01)

    monkeypatch.setattr(Library, "scan", endless)
    with Gallery(tmp_path / "g") as gallery, serving(gallery, scan=tmp_path) as client:
        assert has_begun.wait(60)
        assert {"running": True, "done": 3, "total": 8}.items() <= client.get("/api/health").json()[
            "scan"
        ].items()
    assert "scan" not in [thread.name for thread in threading.enumerate()]
