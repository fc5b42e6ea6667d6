"""Subspace face recognition: learn people from a few photos, and refuse strangers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eigenfaces.errors import EigenfacesError

if TYPE_CHECKING:
    from eigenfaces.face_space import FaceSpace
    from eigenfaces.gallery import Gallery, Match
    from eigenfaces.library.grouping import group

__all__ = ["EigenfacesError", "FaceSpace", "Gallery", "Match", "group"]

# Loaded on first use, so that a command pays only for the imports it needs.
_HOMES = {"FaceSpace": "face_space", "Gallery": "gallery", "Match": "gallery", "group": "library.grouping"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'eigenfaces' has no attribute {name!r}")
    return getattr(import_module(f"eigenfaces.{_HOMES[name]}"), name)
