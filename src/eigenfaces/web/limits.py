"""How much the service takes on, and refusing the rest before it costs memory."""

import asyncio
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eigenfaces.web.problems import problem

# For a body that holds no pictures, and for each text field beside pictures.
MAX_TEXT_BYTES = 2**16


@dataclass(frozen=True)
class Limits:
    """The pixels and bytes of one picture are limited where it is decoded, as for every other caller."""

    request_bytes: int = 2**30
    request_files: int = 2000
    held_bytes: int = 2**31  # the uploads of all unanswered requests
    requests: int = 512  # being received, waiting or running
    changes: int = 128  # of those, the ones that wait to write
    pause_seconds: float = 30  # how far a body may fall behind `bytes_per_second`
    bytes_per_second: int = 4096
    sessions: int = 32  # open batches, and as many cameras
    batch_faces: int = 10_000  # in all batches together; a photo without a face counts as one
    batch_seconds: float = 300  # how long an unused batch is kept
    camera_seconds: float = 30
    undo_seconds: float = 1800  # how long an edit of the collection can be taken back


def busy(cause: str) -> HTTPException:
    return HTTPException(503, f"the service is full: {cause}; try again shortly", {"Retry-After": "1"})


def is_upload(headers: Headers) -> bool:
    return headers.get("content-type", "").lower().startswith("multipart/form-data")


class Admission:
    """Counts open requests and their bytes. It runs on the event loop alone, so it needs no lock."""

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits = app, limits
        self._requests = self._held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limits, headers = self._limits, Headers(scope=scope)
        if self._requests >= limits.requests:
            full = busy(f"{limits.requests} requests are open")
            return await problem(full.status_code, full.detail, full.headers)(scope, receive, send)
        clock = asyncio.get_running_loop().time
        declared, deadline = int(headers.get("content-length", 0)), clock() + limits.pause_seconds
        received = reserved = 0
        is_complete = False

        def reserve(size: int) -> None:
            nonlocal reserved
            if size > reserved:
                self._check_size(size, headers)
                if self._held + size - reserved > limits.held_bytes:
                    raise busy(f"it holds {_amount(limits.held_bytes)} of uploads at most")
                self._held += size - reserved
                reserved = size

        async def receive_within_limits() -> Message:
            nonlocal received, deadline, is_complete
            if is_complete:
                return await receive()
            reserve(declared)
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(
                    408, "the upload stalled or is too slow; send it again", {"Connection": "close"}
                ) from None
            size = len(message.get("body", b""))
            received, is_complete = received + size, not message.get("more_body")
            deadline = min(deadline + size / limits.bytes_per_second, clock() + limits.pause_seconds)
            reserve(received)  # a chunked body declares no length
            return message

        self._requests += 1
        try:
            await self._app(scope, receive_within_limits, send)
        finally:
            self._requests -= 1
            self._held -= reserved

    def _check_size(self, size: int, headers: Headers) -> None:
        if is_upload(headers) and size > self._limits.request_bytes:
            limit = _amount(self._limits.request_bytes)
            raise HTTPException(413, f"the upload is past the limit of {limit}; send it in several requests")
        if not is_upload(headers) and size > MAX_TEXT_BYTES:
            raise HTTPException(413, f"a body without pictures is limited to {_amount(MAX_TEXT_BYTES)}")


def _amount(count: int) -> str:
    return f"{count >> 20:,} MiB" if count >= 2**20 else f"{count:,} bytes"
