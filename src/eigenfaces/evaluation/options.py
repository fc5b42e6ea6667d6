"""Checking what every kind of evaluation is asked for."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, TypeAlias

from eigenfaces.errors import InputError
from eigenfaces.recognition.settings import Settings, chosen_mode

Methods: TypeAlias = str | Iterable[str]
Components: TypeAlias = int | float | Iterable[int | float | None] | None


def contenders(
    methods: Methods,
    components: Components,
    crops: bool,
    photos: bool,
    size: tuple[int, int] | None,
    false_accept_rate: float | None,
) -> list[Settings]:
    """A gallery's settings for each method with each count of components."""
    mode = chosen_mode(crops, photos)
    shared = Settings().with_options({"mode": mode, "size": size, "false_accept_rate": false_accept_rate})
    counts = _each(components)
    return list(
        dict.fromkeys(
            shared.with_options({"method": method, "components": count})
            for method in _each(methods)
            for count in counts
        )
    )


def check_counts(**counts: tuple[Any, int]) -> None:
    """Each option, as (value, least), must be None or a whole number from there on."""
    for name, (value, least) in counts.items():
        if value is not None and not (isinstance(value, Integral) and int(value) >= least):
            raise InputError(f"{name} is {value!r}, but must be a whole number from {least}")


def _each(values: Any) -> list[Any]:
    return [values] if values is None or isinstance(values, str | Real) else list(values) or [None]
