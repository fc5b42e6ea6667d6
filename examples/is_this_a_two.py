"""One subspace, learned from handwritten 2s alone, tells unseen 2s from other digits.

python examples/is_this_a_two.py [PICTURE.png]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

from eigenfaces import FaceSpace, Gallery

digits = load_digits()
images = (digits.images * 255 / 16).round().astype(np.uint8)
twos = images[::2][digits.target[::2] == 2]
unseen, values = images[1::2], digits.target[1::2]

# The least-squares fit of an image by the mean 2 and ten "eigen-twos" can only look like a 2,
# so any other digit leaves a large residual.
space = FaceSpace.fit(twos, 10)
residuals = space.residual(unseen)

# A gallery does the same, and sets the threshold from 2s that it holds out of the fit.
with Gallery(":memory:", method="subspaces", crops=True, components=10) as gallery:
    gallery.enroll("2", twos)
    matches = list(gallery.identify_all(unseen))
called_two = np.array([match.name == "2" for match in matches])
threshold = -matches[0].threshold  # a score is minus the residual

print(f"Learned from {len(twos)} twos and no other digit.")
print(f"Unseen twos accepted: {called_two[values == 2].mean():.1%}")
print(f"Other digits accepted: {called_two[values != 2].mean():.1%}")

figure = plt.figure(figsize=(9, 5.5), layout="constrained")
top, bottom = figure.subfigures(2, height_ratios=(2, 3))
axes = top.subplots(2, 10, subplot_kw={"xticks": [], "yticks": []})
for digit, (above, below) in enumerate(axes.T):
    own = np.flatnonzero(values == digit)
    index = own[residuals[own].argsort()[len(own) // 2]]
    above.imshow(unseen[index], cmap="gray_r", vmin=0, vmax=255)
    below.imshow(space.reconstruct(space.project(unseen[index])), cmap="gray_r", vmin=0, vmax=255)
    below.set_xlabel(f"{residuals[index]:.0f}")
axes[0, 0].set_ylabel("Digit")
axes[1, 0].set_ylabel("As a 2")
top.suptitle("A typical one of each digit, its best fit by 2s, and the residual")
plot = bottom.subplots()
bins = np.linspace(0, residuals.max(), 45)
plot.hist(residuals[values == 2], bins, density=True, alpha=0.7, label="Unseen 2s")
plot.hist(residuals[values != 2], bins, density=True, alpha=0.7, label="Other digits")
plot.axvline(threshold, color="black", linestyle="--", label="The gallery's threshold")
plot.set(xlabel="Residual, in grey levels", yticks=[])
plot.legend(frameon=False)
if sys.argv[1:]:
    figure.savefig(sys.argv[1])
else:
    plt.show()
