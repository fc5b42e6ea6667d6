"""Where work runs: on this process's threads, or on a cluster, behind one small interface."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from eigenfaces.runtime.parallel import Item, Result, ordered_map, thread_count


class Workers(Protocol):
    """`Threads`, or a `runtime.cluster.Cluster`."""

    is_remote: ClassVar[bool]  # whether tasks are pickled, and run in other processes

    @property
    def count(self) -> int:
        """How many tasks run at once."""

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """One task for each item, started a little ahead of the reader. Results come in order."""

    def spread(
        self, work: Callable[[Sequence[Any]], Iterable[Result]], items: Sequence[Any]
    ) -> Iterator[Result]:
        """The results of `work(items)`, for work that runs its own threads. A cluster takes it in shards."""


@dataclass(frozen=True)
class Threads:
    """So many threads of this process; by default as many as BLAS may use."""

    limit: int | None = None
    is_remote: ClassVar[bool] = False

    @property
    def count(self) -> int:
        return self.limit or thread_count()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return ordered_map(function, items, threads=self.count)

    def spread(
        self, work: Callable[[Sequence[Any]], Iterable[Result]], items: Sequence[Any]
    ) -> Iterator[Result]:
        return iter(work(items))


THREADS = Threads()


def workers_for(cluster: Any) -> AbstractContextManager[Workers]:
    """`cluster` is None for this process's threads, "local", a scheduler's address or a Dask client."""
    if cluster is None:
        return nullcontext(THREADS)
    from eigenfaces.runtime.cluster import connect

    return connect(cluster)
