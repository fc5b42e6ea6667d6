"""The methods by name: which features each reads, and which scorer compares them.

Free of NumPy, so that a command's help costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from eigenfaces.errors import InputError

if TYPE_CHECKING:
    from eigenfaces.models.scorer import Scorer


class Method(NamedTuple):
    scorer: str  # its module in `models`, and its class
    features: tuple[str, ...]  # those that it can run on, the default first
    best_score: float  # 1 for a cosine, 0 for minus a distance

    def scorer_class(self) -> "type[Scorer]":
        module, name = self.scorer.split(".")
        return getattr(import_module(f"eigenfaces.models.{module}"), name)


FEATURE_NAMES = ("pixels", "local", "deep")
# The features, and the default method, of a gallery that holds the user's own vectors.
VECTORS = "vectors"

METHODS = {
    "deep": Method("cosine.Deep", ("deep",), 1),
    "local": Method("local.Local", ("local",), 1),
    "eigenfaces": Method("eigenfaces.Eigenfaces", (*FEATURE_NAMES, VECTORS), 0),
    "subspaces": Method("subspaces.Subspaces", (*FEATURE_NAMES, VECTORS), 0),
    "fisherfaces": Method("fisherfaces.Fisherfaces", (*FEATURE_NAMES, VECTORS), 0),
    VECTORS: Method("cosine.WhitenedCosine", (VECTORS,), 1),
}
METHOD_NAMES = tuple(name for name in METHODS if name != VECTORS)
# What a new gallery takes for photos; and for crops, or when the network cannot be had.
PHOTO_METHOD, PLAIN_METHOD = "deep", "local"


def method_named(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"there is no method {name!r}; choose one of {', '.join(METHOD_NAMES)}")
    return METHODS[name]
