"""Accuracy of our methods beside OpenCV's three on the standard protocols, and further checks of `local`."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benchmarks import accuracy_defaults as defaults
from benchmarks import accuracy_opencv as opencv
from benchmarks.accuracy_protocols import Protocol, protocol
from benchmarks.face_sets import use_networks
from benchmarks.measure import Row, parser, print_table, report
from eigenfaces.evaluation import evaluate_pairs
from eigenfaces.methods import METHOD_NAMES

# `local`'s per cent nearest right, then right above the score that 1% of strangers pass.
TARGETS = {
    "att-5": (98.5,),
    "att-1": (87,),
    "att-open": (98, 90),
    "yaleb-light": (98,),
    "lfw-158": (90, 65),
    "lfw-pairs": (86,),
}
PROMISES = {
    "strangers": defaults.strangers,
    "no-faces": defaults.no_faces,
    "real-faces": defaults.real_faces,
    "grown": defaults.grown,
    "cascade": defaults.cascade,
}
RIVALS = (*opencv.RECOGNISERS, *(name for name in METHOD_NAMES if name != "local"))


def protocol_line(data: Path, name: str, rivals: Sequence[str]) -> list[str]:
    methods = [*(rival for rival in rivals if rival in METHOD_NAMES), "local"]
    peers = [rival for rival in rivals if rival in opencv.RECOGNISERS]
    if name == "lfw-pairs":
        evaluation = evaluate_pairs(data / "protocols/lfw-pairs.txt", data / "lfw", methods=methods)
        if evaluation.failures:
            raise SystemExit(evaluation.failures[0].message)
        results = evaluation.results
        shares = {peer: opencv.verification(peer, results[0].trials) for peer in peers}
    else:
        results = [
            (Protocol(data, name, [each]) if each == "deep" else protocol(data, name)).result(each)
            for each in methods
        ]
        shares = {peer: opencv.identification(peer, protocol(data, name)) for peer in peers}
    for result in results:
        keys = [key for key in ("accuracy", "rank_1", "identified_at_rate") if key in result.figures]
        shares[result.method] = [result.figures[key].value for key in keys]
    met = all(100 * share >= goal - 1e-9 for share, goal in zip(shares["local"], TARGETS[name], strict=True))
    return [
        name,
        *(" / ".join(f"{100 * share:.1f}" for share in shares[column]) for column in (*rivals, "local")),
        "≥ " + " / ".join(f"{goal:g}" for goal in TARGETS[name]),
        "yes" if met else "NO",
    ]


def promise_rows(data: Path, names: Iterable[str]) -> Iterator[Row]:
    for name in names:
        yield from PROMISES[name](data)


def timed(names: Iterable[str]) -> Iterator[str]:
    """Each name in turn, with progress on stderr."""
    for name in names:
        start = time.perf_counter()
        yield name
        print(f"{name}: {time.perf_counter() - start:.0f} s", file=sys.stderr)


def main() -> None:
    options = parser(__doc__)
    rows = [*TARGETS, *PROMISES]
    options.add_argument("--only", nargs="+", choices=rows, default=rows, help="the rows to measure")
    options.add_argument(
        "--rivals", nargs="*", choices=RIVALS, default=RIVALS, help="the columns beside local"
    )
    chosen = options.parse_args()
    use_networks(chosen.data)
    if names := [name for name in TARGETS if name in chosen.only]:
        columns = [f"OpenCV {rival}" if rival in opencv.RECOGNISERS else rival for rival in chosen.rivals]
        lines = [protocol_line(chosen.data, name, chosen.rivals) for name in timed(names)]
        print("Per cent nearest right / right and above the score that 1% of strangers pass.")
        if "lfw-pairs" in names:
            print(
                f"lfw-pairs: per cent of pairs right; OpenCV trains on {opencv.PAIRS_SAMPLE} pictures a fold."
            )
        print()
        print_table(("Protocol", *columns, "local", "Target", "Met"), lines)
        print(flush=True)
    if names := [name for name in PROMISES if name in chosen.only]:
        report(promise_rows(chosen.data, timed(names)))


if __name__ == "__main__":
    main()
