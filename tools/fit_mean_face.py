"""Fit src/eigenfaces/imaging/mean_face.npz on the AT&T faces (AT&T Laboratories Cambridge).

    EIGENFACES_YUNET=face_detection_yunet_2023mar.onnx python tools/fit_mean_face.py FOLDER_OF_ATT_FACES

The landmarks are model-labelled, by YuNet. Each face is relit, blurred and given a new background many
times over, since the set has one studio and photos have many.
"""

import argparse

import cv2
import numpy as np

from eigenfaces.imaging.align import apply, turned
from eigenfaces.imaging.decode import Picture, load_picture
from eigenfaces.imaging.mean_face import IN_WINDOW, MODEL_PATH, contrasts, look
from eigenfaces.imaging.networks import network_file
from eigenfaces.imaging.yunet import YuNet
from eigenfaces.sources.collect import collect

COPIES = 16
# How far off each stage's start is, as a multiple of the spread in `displaced`.
STAGES = (1.2, 0.55, 0.3)
RIDGE = 0.02
BORDER = 24
# Where a face lies in an AT&T picture.
ROUGHLY = 2 * IN_WINDOW + [6.5, 23.2]


def labelled(grey: np.ndarray, yunet: YuNet) -> list[tuple[np.ndarray, np.ndarray]]:
    """A face and its mirror image, with landmarks averaged over both and over several scales."""
    sides = []
    for side in (grey, grey[:, ::-1]):
        picture, landmarks = load_picture(side), ROUGHLY
        for _ in range(3):
            landmarks = yunet.look_closely(picture, landmarks).landmarks
        scales = (0.75, 0.83, 0.91, 1)
        sides.append(
            np.mean([yunet.look_closely(picture, turned(landmarks, 0, s)).landmarks for s in scales], 0)
        )

    def mirrored(points: np.ndarray) -> np.ndarray:
        return points[[1, 0, 2, 4, 3]] * [-1, 1] + [grey.shape[1] - 1, 0]

    landmarks = (sides[0] + mirrored(sides[1])) / 2
    return [(grey, landmarks), (grey[:, ::-1], mirrored(landmarks))]


def varied(grey: np.ndarray, landmarks: np.ndarray, rng: np.random.Generator) -> tuple[Picture, np.ndarray]:
    """The face on a random background, with random light, focus, noise and proportions."""
    radii = np.array(grey.shape[::-1]) * [0.46, 0.54]
    image = np.pad(grey, BORDER, mode="edge").astype(float)
    size = image.shape[::-1]
    centre = np.divide(size, 2)

    def clouds(fewest: int, most: int) -> np.ndarray:
        return cv2.resize(
            rng.normal(size=[rng.integers(fewest, most)] * 2), size, interpolation=cv2.INTER_CUBIC
        )

    y, x = np.indices(image.shape)
    outside = np.clip(15 * (np.hypot((x - centre[0]) / radii[0], (y - centre[1]) / radii[1]) - 1), 0, 1)
    image += outside * (np.clip(rng.uniform(30, 200) + rng.uniform(0, 50) * clouds(4, 30), 0, 255) - image)
    light = np.exp(rng.uniform(0, 0.4) * clouds(3, 9)) * rng.uniform(0.5, 1)
    image = 255 * (image.clip(0) / 255) ** np.exp(rng.normal(0, 0.3)) * light
    image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 1.6)) + rng.normal(
        0, rng.uniform(0, 4), image.shape
    )
    stretch = np.eye(2) + rng.normal(0, 0.04, (2, 2))
    warp = np.column_stack([stretch, centre - stretch @ centre])
    image = cv2.warpAffine(image.clip(0, 255).astype(np.uint8), warp, size, borderMode=cv2.BORDER_REPLICATE)
    return load_picture(image), apply(warp, landmarks + BORDER)


def displaced(landmarks: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    moved = turned(landmarks, rng.normal(0, 8.6 * spread), np.exp(rng.normal(0, 0.08 * spread)))
    return moved + rng.normal(0, 3.5 * spread, 2)


def fit_stage(faces: list[tuple[Picture, np.ndarray]], spread: float, rng: np.random.Generator) -> np.ndarray:
    """Ridge regression from a displaced window's features to the landmarks' offsets in it."""
    rows, offsets = [], []
    for picture, landmarks in faces:
        features, placement = look(picture, displaced(landmarks, spread, rng))
        rows.append(features)
        offsets.append((apply(cv2.invertAffineTransform(placement), landmarks) - IN_WINDOW).ravel())
    x = np.array(rows, float)
    return np.linalg.solve(x.T @ x + RIDGE * len(x) * np.eye(x.shape[1]), x.T @ offsets)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder")
    entries = collect(options.parse_args().folder).entries
    yunet, rng = YuNet(network_file("yunet", download=True)), np.random.default_rng(0)
    originals = [face for entry in entries for face in labelled(load_picture(entry.path).grey, yunet)]
    faces = [varied(*face, rng) for face in originals for _ in range(COPIES)]
    maps = [fit_stage(faces, spread, rng) for spread in STAGES]
    template = contrasts(np.mean([look(*face)[0] for face in faces], axis=0))
    np.savez(MODEL_PATH, maps=np.array(maps, np.float16), template=template.astype(np.float16))


if __name__ == "__main__":
    main()
