"""Adding samples to an eigenspace without the samples that made it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eigenfaces.linalg.choice import Choice, Components
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.solve import fit_eigenspace


class _Group(NamedTuple):
    size: int
    mean: np.ndarray
    total: float  # the trace of the whole scatter
    root: np.ndarray  # rows S (any, d) such that SᵀS is the scatter, as far as it was kept


@np.errstate(invalid="ignore", over="ignore")  # the fit refuses what is not finite
def update_eigenspace(
    space: Eigenspace,
    more: np.ndarray | Eigenspace,
    components: Components = None,
    fit: Callable[[np.ndarray, Components], Eigenspace] = fit_eigenspace,
) -> Eigenspace:
    """The space of the old samples together with more rows (n, d), or with another space's samples.

    The mean, count and total variance are exact. So is the rest, but for the directions that were cut.
    """
    old, new = _group(space), _group(more)
    count, width = old.size + new.size, len(old.mean)
    # The scatter of two groups is each one's own, plus that of their two means.
    gap = new.mean - old.mean
    between = gap * np.sqrt(old.size * new.size / count)
    mean, total = old.mean + gap * (new.size / count), old.total + new.total + float(between @ between)
    root = np.concatenate([old.root, new.root, [between, np.zeros(width)]], dtype=space.basis.dtype)
    del old, new
    _reflect_to_zero_mean(root)
    merged = fit(root, components if isinstance(components, int) else 1.0)
    values = merged.eigenvalues * (len(root) - 1)
    k = Choice(components, total, (count, width)).count(values)
    basis = merged.basis if k >= len(values) else merged.basis[:k].copy()
    return Eigenspace(mean.astype(basis.dtype), basis, values[:k] / (count - 1), count, total / (count - 1))


def _group(samples: np.ndarray | Eigenspace) -> _Group:
    if isinstance(samples, Eigenspace):
        lengths = np.sqrt(samples.eigenvalues * (samples.count - 1)).astype(samples.basis.dtype)
        total = samples.total_variance * (samples.count - 1)
        return _Group(samples.count, samples.mean.astype(np.float64), total, samples.basis * lengths[:, None])
    mean = samples.mean(axis=0, dtype=np.float64)
    centred = samples - mean
    return _Group(len(samples), mean, float(np.vdot(centred, centred)), centred)


def _reflect_to_zero_mean(root: np.ndarray) -> None:
    """Reflect rows S, of which the last is zero, so that a fit's centring leaves them alone. SᵀS stays."""
    total, scale = root.sum(axis=0, dtype=np.float64), np.sqrt(len(root))
    root[:-1] -= total / (len(root) + scale)
    root[-1] = -total / scale
