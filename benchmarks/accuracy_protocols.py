"""The benchmark's protocols. Each picture is cut once, and every recogniser gets the same crops."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from eigenfaces.evaluation.contenders import Contenders
from eigenfaces.evaluation.cutting import Cut, Cuts, cut_all, usable
from eigenfaces.evaluation.results import Result
from eigenfaces.evaluation.rounds import run_splits
from eigenfaces.evaluation.splits import Splits
from eigenfaces.imaging.framing import Framing
from eigenfaces.methods import METHOD_NAMES
from eigenfaces.sources.inputs import gather

WITHOUT_NETWORK = tuple(name for name in METHOD_NAMES if name != "deep")


class Protocol:
    """`enrolled`, `probes` and `strangers` are indices into `pictures`."""

    def __init__(self, data: Path, name: str, methods: Sequence[str] = WITHOUT_NETWORK) -> None:
        self.name, self.folder = name, data / "protocols" / name
        self.pictures = []
        self.enrolled, self.probes = self._add("enroll.csv"), self._add("probe.csv")
        self.strangers = self._add("strangers.csv") if (self.folder / "strangers.csv").exists() else []
        contenders = Contenders.of(methods, None, None, False, False, None, None)
        setups, _ = contenders.for_pictures([self.pictures[index] for index in self.enrolled])
        self._setups = {setup.settings.method: setup for setup in setups}
        self.framing: Framing = setups[0].framing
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
    def _cuts(self) -> Cuts:
        return cut_all(self.pictures, list(self._setups.values()))

    @cached_property
    def people(self) -> dict[str, dict[int, np.ndarray]]:
        """Each person's crops by index, in the list's order, without the photos that a gallery refuses."""
        people: dict[str, dict[int, np.ndarray]] = {}
        for index, cut in usable(self._cuts.enrolled, self.enrolled, []).items():
            people.setdefault(cut.sample.label, {})[index] = cut.sample.crop
        return people

    def cuts(self, indices: Sequence[int]) -> list[Cut]:
        cuts = usable(self._cuts.probes, indices, [])
        if len(cuts) < len(indices):
            raise SystemExit(f"{self.name}: {len(indices) - len(cuts)} pictures cannot be read")
        return list(cuts.values())

    def result(self, method: str = "local") -> Result:
        """The whole protocol, with default settings."""
        if method not in self._results:
            self._results[method] = self.run(self.enrolled, self.probes + self.strangers, method)
        return self._results[method]

    def run(self, enrolled: Sequence[int], asked: Sequence[int], method: str = "local") -> Result:
        """What `eigenfaces evaluate --probes` gives for some of the pictures."""
        everything = np.arange(len(self.pictures))
        splits = Splits(np.isin(everything, asked) - 1, np.isin(everything, enrolled), self.name)
        result = run_splits(self.pictures, self._cuts, {None: [splits]}, [self._setups[method]]).results[0]
        if len(result.trials) < len(asked):
            raise SystemExit(
                f"{self.name}: {len(asked) - len(result.trials)} probes are unreadable or enrolled"
            )
        return result


@cache
def protocol(data: Path, name: str, methods: Sequence[str] = WITHOUT_NETWORK) -> Protocol:
    return Protocol(data, name, methods)
