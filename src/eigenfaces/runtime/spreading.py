"""Running the same work on a list of pictures here, or in shards on a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from eigenfaces.runtime.threads import Mapper

Result = TypeVar("Result")

_SHARD_PICTURES = 256


def mapper_for(cluster: Any) -> AbstractContextManager[Mapper]:
    """`cluster` is None, "local", a scheduler's address or a Dask client."""
    if cluster is None:
        return nullcontext(map)
    from eigenfaces.runtime.cluster import connect

    return connect(cluster)


def spread(
    work: Callable[[Sequence[Any]], Iterable[Result]], items: Sequence[Any], mapper: Mapper
) -> Iterator[Result]:
    """The results of `work(items)`. Items are named tuples with an `image`, which workers read themselves."""
    if mapper is map:
        return iter(work(items))
    shards = (
        [_anchored(item) for item in items[start : start + _SHARD_PICTURES]]
        for start in range(0, len(items), _SHARD_PICTURES)
    )
    return chain.from_iterable(mapper(partial(_finished, work), shards))


def _anchored(item: Any) -> Any:
    # A worker has a working folder of its own.
    return item._replace(image=item.image.absolute()) if isinstance(item.image, Path) else item


def _finished(work: Callable[[Sequence[Any]], Iterable[Result]], shard: Sequence[Any]) -> list[Result]:
    return list(work(shard))
