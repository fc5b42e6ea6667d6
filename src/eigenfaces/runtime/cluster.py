"""Running tasks on Dask workers, as `Workers`."""

import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from eigenfaces.errors import EigenfacesError, InputError
from eigenfaces.extras import require

if TYPE_CHECKING:
    from distributed import Client, Future

_ANSWER_SECONDS = 10
_WORKER_SECONDS = 60
_SHARD_PICTURES = 256
_config_lock = threading.Lock()


@dataclass(frozen=True)
class Cluster:
    """A Dask client's workers, with at most two tasks a worker thread in flight."""

    client: "Client"
    is_remote: ClassVar[bool] = True

    @property
    def count(self) -> int:
        return max(1, sum(self.client.nthreads().values()))

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        limit = 2 * self.count
        # As a task of its own, the function and any model in it travel once and outlive a worker's death.
        shared = self._submit(_Opaque(function).content)
        pending: deque[Future] = deque()
        try:
            for item in items:
                pending.append(self._submit(_apply, shared, _Opaque(item)))
                if len(pending) >= limit:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            if self.client.status == "running":
                self.client.cancel([shared, *pending])

    def spread(self, work: Callable[[Sequence[Any]], Iterable[Any]], items: Sequence[Any]) -> Iterator[Any]:
        shards = (
            [_with_absolute_path(item) for item in items[start : start + _SHARD_PICTURES]]
            for start in range(0, len(items), _SHARD_PICTURES)
        )
        return chain.from_iterable(self.map(partial(_listed, work), shards))

    def _submit(self, *call: Any) -> "Future":
        import dask

        # Tasks carry models and batches by design, so Dask's warning against large graphs does not apply.
        # The lock keeps two threads from restoring each other's setting.
        with _config_lock, dask.config.set({"distributed.admin.large-graph-warning-threshold": "4GB"}):
            return self.client.submit(*call, pure=False)


def _with_absolute_path(item: Any) -> Any:
    """A path, or a named tuple whose `image` is one, made absolute: a worker has its own working folder."""
    if isinstance(getattr(item, "image", None), Path):
        return item._replace(image=item.image.absolute())
    return item.absolute() if isinstance(item, Path) else item


def _listed(work: Callable[[Sequence[Any]], Iterable[Any]], shard: Sequence[Any]) -> list[Any]:
    return list(work(shard))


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
def connect(spec: "str | Client") -> Iterator[Cluster]:
    """The workers of "local" (new ones, on loopback), of a scheduler's address or of a client."""
    require("cluster", "running on a cluster")
    from concurrent.futures import CancelledError

    from dask.system import CPU_COUNT
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    with ExitStack() as stack:
        if isinstance(spec, Client):
            client = spec
        elif isinstance(spec, str):
            client = stack.enter_context(local_cluster(CPU_COUNT) if spec == "local" else _joined(spec))
        else:
            raise InputError(f'{spec!r} is no cluster; give "local", a scheduler\'s address or a Dask client')
        try:
            _wait_for_workers(client, 1)
            yield Cluster(client)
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
