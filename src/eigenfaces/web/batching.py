"""Judging the faces of several waiting requests in one pass.

Judging is many small array operations, and the threads hand the interpreter's lock over at each. A batch
takes as many hand-overs as one face does. No request waits for a batch to fill.
"""

import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from itertools import groupby, islice
from typing import NamedTuple

from eigenfaces.gallery import Gallery
from eigenfaces.imaging.framing import Face
from eigenfaces.recognition.identification import find_faces
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.web.uploads import Upload

_BATCH_REQUESTS = 8
_BATCH_SECONDS = 0.05  # so that large photos do not wait for each other


class _Request(NamedTuple):
    upload: Upload
    top: int
    reply: Future[list[Match]]


class _Framed(NamedTuple):
    request: _Request
    snapshot: Snapshot
    faces: list[tuple[str, Face]]


class Batcher:
    """Gives the answers of `Gallery.identify`. Call `work` once for each `add`, on any thread."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._waiting: deque[_Request] = deque()

    def add(self, upload: Upload, top: int) -> Future[list[Match]]:
        request = _Request(upload, top, Future())
        self._waiting.append(request)
        return request.reply

    def work(self) -> None:
        """Answer the oldest request, if an earlier call has not, and some that wait behind it."""
        framed = list(islice(self._framed(), _BATCH_REQUESTS))
        for _, alike in groupby(framed, key=lambda each: (id(each.snapshot), each.request.top)):
            self._judge(list(alike))

    def _framed(self) -> Iterator[_Framed]:
        deadline = time.monotonic() + _BATCH_SECONDS
        while request := self._next():
            try:
                # Taken anew for each, so that a request sees every change acknowledged before it was sent.
                snapshot, name = self._gallery.snapshot(), request.upload.name
                faces = [(name, face) for face in find_faces(snapshot, request.upload, name)]
            except Exception as error:
                request.reply.set_exception(error)
            else:
                yield _Framed(request, snapshot, faces)
            if time.monotonic() > deadline:
                return

    def _next(self) -> _Request | None:
        try:
            while not (request := self._waiting.popleft()).reply.set_running_or_notify_cancel():
                pass
        except IndexError:
            return None
        return request

    def _judge(self, batch: list[_Framed]) -> None:
        faces = [face for each in batch for face in each.faces]
        try:
            matches = iter(batch[0].snapshot.matches(faces, batch[0].request.top))
        except Exception:  # A writer overtook the snapshot, or one request is at fault.
            for each in batch:
                self._answer_alone(each.request)
        else:
            for request, _, own in batch:
                nothing = [Match(request.upload.name, None, "not_a_face")]
                request.reply.set_result(list(islice(matches, len(own))) or nothing)

    def _answer_alone(self, request: _Request) -> None:
        try:
            request.reply.set_result(self._gallery.identify(request.upload.picture(), top=request.top))
        except Exception as error:
            request.reply.set_exception(error)
