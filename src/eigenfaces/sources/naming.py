"""Whose picture it is, going by its path."""

from typing import Literal, TypeAlias

NamesFrom: TypeAlias = Literal["folder", "file"]
