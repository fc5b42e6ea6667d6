"""Stacks of images for the fitting benchmarks. Large ones are made from real faces, moved and relit."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

_SHIFTS = 9


def read_stack(folder: Path, pattern: str) -> np.ndarray:
    """Every picture, (n, h, w) uint8."""
    return np.stack([np.asarray(Image.open(path)) for path in sorted(folder.glob(pattern))])


def varied_faces(data: Path, count: int, shape: tuple[int, int]) -> Iterator[np.ndarray]:
    """Batches of `count` images in all: LFW photos, shifted, mirrored, brightened and given noise."""
    random, (height, width) = np.random.default_rng(0), shape
    paths = sorted((data / "lfw").glob("*/*"))
    chosen = random.permutation(len(paths))[:count]
    size = (width + _SHIFTS, height + _SHIFTS)
    photos = [
        np.asarray(Image.open(paths[i]).convert("L").resize(size, Image.Resampling.BILINEAR)) for i in chosen
    ]
    for photo_number, photo in enumerate(photos):
        photos[photo_number] = (photo * np.float32(0.85)).astype(np.uint8)  # leaves room for what is added
    noise = random.integers(0, 8, (height + 512, width + 512), np.uint8)
    step = max(1, (8 << 20) // (height * width))
    for start in range(0, count, step):
        batch = np.empty((min(step, count - start), height, width), np.uint8)
        draws = random.integers(0, (_SHIFTS, _SHIFTS, 2, 512, 512), (len(batch), 5)).tolist()
        for offset, (top, left, mirror, row, column) in enumerate(draws):
            cut = photos[(start + offset) % len(photos)][top : top + height, left : left + width]
            np.add(
                cut[:, :: 1 - 2 * mirror],
                noise[row : row + height, column : column + width],
                out=batch[offset],
            )
        batch += random.integers(0, 30, (len(batch), 1, 1), np.uint8)
        yield batch


def varied_stack(data: Path, count: int, shape: tuple[int, int]) -> np.ndarray:
    return np.concatenate(list(varied_faces(data, count, shape)))


def varied_file(data: Path, folder: Path, count: int, shape: tuple[int, int]) -> Path:
    """The same images as a .npy file in the folder, made unless it is there."""
    path = folder / f"faces-{count}x{shape[0]}x{shape[1]}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        with partial.open("wb") as file:
            header = {"descr": "|u1", "fortran_order": False, "shape": (count, *shape)}
            np.lib.format.write_array_header_1_0(file, header)
            for batch in varied_faces(data, count, shape):
                file.write(batch)
        partial.replace(path)
    return path
