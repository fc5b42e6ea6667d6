"""A real server on a free loopback port, and the pictures that the tests send it."""

import base64
import io
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
from PIL import Image

from eigenfaces.web import create_app
from eigenfaces.web.server import listen, server_for, url_of

TOKEN = "a-token-for-the-tests"


@contextmanager
def serving(gallery, **options):
    """A client of the gallery's service."""
    server = server_for(create_app(gallery, **options))
    with listen("127.0.0.1", 0, None) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(
                base_url=url_of(listener), trust_env=False, verify=False, timeout=120
            ) as client:
                wait_until(lambda: server.started)
                yield client
        finally:
            server.should_exit = True
            thread.join()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.005)


def files(*pictures):
    """The form's `image` fields, from paths and (name, content) pairs."""
    return [
        ("image", (each.name, each.read_bytes()) if isinstance(each, Path) else each) for each in pictures
    ]


def enroll(client, name, *pictures, **fields):
    return client.post("/api/people", data={"name": name, **fields}, files=files(*pictures))


def identify(client, *pictures, **fields):
    return client.post("/api/identify", data=fields, files=files(*pictures))


def names(client):
    return [person["name"] for person in client.get("/api/people").json()]


def refused(reply, status, cause):
    assert reply.status_code == status, reply.text
    assert cause in reply.json()["message"]


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def opened(data_url):
    return Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2])))


def photo_of(*paths):
    """A 640x480 scene with these crops side by side, each at twice its size."""
    scene = Image.new("L", (640, 480), 70)
    for place, path in enumerate(paths, 1):
        centre = 640 * (2 * place - 1) // (2 * len(paths))
        scene.paste(Image.open(path).resize((184, 224), Image.Resampling.BICUBIC), (centre - 92, 128))
    return scene


def counts(client):
    return {person["name"]: person["images"] for person in client.get("/api/people").json()}


def wait_for_scan(client):
    wait_until(lambda: not client.get("/api/health").json()["scan"]["running"])
