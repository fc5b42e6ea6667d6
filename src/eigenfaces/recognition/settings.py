"""What a user chooses for a gallery."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from eigenfaces.errors import InputError
from eigenfaces.imaging.framing import checked_mode, checked_size
from eigenfaces.methods import FEATURE_NAMES, METHODS, VECTORS, method_named

# These two decide without a refit, and each replaces the other.
DECISION_OPTIONS = {"false_accept_rate", "threshold"}


@dataclass(frozen=True)
class Settings:
    """What is None, but for the threshold, is chosen from the first pictures."""

    method: str | None = None
    features: str | None = None
    mode: str | None = None
    size: tuple[int, int] | None = None
    components: int | float | None = None
    false_accept_rate: float = 0.01
    threshold: float | None = None  # a raw score, in place of the calibrated one
    # The pictures were rebuilt from a reduced model, so nothing about real faces can be measured on them.
    stand_ins: bool = False

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        given = checked(**{field.name: stored.get(field.name) for field in fields(cls)})
        return cls(**given)._completed()

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """A copy with the options that are not None.

        A new rate ends a raw threshold. So do another method or other features, under which a score and a
        count of components mean something else.
        """
        given = checked(**options)
        if "false_accept_rate" in given:
            given.setdefault("threshold", None)
        if "method" in given and not (
            self.is_classical and self.features in METHODS[given["method"]].features
        ):
            given.setdefault("features", self.features if self.features == VECTORS else None)
        changed, old = replace(self, **given)._completed(), self._completed()
        if old.method and (changed.method, changed.features) != (old.method, old.features):
            changed = replace(changed, components=given.get("components"), threshold=given.get("threshold"))
        if given.get("threshold") is not None or self.method is None:
            changed._check_threshold()
        return changed

    @property
    def title(self) -> str:
        """The method, with its features where they are not its default ones."""
        if self.method is None:
            return "a method that the first pictures will choose"
        is_default = self.features in (None, METHODS[self.method].features[0])
        return self.method if is_default else f"{self.method} on {self.features} features"

    @property
    def is_classical(self) -> bool:
        """Whether the method is one of those that run on any features."""
        return self.method is not None and len(METHODS[self.method].features) > 1

    def _completed(self) -> Self:
        """With the method's default features, or the features' default method."""
        if self.method is None:
            suited = (name for name, method in METHODS.items() if method.features[0] == self.features)
            return replace(self, method=next(suited, None))
        possible = METHODS[self.method].features
        if self.features not in (None, *possible):
            others = ", ".join(name for name, method in METHODS.items() if self.features in method.features)
            raise InputError(
                f"the method {self.method} does not run on {self.features} features; choose {others}"
            )
        return replace(self, features=self.features or possible[0])

    def _check_threshold(self) -> None:
        best = METHODS[self.method].best_score if self.method else 1
        if self.threshold is None or self.threshold <= best:
            return
        advice = (
            "a score is a cosine, at most 1; try a value such as 0.4"
            if best
            else f"a score is minus a distance, at most 0; did you mean {-self.threshold:g}?"
        )
        raise InputError(f"no face can reach a threshold of {self.threshold:g}: {advice}")


def checked(**options: Any) -> dict[str, Any]:
    """The options that are not None, as plain Python values."""
    return {name: _CHECKS[name](value) for name, value in options.items() if value is not None}


def chosen_mode(crops: bool, photos: bool) -> str | None:
    if crops and photos:
        raise InputError("choose crops or photos, not both")
    return "crops" if crops else "photos" if photos else None


def _method(value: Any) -> str:
    method_named(value)
    return value


def _features(value: Any) -> str:
    if value not in (*FEATURE_NAMES, VECTORS):
        raise InputError(f"there are no features {value!r}; choose one of {', '.join(FEATURE_NAMES)}")
    return value


def _components(value: Any) -> int | float:
    if isinstance(value, Integral) and int(value) >= 1:
        return int(value)
    if isinstance(value, Real) and 0 < float(value) < 1:
        return float(value)
    raise InputError(
        f"components is {value!r}, but must be a count from 1 or a share of variance such as 0.95"
    )


def _rate(value: Any) -> float:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise InputError(f"the false-accept rate is {value!r}, but must lie between 0 and 1: 0.01 means 1%")
    return float(value)


def _threshold(value: Any) -> float:
    if not (isinstance(value, Real) and math.isfinite(value)):
        raise InputError(f"the threshold is {value!r}, but must be a finite number")
    return float(value)


_CHECKS = {
    "method": _method,
    "features": _features,
    "mode": checked_mode,
    "size": checked_size,
    "components": _components,
    "false_accept_rate": _rate,
    "threshold": _threshold,
    "stand_ins": bool,
}
