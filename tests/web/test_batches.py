import gc
import weakref

import pytest

from eigenfaces.web import Limits, batches
from tests.web.serving import enroll, files, identify, opened, photo_of, refused, saved, serving, wait_until


def open_batch(client, *pictures):
    route = f"/api/batches/{client.post('/api/batches').json()['id']}"
    for number, picture in enumerate(pictures):
        client.put(f"{route}/{number}", files=files(picture)).raise_for_status()
    return route


def answers(matches):
    return [(match["box"], match["name"], pytest.approx(match["score"], abs=1e-4)) for match in matches]


def test_a_photo_gives_its_matches_and_a_thumbnail(reader, cast):
    photo = ("two.png", saved(photo_of(cast["Ada"][0], cast["Ben"][0])))
    reply = reader.put(f"{open_batch(reader)}/7", files=files(photo)).json()
    assert (reply["size"], opened(reply["thumbnail"]).size) == ([640, 480], (320, 240))
    assert answers(reply["matches"]) == answers(identify(reader, photo).json())


def test_after_a_change_a_batch_answers_as_if_it_were_sent_again(client, gallery, cast):
    # Two photos with one file name are still two photos, so both may show Dee.
    pictures = [
        ("a.pgm", cast[name][at].read_bytes()) for name, at in (("Dee", 0), ("Dee", 1), ("stranger", 0))
    ]
    route = open_batch(client, *pictures, wall := ("wall.png", saved(photo_of())))
    gallery.enroll("Eve", cast["stranger"][:2])
    now = client.get(route).json()
    assert [matches[0]["name"] for matches in now.values()] == ["Dee", "Dee", "Eve", None]
    assert list(map(answers, now.values())) == [
        answers(identify(client, each).json()) for each in (*pictures, wall)
    ]
    gallery.forget("Dee")
    assert "Dee" not in client.get(route).text


def test_photos_sent_to_a_new_gallery_are_kept_if_it_cuts_them_alike(empty, cast):
    photo = ("a.png", saved(photo_of(cast["Ada"][0])))
    route = open_batch(empty, photo, cast["Ada"][1])
    enroll(empty, "Ada", photo, photos=True).raise_for_status()
    now = empty.get(route).json()
    assert list(now) == ["0"]  # the other was taken for a ready-made crop
    assert answers(now["0"]) == answers(identify(empty, photo).json())


def test_faces_go_when_a_batch_is_deleted_or_left_unused(gallery, cast, monkeypatch):
    kept = weakref.WeakValueDictionary()

    def look(*arguments, look=batches._identify):
        photo, shown = look(*arguments)
        kept[id(photo)] = photo.matches[0]
        return photo, shown

    monkeypatch.setattr(batches, "_identify", look)
    with serving(gallery) as client:
        route = open_batch(client, cast["Cy"][0])
        assert len(kept) == 1
        assert client.delete(route).status_code == 204
        refused(client.get(route), 404, "no such batch")
        wait_until(lambda: (gc.collect(), not kept)[1])
    with serving(gallery, limits=Limits(batch_seconds=2)) as client:
        route = open_batch(client, cast["Cy"][0])
        wait_until(lambda: (gc.collect(), not kept)[1])
        refused(client.get(route), 404, "expired")


def test_batches_and_their_faces_are_limited(gallery, cast):
    with serving(gallery, limits=Limits(sessions=2, batch_faces=2)) as client:
        first, second = open_batch(client, cast["Cy"][0]), open_batch(client, cast["Cy"][1])
        refused(client.post("/api/batches"), 503, "limit of 2")
        refused(client.put(f"{second}/1", files=files(cast["Cy"][2])), 413, "at most 2 faces")
        assert client.put(f"{second}/0", files=files(cast["Cy"][2])).is_success
        client.delete(first)
        assert client.put(f"{second}/1", files=files(cast["Cy"][2])).is_success
