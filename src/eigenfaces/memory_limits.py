"""The limits on this process's memory, and the least that each kind of work needs under them.

BLAS and OpenCV crash when an allocation fails, so too low a limit is refused before they are loaded.
"""

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from eigenfaces.errors import LimitError


class Amounts(NamedTuple):
    """One number for each of the three ways in which a system counts a process's memory."""

    address_space: float
    data: float
    resident: float


_LIMIT_NAMES = ("ulimit -v", "ulimit -d", "its container or cgroup")
# In megabytes, on one thread, with a margin. "base" is any command; the others are extras.
_LEAST = {
    "base": Amounts(350, 250, 200),
    "plots": Amounts(400, 300, 250),
    "photos": Amounts(750, 450, 400),
    "video": Amounts(950, 550, 400),
    "web": Amounts(1100, 600, 400),
    "fast": Amounts(2500, 1200, 700),
}
_A_THREAD = Amounts(1200, 600, 350)
_ROOT = Path("/")


def limits() -> Amounts:
    """In bytes; infinite where there is no limit."""
    if sys.platform != "linux":  # other systems do not enforce these
        return Amounts(float("inf"), float("inf"), float("inf"))
    import resource

    soft = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    address_space, data = (float("inf") if size == resource.RLIM_INFINITY else size for size in soft)
    return Amounts(address_space, data, _cgroup_limit())


def require_memory(work: str, purpose: str) -> None:
    """Raise an error if a limit is below the least that "base" work, or work with this extra, needs."""
    for limit, least, name in zip(limits(), _LEAST.get(work, _LEAST["base"]), _LIMIT_NAMES, strict=True):
        if limit < least * 1e6:
            raise LimitError(
                f"{purpose} needs at least {least:,} MB of memory, "
                f"but this process is held to {limit // 1e6:,.0f} MB by {name}; raise that limit"
            )


def has_memory_for(extra: str) -> bool:
    """Whether the limits leave room for an extra that work can do without."""
    return all(limit >= least * 1e6 for limit, least in zip(limits(), _LEAST[extra], strict=True))


def affordable_threads(wanted: int) -> int:
    """As many of the threads as the limits have room for. Each may hold a large photo and the networks."""
    shares = (limit / (each * 1e6) for limit, each in zip(limits(), _A_THREAD, strict=True))
    return max(1, int(min(wanted, *shares)))


def free_memory() -> float:
    """The bytes that the limits still leave for arrays."""
    if min(allowed := limits()) == float("inf"):
        return float("inf")
    import resource

    size, resident, _, _, _, data, _ = map(int, Path("/proc/self/statm").read_text().split())
    used = Amounts(*(pages * resource.getpagesize() for pages in (size, data, resident)))
    # BLAS's buffers, and the stacks and heaps of further threads, are yet to come.
    reserve = Amounts(40e6, 40e6, 10e6) if affordable_threads(2) == 1 else Amounts(*(x / 5 for x in allowed))
    left = (limit - taken - min(kept, 2e9) for limit, taken, kept in zip(allowed, used, reserve, strict=True))
    return max(0, min(left))


@cache
def _cgroup_limit() -> float:
    """The lowest limit of this process's cgroup and of those above it, in version 1 or 2."""
    lowest, groups = float("inf"), []
    with suppress(OSError):
        groups = (_ROOT / "proc/self/cgroup").read_text().splitlines()
    for _, controllers, group in (line.split(":", 2) for line in groups):
        if controllers in ("", "memory"):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                # A container sees only part of the path, and "max" is no limit.
                with suppress(OSError, ValueError):
                    size = int((_ROOT / "sys/fs/cgroup" / controllers / folder / name).read_text())
                    lowest = min(lowest, size if size < 1 << 60 else lowest)
    return lowest
