"""Eigenfaces from a 2x3 matrix to recognition, in plain NumPy beside the package.

python examples/step_by_step.py [PICTURE.png]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

from eigenfaces import FaceSpace
from eigenfaces.sources.att import att_faces

print("1. An image is a vector")
tiny = np.array([[1, 2, 3], [4, 5, 6]])
print(tiny)
print("We read it row by row:      ", tiny.ravel())
print("Textbooks stack its columns:", tiny.ravel(order="F"))
# Either order only renumbers the pixels, so eigenvalues, weights and distances are the same.
# Textbooks also put each image in a column of A. NumPy keeps each in a row, so our X is their Aᵀ.

print("\n2. Four such images, less their mean")
images = np.array([tiny, [[2, 2, 4], [4, 7, 6]], [[9, 6, 5], [3, 2, 0]], [[8, 6, 4], [1, 2, 4]]], float)
mean = images.mean(axis=0).ravel()
A = (images.reshape(4, 6) - mean).T
print(A)

print("\n3. Solve the small 4x4 problem AᵀA v = λv, not the 6x6 problem AAᵀ u = λu")
values, V = np.linalg.eigh(A.T @ A)
values, V = values[:0:-1], V[:, :0:-1]  # largest first; centring leaves 4 images only 3 directions
U = A @ V / np.sqrt(values)  # Av is an eigenvector of AAᵀ, but its length is √λ
assert np.allclose(U.T @ U, np.eye(3))
print("Variances λ/(n − 1):", (values / 3).round(3))

space = FaceSpace.fit(images, 3)
print("FaceSpace finds:    ", space.eigenvalues.round(3))
assert np.allclose(np.abs(space.eigenfaces.reshape(3, 6) @ U), np.eye(3))  # the same, up to sign
assert np.allclose(FaceSpace.fit(images.transpose(0, 2, 1), 3).eigenvalues, space.eigenvalues)  # by columns

print("\n4. The same on real faces (AT&T Laboratories Cambridge)")
people = {name: paths for name, paths in att_faces().items() if len(paths) >= 5}
faces = np.array([np.asarray(Image.open(path)) for paths in people.values() for path in paths[:-1]])
names = np.array([name for name, paths in people.items() for _ in paths[:-1]])
unseen = np.array([np.asarray(Image.open(paths[-1])) for paths in people.values()])
space = FaceSpace.fit(faces, 40)
print(space)

print("\n5. A face is now 40 weights, and the nearest weights say whose it is")
gaps = np.linalg.norm(space.project(unseen)[:, None] - space.project(faces), axis=2)
nearest = gaps.argmin(axis=1)
print(f"Right: {(names[nearest] == list(people)).sum()} of {len(unseen)} unseen pictures")

print("\n6. What the weights leave out says whether it is a face at all")
print(f"Median distance from face space, unseen faces: {np.median(space.residual(unseen)):.0f}")
print(f"The same pictures upside down:                 {np.median(space.residual(unseen[:, ::-1])):.0f}")

weights = space.project(unseen[0])
panels = [
    ("Mean face", space.mean),
    *((f"Eigenface {number}", space.eigenfaces[number - 1]) for number in (1, 2, 3, 10, 40)),
    (f"Unseen: {next(iter(people))}", unseen[0]),
    *((f"From {k} weights", space.reconstruct(weights * (np.arange(40) < k))) for k in (2, 5, 15, 40)),
    (f"Nearest: {names[nearest[0]]}", faces[nearest[0]]),
]
figure, axes = plt.subplots(2, 6, figsize=(10, 4.7), layout="constrained")
for plot, (title, picture) in zip(axes.flat, panels, strict=True):
    plot.imshow(picture, cmap="gray")
    plot.set_title(title)
    plot.axis("off")
figure.supxlabel("Faces: AT&T Laboratories Cambridge", fontsize="small")
if sys.argv[1:]:
    figure.savefig(sys.argv[1])
else:
    plt.show()
