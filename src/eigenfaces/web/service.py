"""The gallery behind the routes, and the threads that work on it while the event loop receives."""

import asyncio
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from eigenfaces.gallery import Gallery
from eigenfaces.library.library import Library
from eigenfaces.recognition.snapshot import Snapshot, until_current
from eigenfaces.runtime.blas import serial_blas
from eigenfaces.runtime.parallel import usable_cores
from eigenfaces.web.limits import Limits, busy

Result = TypeVar("Result")


class Service:
    """Queries share several threads. Slow work has threads of its own, so that it holds up no query.

    One makes the changes. Another reads the scanned collection, which may first judge and group all faces.
    """

    def __init__(self, gallery: Gallery, limits: Limits) -> None:
        self.gallery, self.limits, self.library = gallery, limits, Library(gallery)
        self._readers = ThreadPoolExecutor(max(2, usable_cores()), "query")
        self._writer = ThreadPoolExecutor(1, "change")
        self._browser = ThreadPoolExecutor(1, "collection")
        self._changes = 0
        self._run_id = secrets.token_hex(4)  # the next run at this address may serve another gallery

    async def query(self, work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._readers.submit(_with_serial_blas, work))

    async def query_snapshot(self, work: Callable[[Snapshot], Result]) -> Result:
        """A query that sees one state of the gallery, and starts again if that state is replaced."""
        return await self.query(lambda: until_current(lambda: work(self.gallery.snapshot())))

    async def browse(self, work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._browser.submit(_with_serial_blas, work))

    async def change(self, work: Callable[[], Result]) -> Result:
        if self._changes >= self.limits.changes:
            raise busy(f"{self._changes} changes are waiting")
        self._changes += 1
        try:
            return await asyncio.wrap_future(self._writer.submit(_with_serial_blas, work))
        finally:
            self._changes -= 1

    def revision(self, snapshot: Snapshot) -> str:
        """A text that differs after any change to the people or the model, from any process."""
        return f"{self._run_id}-{snapshot.revision}"

    def close(self) -> None:
        for threads in (self._readers, self._browser, self._writer):
            threads.shutdown(cancel_futures=True)


def _with_serial_blas(work: Callable[[], Result]) -> Result:
    # Requests already fill the cores. BLAS's own threads would spend half of the time spinning.
    with serial_blas():
        return work()


def app_state(name: str) -> Any:
    """A dependency that gives a route what `create_app` stored under this name."""

    async def get(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(get)


Served = Annotated[Service, app_state("service")]
