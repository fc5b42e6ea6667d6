"""The algebra: eigenspaces, their solvers, merging and nearest neighbours. `solvers` has the maths."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenfaces.linalg.solve import fit_eigenspace

__all__ = ["fit_eigenspace"]


def __getattr__(name: str) -> Any:
    """Loads the solvers at the first fit, since a process that only recognises never needs them."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from eigenfaces.linalg import solve

    return getattr(solve, name)
