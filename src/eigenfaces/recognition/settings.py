"""What a user chooses for a gallery."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from eigenfaces.errors import InputError
from eigenfaces.imaging.framing import checked_mode, checked_size
from eigenfaces.models.registry import DEFAULT_METHOD, method_class

# These two decide without a refit, and each replaces the other.
DECISION_OPTIONS = {"false_accept_rate", "threshold"}


@dataclass(frozen=True)
class Settings:
    """`mode`, `size` and `components` are chosen from the pictures when None."""

    method: str = DEFAULT_METHOD
    mode: str | None = None
    size: tuple[int, int] | None = None
    components: int | float | None = None
    false_accept_rate: float = 0.01
    threshold: float | None = None  # a raw score, in place of the calibrated one
    # The pictures were rebuilt from a reduced model, so their residuals say nothing about real faces'.
    stand_ins: bool = False

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        return cls().with_options(
            {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
        )

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """A copy with the options that are not None. A new rate ends an earlier raw threshold."""
        given = checked(options)
        if "false_accept_rate" in given:
            given.setdefault("threshold", None)
        return replace(self, **given)


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are not None, as plain Python values."""
    return {name: _CHECKS[name](value) for name, value in options.items() if value is not None}


def chosen_mode(crops: bool, photos: bool) -> str | None:
    if crops and photos:
        raise InputError("choose crops or photos, not both")
    return "crops" if crops else "photos" if photos else None


def _method(value: Any) -> str:
    return method_class(value).name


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
    "mode": checked_mode,
    "size": checked_size,
    "components": _components,
    "false_accept_rate": _rate,
    "threshold": _threshold,
    "stand_ins": bool,
}
