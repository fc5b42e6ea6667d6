"""A face that was cut out of a picture."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

# Which cut-outs a caller will use. The grey crop is always made, but only "crop" and "both" align it finely.
Wants: TypeAlias = Literal["crop", "portrait", "both"]


@dataclass(frozen=True, eq=False)
class Face:
    """`box` is [x, y, width, height] and `landmarks` (5, 2), in the upright picture.

    `crop` is grey uint8 (h, w), and `portrait` is RGB uint8 (160, 160, 3) if it was asked for. A picture
    taken whole has no landmarks. `is_sure` says that a detector vouches for the face.
    """

    box: list[int]
    crop: np.ndarray = field(repr=False)
    landmarks: np.ndarray | None = field(default=None, repr=False)
    is_sure: bool = False
    portrait: np.ndarray | None = field(default=None, repr=False)
