"""A camera roll made from the data: nested folders, photos of several people, strangers and no faces."""

import random
import shutil
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageOps

TILE = 320
# For each photo, who is in each of its tiles from the left. A stranger's name is their own.
Truth = dict[str, list[str]]


def build_roll(
    folder: Path, people: dict[str, Sequence[Path]], strangers: Sequence[Path], empty: Sequence[Path]
) -> Truth:
    """A third of the faces are put side by side, two or three to a photo."""
    draw, truth = random.Random(0), Truth()
    faces = [(name, path) for name, paths in people.items() for path in paths]
    faces += [(f"stranger {number}", path) for number, path in enumerate(strangers)]
    draw.shuffle(faces)

    def place(suffix: str) -> Path:
        path = (
            folder
            / str(draw.randrange(2019, 2023))
            / f"{draw.randrange(1, 13):02}"
            / f"IMG_{len(truth):05}{suffix}"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    while faces:
        count = draw.choices((1, 2, 3), (10, 1, 1))[0]
        shown, faces = faces[:count], faces[count:]
        path = place(shown[0][1].suffix if len(shown) == 1 else ".jpg")
        if len(shown) == 1:
            shutil.copyfile(shown[0][1], path)
        else:
            photo = Image.new("RGB", (TILE * len(shown), TILE))
            for tile, (_, source) in enumerate(shown):
                with Image.open(source) as image:
                    photo.paste(
                        ImageOps.pad(image.convert("RGB"), (TILE, TILE), color="grey"), (tile * TILE, 0)
                    )
            photo.save(path, quality=92)
        truth[str(path)] = [name for name, _ in shown]
    for source in empty:
        shutil.copyfile(source, path := place(source.suffix))
        truth[str(path)] = []
    return truth


def who(truth: Truth, file: str, box: Sequence[int]) -> str | None:
    names = truth[file]
    return names[min(len(names) - 1, (box[0] + box[2] // 2) // TILE)] if names else None
