"""An explanation's pictures with their captions, for whatever draws them."""

from typing import NamedTuple

import numpy as np

from eigenfaces.recognition.explanation import Explanation
from eigenfaces.wording import readable

# Orange against, white for nothing and blue for: they stay apart for colour-blind readers.
_AGAINST_TO_FOR = np.array([(240, 106, 0), (255, 255, 255), (0, 105, 224)])


class Panel(NamedTuple):
    kind: str  # crop, reconstruction, residual, regions or alike
    title: str
    note: str
    pixels: np.ndarray  # uint8, grey (h, w) or RGB (h, w, 3)


def panels(explanation: Explanation) -> list[Panel]:
    """Only pictures that took part in the answer. There are none if no face was found."""
    seen, support, residual = explanation.seen, explanation.support, explanation.residual
    if seen is None or support is None or residual is None:
        return []
    name = explanation.subject
    face = Panel("crop", "What was compared", explanation.seen_as, seen)
    regions = Panel("regions", "Regions", f"blue speaks for {name}, orange against", tinted(seen, support))
    if explanation.rebuilt_from is None:
        alike = [
            Panel(
                "alike",
                "Next most alike" if at else "Most alike",
                f"{name}: alone, it would score {score}",
                each.seen,
            )
            for at, each in enumerate(explanation.alike)
            for score in [readable(each.score, 2)]
        ]
        return [face, regions, *alike]
    typical = np.sqrt(np.mean(residual**2))
    return [
        face,
        Panel(
            "reconstruction", "Reconstruction", f"from {explanation.rebuilt_from}", _bytes(seen - residual)
        ),
        Panel(
            "residual",
            "Residual",
            f"what that misses: {typical:.0f} grey levels, RMS",
            _bytes(128 + residual),
        ),
        regions,
    ]


def tinted(face: np.ndarray, support: np.ndarray) -> np.ndarray:
    """A pale copy (h, w, 3) of a face, coloured by its `support`."""
    smooth = _blurred(support)
    reach = np.quantile(np.abs(smooth), 0.9) or 1
    colours = np.stack([np.interp(smooth / reach, (-1, 0, 1), own) for own in _AGAINST_TO_FOR.T], axis=-1)
    return _bytes(colours * (0.5 + 0.5 * np.atleast_3d(face).mean(axis=2, keepdims=True) / 255))


def _blurred(values: np.ndarray) -> np.ndarray:
    """Single pixels' parts are too noisy to read as regions."""

    def kernel(size: int) -> np.ndarray:
        gaps = np.arange(size) - np.arange(size)[:, None]
        weights = np.exp(-0.5 * (35 * gaps / min(values.shape)) ** 2)
        return weights / weights.sum(axis=1, keepdims=True)

    return kernel(values.shape[0]) @ values @ kernel(values.shape[1]).T


def _bytes(levels: np.ndarray) -> np.ndarray:
    return np.rint(levels).clip(0, 255).astype(np.uint8)
