"""Gathering one method's answers over the folds, and turning them into figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from eigenfaces.evaluation.metrics import (
    Estimate,
    equal_error_rate,
    mean_and_spread,
    roc_curve,
    share,
    share_at_rate,
)
from eigenfaces.evaluation.results import Result, Trial
from eigenfaces.recognition.settings import Settings


@dataclass
class Tally:
    """`genuine` has a score for each trial that is not a stranger's, in order."""

    settings: Settings
    trials: list[Trial] = field(default_factory=list)
    genuine: list[float] = field(default_factory=list)
    impostor: list[np.ndarray] = field(default_factory=list)
    components: int = 0
    people: int = 0
    is_promised: bool = True

    @property
    def members(self) -> list[Trial]:
        """The trials of enrolled people."""
        return [trial for trial in self.trials if not trial.is_stranger]

    @property
    def strangers(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.is_stranger]

    def identification(self, rank: int) -> Result:
        members, strangers = self.members, self.strangers
        figures = {
            "rank_1": _share(members, lambda trial: trial.rank == 1),
            f"rank_{rank}": _share(members, lambda trial: trial.rank is not None and trial.rank <= rank),
            "identified_at_rate": self._right_at_rate(),
            "known_right": _share(members, lambda trial: trial.is_right),
            "known_wrong": _share(members, lambda trial: trial.outcome == "known" and not trial.is_right),
            "strangers_named": _share(strangers, lambda trial: not trial.is_right),
            "not_a_face": _share(self.trials, lambda trial: trial.outcome == "not_a_face"),
        }
        places = np.bincount([trial.rank or 0 for trial in members], minlength=self.people + 1)
        return self._result(figures, np.cumsum(places[1:]) / len(members))

    def verification(self) -> Result:
        figures = {
            "accuracy": _share(self.trials, lambda trial: trial.is_right),
            "verified_at_rate": self._right_at_rate(),
            "not_a_face": _share(self.trials, lambda trial: trial.outcome == "not_a_face"),
        }
        return self._result(figures, np.empty(0))

    def _right_at_rate(self) -> Estimate | None:
        members, strangers = self.members, self.strangers
        if not (members and strangers):
            return None
        right = np.where([trial.is_nearest_right for trial in members], _scores(members), -np.inf)
        rate = self.settings.false_accept_rate
        return share_at_rate(right, _people(members), _scores(strangers), _people(strangers), rate)

    def _result(self, figures: dict[str, Estimate | None], ranks: np.ndarray) -> Result:
        genuine, impostor = np.array(self.genuine), np.concatenate([np.empty(0), *self.impostor])
        roc = roc_curve(genuine, impostor) if len(genuine) and len(impostor) else None
        figures["equal_error_rate"] = equal_error_rate(roc, genuine, _people(self.members)) if roc else None
        return Result(
            str(self.settings.method),
            self.settings.components,
            self.components,
            {key: figure for key, figure in figures.items() if figure},
            ranks,
            roc,
            genuine,
            impostor,
            tuple(self.trials),
            self.settings.features,
            promised_rate=self.settings.false_accept_rate if self.is_promised else None,
        )


def over_repeats(repeats: Sequence[Tally], rank: int, first: int | None) -> Result:
    """The figures are means over the repeats. The curves and the trials are pooled."""
    results = [tally.identification(rank) for tally in repeats]
    if len(results) == 1:
        return replace(results[0], first=first)
    pooled = Tally(
        repeats[0].settings,
        [replace(trial, repeat=at) for at, tally in enumerate(repeats, 1) for trial in tally.trials],
        [score for tally in repeats for score in tally.genuine],
        [scores for tally in repeats for scores in tally.impostor],
        max(tally.components for tally in repeats),
        max(tally.people for tally in repeats),
        all(tally.is_promised for tally in repeats),
    ).identification(rank)
    figures = {
        key: mean_and_spread(measured)
        for key in pooled.figures
        if (measured := [result.figures[key] for result in results if key in result.figures])
    }
    return replace(pooled, figures=figures, first=first)


def titles_of(results: Sequence[Result], rate: float, promised: float | None = None) -> dict[str, str]:
    """A heading for each of the results' figures."""
    percent = f"{100 * rate:g}%"
    titles = {
        "rank_1": "Nearest is right",
        "identified_at_rate": f"Right, at {percent} of strangers",
        "known_right": "Named rightly",
        "known_wrong": "Named wrongly",
        "strangers_named": f"Strangers named (aim {percent})" if promised else "Strangers named",
        "not_a_face": "Not a face",
        "equal_error_rate": "Equal error rate",
        "accuracy": "Pairs right",
        "verified_at_rate": f"Accepted, at {percent} of impostors",
    }
    keys = [key for result in results for key in result.figures]
    return {key: titles.get(key, f"Among the nearest {key.removeprefix('rank_')}") for key in keys}


def _scores(trials: Sequence[Trial]) -> np.ndarray:
    return np.array([-np.inf if trial.score is None else trial.score for trial in trials])


def _people(trials: Sequence[Trial]) -> list[str]:
    return [trial.probe.label or trial.probe.file for trial in trials]


def _share(trials: Sequence[Trial], is_hit: Callable[[Trial], bool]) -> Estimate | None:
    return share([is_hit(trial) for trial in trials], _people(trials)) if trials else None
