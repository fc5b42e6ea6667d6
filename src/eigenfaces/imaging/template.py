"""Where a face lies in the crop that is cut from a photo."""

import numpy as np

# (width, height). Sized and framed like the AT&T portraits, so that crops and photos can share a gallery.
PHOTO_SIZE = (92, 112)

# (x, y) in YuNet's order: the eye on the picture's left, the other eye, the nose's tip, the mouth's corners.
LANDMARKS = np.array([[28.5, 52.0], [62.5, 52.0], [45.5, 71.0], [31.0, 85.5], [60.0, 85.5]])
