"""Adding samples to an eigenspace without the samples that made it."""

from dataclasses import replace

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.linalg.choice import Choice, Components, checked_components
from eigenfaces.linalg.eigenspace import Eigenspace
from eigenfaces.linalg.rows import Rows
from eigenfaces.linalg.solve import as_source, fit_eigenspace
from eigenfaces.linalg.source import RowSource, Source
from eigenfaces.runtime.budget import machine_memory
from eigenfaces.runtime.threads import Mapper

# Up to this many new samples are merged as they are; more are first reduced to a space of their own.
_WHOLE_ROWS = 2000


def update_eigenspace(
    space: Eigenspace,
    rows: Rows | Source,
    components: Components = None,
    *,
    memory: int | None = None,
    mapper: Mapper = map,
) -> Eigenspace:
    """The space of the old samples and these rows together. Options are those of `fit_eigenspace`.

    The mean, count and total variance are exact. So is the rest, but for the directions that were cut.
    """
    components = checked_components(components)
    source = as_source(rows)
    count, width = source.shape
    if width != len(space.mean):
        raise InputError(f"the space has images of {len(space.mean):,} pixels, but these have {width:,}")
    whole = isinstance(source, RowSource) and 64 * count * width <= (memory or machine_memory() // 8)
    if whole and count <= _WHOLE_ROWS and mapper is map:
        spread = source.first(count).astype(np.float64)
        with np.errstate(invalid="ignore", over="ignore"):  # the fit below refuses what is not finite
            mean = spread.mean(axis=0)
            spread -= mean
        scatter = float(np.vdot(spread, spread))
    else:
        new = fit_eigenspace(source, _generous(components), memory=memory, mapper=mapper)
        spread, mean, count = _spread(new), new.mean.astype(np.float64), new.count
        scatter = new.total_variance * (count - 1)
    both = space.count + count
    # The scatter of two groups is each one's own, and that of their two means.
    gap = mean - space.mean
    between = gap * np.sqrt(space.count * count / both)
    scatter += space.total_variance * (space.count - 1) + float(between @ between)
    samples = np.concatenate([_spread(space), spread, [between, np.zeros(width)]], dtype=space.basis.dtype)
    del spread
    _balance(samples)
    left = memory and max(0, memory - samples.nbytes)
    merged = fit_eigenspace(samples, components if isinstance(components, int) else 1.0, memory=left)
    values = merged.eigenvalues * (len(samples) - 1)
    k = Choice(components, scatter, (both, width)).count(values)
    return replace(
        merged,
        mean=(space.mean + gap * (count / both)).astype(space.mean.dtype),
        basis=merged.basis if k >= len(values) else merged.basis[:k].copy(),
        eigenvalues=values[:k] / (both - 1),
        count=both,
        total_variance=scatter / (both - 1),
    )


def _generous(components: Components) -> Components:
    """More than was asked for, since directions that are minor among the new samples may count in the sum."""
    if isinstance(components, int):
        return 2 * components + 16
    return components and (1 + components) / 2


def _spread(space: Eigenspace) -> np.ndarray:
    """Rows S (k, d) such that SᵀS is the scatter that the space has kept."""
    return space.basis * np.sqrt(space.eigenvalues * (space.count - 1)).astype(space.basis.dtype)[:, None]


@np.errstate(invalid="ignore", over="ignore")
def _balance(samples: np.ndarray) -> None:
    """Reflect rows S, of which the last is zero, so that their mean is zero and SᵀS stays as it was."""
    total, root = samples.sum(axis=0, dtype=np.float64), np.sqrt(len(samples))
    samples[:-1] -= total / (len(samples) + root)
    samples[-1] = -total / root
