"""Former names, until their importers have moved to `parallel`, `blas` and `workers`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from eigenfaces.runtime.blas import serial_blas
from eigenfaces.runtime.parallel import ordered_map, thread_count

__all__ = ["Mapper", "ThreadMapper", "serial_blas", "thread_count"]

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@dataclass(frozen=True)
class ThreadMapper:
    width: int

    def __call__(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        return ordered_map(function, items, threads=self.width)
