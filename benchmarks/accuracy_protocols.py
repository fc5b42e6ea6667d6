"""The benchmark's protocols. Each picture is cut once, and every recogniser gets the same crops."""

import os
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from eigenfaces.evaluation.cutting import Cut, Cutter
from eigenfaces.evaluation.results import Result
from eigenfaces.evaluation.rounds import run_splits
from eigenfaces.evaluation.splits import Splits
from eigenfaces.imaging.framing import Framing
from eigenfaces.imaging.networks import NETWORKS
from eigenfaces.methods import DEFAULT_METHOD
from eigenfaces.recognition.settings import Settings
from eigenfaces.sources.inputs import gather


class Protocol:
    """`enrolled`, `probes` and `strangers` are indices into `pictures`."""

    def __init__(self, data: Path, name: str) -> None:
        self.name, self.folder = name, data / "protocols" / name
        self.pictures = []
        self.enrolled, self.probes = self._add("enroll.csv"), self._add("probe.csv")
        self.strangers = self._add("strangers.csv") if (self.folder / "strangers.csv").exists() else []
        self._cutter = Cutter(self.pictures)
        self._results: dict[str, Result] = {}

    def _add(self, name: str) -> list[int]:
        listed, start = gather(self.folder / name), len(self.pictures)
        if listed.failures:
            raise SystemExit(listed.failures[0].message)
        self.pictures += listed.pictures
        return list(range(start, len(self.pictures)))

    def by_name(self, indices: Sequence[int]) -> dict[str, list[int]]:
        owned: dict[str, list[int]] = {}
        for index in indices:
            owned.setdefault(self.pictures[index].label, []).append(index)
        return owned

    @cached_property
    def framing(self) -> Framing:
        return self._cutter.framing(self.enrolled, Settings())

    @cached_property
    def people(self) -> dict[str, dict[int, np.ndarray]]:
        """Each person's crops by index, in the list's order, without the photos that a gallery refuses."""
        people: dict[str, dict[int, np.ndarray]] = {}
        for index, cut in self._cutter.enrolled(self.enrolled, self.framing).items():
            people.setdefault(cut.sample.label, {})[index] = cut.sample.crop
        return people

    def cuts(self, indices: Sequence[int]) -> list[Cut]:
        cuts = self._cutter.probes(indices, self.framing)
        if len(cuts) < len(indices):
            raise SystemExit(f"{self.name}: {len(indices) - len(cuts)} pictures cannot be read")
        return list(cuts.values())

    def result(self, method: str = DEFAULT_METHOD) -> Result:
        """The whole protocol, with default settings."""
        if method not in self._results:
            self._results[method] = self.run(self.enrolled, self.probes + self.strangers, method)
        return self._results[method]

    def run(self, enrolled: Sequence[int], asked: Sequence[int], method: str = DEFAULT_METHOD) -> Result:
        """What `eigenfaces evaluate --probes` gives for some of the pictures."""
        everything = np.arange(len(self.pictures))
        splits = Splits(np.isin(everything, asked) - 1, np.isin(everything, enrolled), self.name)
        result = run_splits(self._cutter, splits, [Settings(method)]).results[0]
        if len(result.trials) < len(asked):
            raise SystemExit(
                f"{self.name}: {len(asked) - len(result.trials)} probes are unreadable or enrolled"
            )
        return result


@cache
def protocol(data: Path, name: str) -> Protocol:
    return Protocol(data, name)


def use_yunet(data: Path) -> None:
    """Take the detector from the data folder, unless the environment names a copy."""
    os.environ.setdefault("EIGENFACES_YUNET", str(data / "models" / NETWORKS["yunet"].file_name))
