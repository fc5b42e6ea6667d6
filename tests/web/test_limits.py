import json
import select
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from eigenfaces.web import Limits
from tests.web.serving import identify, refused, serving, wait_until

FORM = {"Content-Type": "multipart/form-data; boundary=b"}
PART = b'--b\r\nContent-Disposition: form-data; name="image"; filename="a"\r\n\r\n'


@contextmanager
def begun(client, length):
    """An upload that has declared its length and sent only its start."""
    with closing(HTTPConnection(client.base_url.host, client.base_url.port, timeout=60)) as connection:
        connection.request("POST", "/api/identify", PART, FORM | {"Content-Length": str(length)})
        yield connection


def test_a_declared_size_is_refused_before_it_is_sent(reader):
    with begun(reader, 2**30 + 1) as upload:
        reply = upload.getresponse()
        assert (reply.status, "1,024 MiB" in json.load(reply)["message"]) == (413, True)


def test_sizes_and_counts(gallery, cast):
    with serving(gallery, limits=Limits(request_bytes=200_000, request_files=2)) as client:
        chunks = iter([PART, *[bytes(50_000)] * 5])
        refused(client.post("/api/identify", content=chunks, headers=FORM), 413, "200,000 bytes")
        refused(identify(client, *cast["Cy"][:3]), 413, "Too many files")
        refused(client.patch("/api/people?name=Ada", json={"new_name": "x" * 70_000}), 413, "65,536 bytes")
        assert identify(client, *cast["Cy"][:2]).is_success


def test_hundreds_of_pictures_in_one_request(reader, cast):
    assert [match["name"] for match in identify(reader, *[cast["Cy"][4]] * 300).json()] == ["Cy"] * 300


def test_a_full_service_refuses_and_recovers(gallery, cast):
    for limits in (Limits(requests=1), Limits(held_bytes=50_000)):
        with serving(gallery, limits=limits) as client:
            with begun(client, 45_000):
                wait_until(lambda: identify(client, cast["Cy"][4]).status_code == 503)
                assert identify(client, cast["Cy"][4]).headers["retry-after"] == "1"
            wait_until(lambda: identify(client, cast["Cy"][4]).is_success)


def test_stalled_and_trickling_uploads_are_dropped(gallery):
    with serving(gallery, limits=Limits(pause_seconds=0.2)) as client:
        with begun(client, 300) as upload:
            assert upload.getresponse().status == 408
        with begun(client, 300) as upload:
            while not select.select([upload.sock], [], [], 0.05)[0]:
                upload.send(b"x")
            assert upload.getresponse().status == 408
