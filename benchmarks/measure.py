"""What the benchmarks share: options, timing, peak memory and the table of results."""

import argparse
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

# These hold OpenBLAS to an older processor's kernels, or make Python compile every import anew.
_DISTORTING = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")


def parser(description: str | None, *, needs_data: bool = True) -> argparse.ArgumentParser:
    """A parser with `--data`. Call it first: it restarts a benchmark that the environment would distort."""
    if any(name in os.environ for name in _DISTORTING):
        clean = {name: value for name, value in os.environ.items() if name not in _DISTORTING}
        sys.exit(subprocess.call([sys.executable, *sys.orig_argv[1:]], env=clean))
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--data", type=Path, required=needs_data, help="the folder of data sets")
    return options


def median_time(
    work: Callable[[], object], repeats: int = 5, *, calls: int = 1, warm_up: bool = True
) -> float:
    """Median seconds a call, over `repeats` timings of `calls` calls each."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        times.append((time.perf_counter() - start) / calls)
    return statistics.median(times)


@dataclass(frozen=True)
class Run:
    """One call's result, its time, and the process's resident bytes before it and at their highest."""

    result: Any
    seconds: float
    before: int
    peak: int


def watch(work: Callable[[], Any]) -> Run:
    """Call once while sampling resident memory, which counts mapped files and the libraries' own buffers."""
    process, done = psutil.Process(), threading.Event()
    before = peak = process.memory_info().rss

    def sample() -> None:
        nonlocal peak
        while not done.wait(0.005):
            peak = max(peak, process.memory_info().rss)

    sampler = threading.Thread(target=sample)
    sampler.start()
    start = time.perf_counter()
    try:
        result = work()
        seconds = time.perf_counter() - start
    finally:
        done.set()
        sampler.join()
    return Run(result, seconds, before, max(peak, process.memory_info().rss))


@dataclass(frozen=True)
class Row:
    """One line of results. Build it with `faster`, `at_least` or `at_most`."""

    work: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"


def faster(work: str, ours: float, peer_name: str, peer: float, target: float | None = None) -> Row:
    """Our seconds against a peer's; the target is how many times faster ours must be."""
    goal, met = ("", None) if target is None else (f"≥ {target:g}x", peer / ours >= target)
    return Row(work, duration(ours), f"{peer_name} {duration(peer)}", f"{peer / ours:.2f}x", goal, met)


def at_least(work: str, value: float, target: float, unit: str = "", peer: str = "") -> Row:
    return Row(work, f"{value:.4g}{unit}", peer, target=f"≥ {target:g}{unit}", met=bool(value >= target))


def at_most(work: str, value: float, target: float, unit: str = "", peer: str = "") -> Row:
    return Row(work, f"{value:.4g}{unit}", peer, target=f"≤ {target:g}{unit}", met=bool(value <= target))


def print_table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    """Print a Markdown table whose columns line up."""
    table = [header, *lines]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    for line in table:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)) + " |")


def report(rows: Iterable[Row]) -> None:
    """Print rows as a table."""
    verdicts = {True: "yes", False: "NO", None: ""}
    print_table(
        ("Work", "Ours", "Peer", "Ratio", "Target", "Met"),
        ((row.work, row.ours, row.peer, row.ratio, row.target, verdicts[row.met]) for row in rows),
    )
