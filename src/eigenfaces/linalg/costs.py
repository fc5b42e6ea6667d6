"""Which solver is quickest for a job, and on how many threads. Work is counted in float32 multiply-adds."""

from dataclasses import replace

from eigenfaces.linalg.choice import Components
from eigenfaces.linalg.lanczos import Search
from eigenfaces.runtime.parallel import thread_count
from eigenfaces.runtime.sources import Schedule
from eigenfaces.runtime.workers import Threads

Shape = tuple[int, int]

THREAD_WORK = 1e8  # the least that is worth a thread
TASK_WORK = 5e11  # a few seconds
_ALWAYS_EXACT = 3000
_ITERATION_TOLERANCE = 1e-3


def known_count(shape: Shape, components: Components) -> int | None:
    """The most that k can be, or None while only the spectrum can tell."""
    if isinstance(components, int):
        return min(components, *shape)
    return min(shape) if components == 1 else None


def exact_work(shape: Shape) -> float:
    return min(shape) ** 2 * max(shape) / 2


def iteration_pays(shape: Shape, k: int | None, in_memory: bool) -> bool:
    """Whether iteration saves enough to do without an exact answer."""
    (count, width), size = shape, min(shape)
    if k is None or size <= _ALWAYS_EXACT:
        return size > 12_000
    vectors = 3.5 * k + 100
    iterating = vectors * (3 * count * width + 6 * vectors * width + 24 * vectors**2)
    exactly = size**2 * (0.6 * max(shape) + min(22 * k, 20 * size))
    # Its many passes count for more where each one reads a disk or crosses a network.
    return exactly > iterating * (1.3 if in_memory else 2)


def iteration_searches(shape: Shape, k: int | None, in_memory: bool) -> list[Search]:
    """Searches from the quickest to the leanest, each with all the capacity that it can use."""
    count, width = shape
    likely = likely_count(shape, k)
    # Narrow blocks take less arithmetic in all, and wide ones fewer passes.
    widest = -(-likely // 48) * 16 if in_memory else likely // 2 + 5
    searches = [
        Search(block, min(width, 4000 if k is None else 4 * k + 12 * block), _ITERATION_TOLERANCE, 0)
        for block in dict.fromkeys([min(max(16, widest), 256), min(max(8, likely // 4), 64), 8])
        if likely + 4 * block <= width
    ]
    if in_memory and count * width < 5000 * likely**2:  # a pass is as cheap as a check
        return [replace(search, first_check=3 * likely, check_growth=1.12) for search in searches]
    return searches


def likely_count(shape: Shape, k: int | None) -> int:
    return min(100, shape[1] // 5) if k is None else k


def on_threads(work: float) -> Schedule:
    """Spread a pass over as many threads as it keeps busy. With one, BLAS uses its own threads."""
    threads = min(thread_count(), int(work / THREAD_WORK)) if work >= 2 * THREAD_WORK else 1
    return Schedule(Threads(threads), threads * (int(work / (TASK_WORK * threads)) + 1) if threads > 1 else 1)
