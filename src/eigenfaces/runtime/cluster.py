"""Running tasks on Dask workers, behind the interface of the built-in `map`."""

import logging
import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from eigenfaces.errors import EigenfacesError, InputError
from eigenfaces.extras import require
from eigenfaces.runtime.threads import Mapper

if TYPE_CHECKING:
    from distributed import Client, Future

_ANSWER_SECONDS = 10
_WORKER_SECONDS = 60


@dataclass(frozen=True)
class ClusterMapper:
    """A lazy, ordered `map` on a cluster, with at most two tasks a worker thread in flight."""

    client: "Client"

    @property
    def width(self) -> int:
        """How many tasks run at once."""
        return max(1, sum(self.client.nthreads().values()))

    def __call__(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        limit = 2 * self.width
        # As a task of its own, the function and any model in it travel once and outlive a worker's death.
        shared = self.client.submit(_Opaque(function).content, pure=False)
        pending: deque[Future] = deque()
        try:
            for item in items:
                pending.append(self.client.submit(_apply, shared, _Opaque(item), pure=False))
                if len(pending) >= limit:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            if self.client.status == "running":
                self.client.cancel([shared, *pending])


class _Opaque:
    """Hides an item from Dask, which would search lists and tuples for tasks and rebuild dataclasses."""

    def __init__(self, item: Any) -> None:
        self.item = item

    def content(self) -> Any:
        return self.item


def _apply(function: Callable[[Any], Any], wrapped: _Opaque) -> Any:
    return function(wrapped.item)


def is_dask_array(images: object) -> bool:
    return "dask.array" in sys.modules and isinstance(images, sys.modules["dask.array"].Array)


def cluster_for(images: object, spec: "str | Client | None") -> "str | Client | None":
    """The cluster asked for. A Dask array otherwise goes where Dask would send it: to the default client."""
    if spec is None and is_dask_array(images) and "distributed" in sys.modules:
        with suppress(ValueError):
            return sys.modules["distributed"].default_client()
    return spec


@contextmanager
def connect(spec: "str | Client | None") -> Iterator[Mapper]:
    """A mapper for "local" (new workers on loopback), a scheduler's address, a client, or None (`map`)."""
    if spec is None:
        yield map
        return
    require("cluster", "running on a cluster")
    from concurrent.futures import CancelledError

    import dask
    from dask.system import CPU_COUNT
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    with ExitStack() as stack:
        # Tasks carry models and batches by design, so Dask's advice against large graphs does not apply.
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "4GB"}))
        if isinstance(spec, Client):
            client = spec
        elif isinstance(spec, str):
            # Dask would log tracebacks of its own when the scheduler goes away.
            for log in map(
                logging.getLogger, ("distributed.batched", "distributed.client", "distributed.core")
            ):
                log.addFilter(quiet := lambda record: not record.exc_info and record.levelno > logging.INFO)
                stack.callback(log.removeFilter, quiet)
            client = stack.enter_context(local_cluster(CPU_COUNT) if spec == "local" else _joined(spec))
        else:
            raise InputError(f'{spec!r} is no cluster; give "local", a scheduler\'s address or a Dask client')
        try:
            _wait_for_workers(client, 1)
            yield ClusterMapper(client)
        except KilledWorker as error:
            raise EigenfacesError(
                "workers died on the same task again and again; give them more memory, or see their logs"
            ) from error
        except (CancelledError, CommClosedError) as error:
            raise EigenfacesError("the Dask scheduler went away; start it and run this again") from error


@contextmanager
def local_cluster(workers: int) -> Iterator["Client"]:
    """A client of so many one-thread workers on this machine, where nothing listens beyond loopback."""
    from distributed import Client, LocalCluster

    loopback = "127.0.0.1"
    with (
        LocalCluster(
            n_workers=0,
            host=loopback,
            dashboard_address=f"{loopback}:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs="error",
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        # LocalCluster's own workers would import the user's script again, and fail unless it is guarded.
        # These end by themselves within a minute if this process is killed.
        command = [sys.executable, "-P", "-m", "dask", "worker", cluster.scheduler_address]
        command += [f"--nworkers={workers}", "--nthreads=1", "--memory-limit=0", "--death-timeout=30"]
        command += [f"--host={loopback}", "--no-dashboard", f"--dashboard-address={loopback}:0"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet) as process:
            try:
                _wait_for_workers(client, workers)
                yield client
            finally:
                process.terminate()


def _joined(address: str) -> "Client":
    from distributed import Client

    try:
        return Client(address, timeout=_ANSWER_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f'{address}: no Dask scheduler answers at this address; give "local", or one like tcp://HOST:8786'
        ) from error


def _wait_for_workers(client: "Client", count: int) -> None:
    try:
        client.wait_for_workers(count, timeout=_WORKER_SECONDS)
    except TimeoutError as error:
        raise EigenfacesError(
            f"no worker joined the Dask scheduler in {_WORKER_SECONDS} s; run `dask worker ADDRESS`"
        ) from error
