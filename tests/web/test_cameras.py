from eigenfaces.web import Limits
from tests.web.serving import enroll, files, photo_of, refused, saved, serving


def open_camera(client):
    return f"/api/cameras/{client.post('/api/cameras').json()['id']}"


def test_a_name_needs_a_track_and_goes_when_it_is_forgotten(empty, cast):
    frame = ("frame.png", saved(photo_of(cast["Ada"][0])))
    enroll(empty, "Ada", frame, photos=True)
    route, other = open_camera(empty), open_camera(empty)

    def push(route, seconds):
        (face,) = empty.post(route, data={"seconds": seconds}, files=files(frame)).json()
        return face

    faces = [push(route, tenths / 10) for tenths in range(4)]
    assert [face["name"] for face in faces] == [None, None, "Ada", "Ada"]
    assert faces[0]["reason"] and len({face["track"] for face in faces}) == 1
    assert push(other, 0.4)["name"] is None
    empty.delete("/api/people?name=Ada")
    assert "Ada" not in push(route, 0.4).values()


def test_cameras_are_limited_and_closed(gallery, cast):
    with serving(gallery, limits=Limits(sessions=1)) as client:
        route, frame = open_camera(client), files(cast["Ada"][0])
        refused(client.post("/api/cameras"), 503, "limit of 1")
        refused(client.post(route, data={"seconds": "nan"}, files=frame), 422, "seconds")
        assert client.delete(route).status_code == 204
        refused(client.post(route, data={"seconds": 0}, files=frame), 404, "no such camera")
        assert client.post("/api/cameras").is_success
