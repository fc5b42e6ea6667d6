"""The methods by name. Free of NumPy, so that a command's help costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

from eigenfaces.errors import InputError

if TYPE_CHECKING:
    from eigenfaces.models.method import Method

METHOD_NAMES = ("local", "eigenfaces", "subspaces", "fisherfaces")
DEFAULT_METHOD = "local"


def method_class(name: str) -> "type[Method]":
    """Import only the method that is asked for."""
    if name not in METHOD_NAMES:
        raise InputError(f"there is no method {name!r}; choose one of {', '.join(METHOD_NAMES)}")
    return getattr(import_module(f"eigenfaces.models.{name}"), name.capitalize())
