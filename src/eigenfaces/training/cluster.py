"""Running tasks on Dask workers, behind the interface of the built-in `map`."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from eigenfaces.errors import InputError
from eigenfaces.extras import require
from eigenfaces.linalg.rows import Mapper

if TYPE_CHECKING:
    from distributed import Client, Future

_WAIT_SECONDS = 30


@dataclass(frozen=True)
class ClusterMapper:
    """A lazy, ordered `map` on a cluster, with at most two tasks a worker thread in flight."""

    client: "Client"

    @property
    def width(self) -> int:
        """How many tasks run at once."""
        return max(1, sum(self.client.nthreads().values()))

    def __call__(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        import cloudpickle

        limit = 2 * self.width
        # As a task of its own the function, with any model it holds, travels once and survives a worker's death.
        shared = self.client.submit(cloudpickle.loads, cloudpickle.dumps(function), pure=False)
        pending: deque[Future] = deque()
        try:
            for item in items:
                pending.append(self.client.submit(_apply, shared, _Opaque(item), pure=False))
                if len(pending) >= limit:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            self.client.cancel([shared, *pending])


class _Opaque:
    """Hides an item from Dask, which would search lists and tuples for tasks and rebuild dataclasses."""

    def __init__(self, item: Any) -> None:
        self.item = item


def _apply(function: Callable[[Any], Any], wrapped: _Opaque) -> Any:
    return function(wrapped.item)


@contextmanager
def connect(spec: "str | Client | None") -> Iterator[Mapper]:
    """A mapper for "local" (new workers on loopback), a scheduler's address, a client, or None (no cluster)."""
    if spec is None:
        yield map
        return
    require("cluster", "running on a cluster")
    from distributed import Client, LocalCluster

    if not isinstance(spec, str):
        yield ClusterMapper(spec)
    elif spec == "local":
        with (
            LocalCluster(
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                threads_per_worker=1,
                scheduler_kwargs={"dashboard": False},
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            yield ClusterMapper(client)
    else:
        try:
            client = Client(spec, timeout=_WAIT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"{spec}: no Dask scheduler answers at this address") from error
        with client:
            yield ClusterMapper(client)
