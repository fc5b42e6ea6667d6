"""The methods that an evaluation compares, each set up as a new gallery would be."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from numbers import Real
from typing import Any, Self, TypeAlias

from eigenfaces.errors import EigenfacesError, InputError
from eigenfaces.features.extractor import Extractor
from eigenfaces.features.given import GivenVectors
from eigenfaces.features.registry import new_extractor
from eigenfaces.imaging.decode import load_picture
from eigenfaces.imaging.framing import Framing, decide_framing
from eigenfaces.methods import METHOD_NAMES, METHODS, VECTORS
from eigenfaces.recognition.settings import Settings, checked, chosen_mode
from eigenfaces.recognition.setup import (
    WITHOUT_NETWORK,
    Setup,
    check_suited,
    required_extractor,
    sample_pictures,
    set_up,
)
from eigenfaces.sources.inputs import Input

Names: TypeAlias = str | Iterable[str] | None
Components: TypeAlias = int | float | Iterable[int | float | None] | None

ALL = "all"


@dataclass(frozen=True)
class Contenders:
    """What was asked for. A method or features of None are left to the pictures."""

    shared: Settings
    methods: Sequence[str | None]
    features: Sequence[str | None]
    components: Sequence[int | float | None]

    @classmethod
    def of(
        cls,
        methods: Names,
        features: Names,
        components: Components,
        crops: bool,
        photos: bool,
        size: tuple[int, int] | None,
        false_accept_rate: float | None,
    ) -> Self:
        options = {"mode": chosen_mode(crops, photos), "size": size, "false_accept_rate": false_accept_rate}
        asked = cls(Settings().with_options(options), each(methods), each(features), each(components))
        for method, kind, count in product(asked.methods, asked.features, asked.components):
            checked(method=None if method == ALL else method, features=kind, components=count)
        return asked

    def for_vectors(self) -> list[Setup]:
        if wrong := set(self.features) - {None, VECTORS}:
            raise InputError(f"{wrong.pop()} features describe pictures, but these are vectors")
        every = [name for name, method in METHODS.items() if VECTORS in method.features]
        chosen = [self._settings(method, VECTORS) for method in self._methods(every)]
        return self._swept(Setup(settings, None, GivenVectors()) for settings in chosen)

    def for_pictures(self, enrolled: Sequence[Input]) -> tuple[list[Setup], list[str]]:
        """The setups, with the framing that a gallery would take from these pictures, and any notes."""
        if not (pictures := sample_pictures(enrolled)):
            for item in enrolled:
                load_picture(item.image, item.file)  # type: ignore[arg-type]  # raises the cause
            raise InputError("there is no picture to enrol")
        chosen = self._chosen()
        if not chosen[0].method:
            setup = set_up(chosen[0], pictures)
            return self._swept([setup]), [f"{WITHOUT_NETWORK}."] if setup.notice else []
        framing = decide_framing(pictures, self.shared.mode, self.shared.size)
        setups, notes, extractor = [], [], cache(_extractor)
        for settings in chosen:
            is_optional = ALL in self.methods and settings.features not in self.features
            try:
                setups.append(Setup(settings, framing, extractor(settings.features, framing, is_optional)))
            except EigenfacesError as error:
                if not is_optional:
                    raise
                notes.append(f"The method {settings.title} is left out: {error}.")
        return self._swept(setups), notes

    def _chosen(self) -> list[Settings]:
        """Each method on each of the features. Beside others, `deep` and `local` keep their own."""
        plain = [self._settings(method, None) for method in self._methods(METHOD_NAMES)]
        has_choice = any(settings.is_classical for settings in plain)
        chosen = (
            settings if has_choice and not settings.is_classical else self._settings(settings.method, kind)
            for settings, kind in product(plain, self.features)
        )
        return list(dict.fromkeys(chosen))

    def _methods(self, every: Sequence[str]) -> Sequence[str | None]:
        return every if ALL in self.methods else self.methods

    def _settings(self, method: str | None, features: str | None) -> Settings:
        return self.shared.with_options({"method": method, "features": features})

    def _swept(self, setups: Iterable[Setup]) -> list[Setup]:
        return [
            setup._replace(settings=replace(setup.settings, **checked(components=count)))
            for setup, count in product(setups, self.components)
        ]


def each(values: Any) -> list[Any]:
    """One value or several as a list without repeats; [None] for none."""
    is_one = values is None or isinstance(values, str | Real)
    return [values] if is_one else list(dict.fromkeys(values)) or [None]


def _extractor(features: str, framing: Framing, is_optional: bool) -> Extractor:
    # As in a gallery, crops cause no download unless the network was asked for by name.
    if is_optional and framing.mode == "crops":
        if (extractor := new_extractor(features, download=False)) is None:
            raise InputError("its network is not on this machine; ask for it by name to fetch it")
    else:
        extractor = required_extractor(features)
    check_suited(extractor, framing)
    return extractor
