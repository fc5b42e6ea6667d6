"""What `identify --learn` adds to the people enrolled, and whom it opens, on digits and on faces."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks import measure
from eigenfaces import Gallery

ROUNDS = 4


def learned(method: str, members: Mapping[str, Sequence], probes: Sequence[tuple[str, object]]) -> list[str]:
    """A table row. The probes, (label, image), come in a seeded order over several runs."""
    added, opened = Counter(), {}
    with Gallery(":memory:", method=method) as gallery:
        gallery.enroll_all(members)
        for run in np.array_split(np.random.default_rng(0).permutation(len(probes)), ROUNDS):
            # The largest face of each picture is the one that its label is about.
            matches = [gallery.identify(probes[index][1])[0] for index in run]
            for index, match in zip(run, gallery.learn(matches), strict=True):
                if match.learned in members:
                    added[match.learned == probes[index][0]] += 1
                elif match.learned:
                    opened.setdefault(match.learned, Counter())[probes[index][0]] += 1
    own = sum(label in members for label, _ in probes)
    shown = [labels.most_common(1)[0] for labels in opened.values()]
    pictures = sum(labels.total() for labels in opened.values())
    return [
        f"{added[True]} of {added.total()}",
        f"{added[True] / own:.0%}",
        f"{len(opened)} for {len({label for label, _ in shown})}",
        f"{sum(count for _, count in shown)} of {pictures}",
        str(sum(label in members for label, _ in shown)),
    ]


def rows(data: Path, digit: int) -> Iterator[list[str]]:
    with np.load(data / "mnist.npz") as mnist:
        members = {str(digit): mnist["train_images"][mnist["train_labels"] == digit][:100]}
        chosen = np.random.default_rng(0).permutation(len(mnist["test_labels"]))[:1000]
        digits = list(zip(map(str, mnist["test_labels"][chosen]), mnist["test_images"][chosen], strict=True))
    for method in ("subspaces", "eigenfaces", "fisherfaces", "local"):
        yield [f"MNIST, 100 of the digit {digit}", method, *learned(method, members, digits)]
    for name, methods in (("att", ("local", "subspaces")), ("web", ("deep", "local"))):
        folders = sorted(path for path in (data / name).iterdir() if path.is_dir())[:20]
        pictures = {folder.name: sorted(folder.iterdir()) for folder in folders}
        members = {label: paths[:3] for label, paths in list(pictures.items())[:10]}
        probes = [(label, path) for label, paths in pictures.items() for path in paths[3:]]
        for method in methods:
            yield [f"{name}, 10 members of 3, 10 strangers", method, *learned(method, members, probes)]


if __name__ == "__main__":
    parser = measure.parser(__doc__)
    parser.add_argument("--digit", type=int, default=2, help="the MNIST class to enrol")
    options = parser.parse_args()
    header = [
        "Additions right",
        "Members' probes added",
        "People opened",
        "Their pictures right",
        "Members reopened",
    ]
    measure.print_table(["Gallery", "Method", *header], rows(options.data, options.digit))
