"""Where a face lies in the crop that is cut from a photo."""

import numpy as np

# (width, height). Forehead to chin and cheek to cheek: hair and background tell days apart, not people.
PHOTO_SIZE = (80, 112)

# (x, y) in YuNet's order: the eye on the picture's left, the other eye, the nose's tip, the mouth's corners.
LANDMARKS = np.array([[19.2, 48.5], [59.8, 48.5], [39.5, 71.2], [22.2, 88.5], [56.8, 88.5]])
