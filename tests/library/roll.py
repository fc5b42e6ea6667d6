"""Small photos of the AT&T people, and a record of who is where in each."""

from pathlib import Path

import numpy as np
from PIL import Image

from eigenfaces import Gallery, Library

CAST = {"Ada": "s5", "Bob": "s6", "Cal": "s11", "Dee": "s22", "Eve": "s24"}
TILE, HEIGHT = 200, 220


class Roll:
    def __init__(self, crops, folder, method):
        self.crops, self.folder = crops, folder / "roll"
        self.gallery = Gallery(folder / "family.gallery", method=method)
        self.library = Library(self.gallery)

    def image(self, *shown):
        """Each (name, number of their picture) in a tile of its own."""
        photo = np.full((HEIGHT, TILE * max(1, len(shown))), 45, np.uint8)
        for tile, (name, number) in enumerate(shown):
            photo[40:152, tile * TILE + 30 : tile * TILE + 122] = self.crops[CAST[name]][number]
        return Image.fromarray(photo).convert("RGB")

    def add(self, path, *shown):
        path = self.folder / path
        path.parent.mkdir(parents=True, exist_ok=True)
        self.image(*shown).save(path, quality=95)
        return path

    def add_each(self, name, numbers):
        return [self.add(f"{2020 + number % 2}/{name}-{number}.jpg", (name, number)) for number in numbers]

    def scan(self, **options):
        return self.library.scan(self.folder, **options)

    def groups(self):
        """The unnamed groups by the person whom their first file is named after."""
        firsts = {group.id: min(stems(group.faces)) for group in reversed(self.library.unnamed())}
        return {first.split("-")[0]: number for number, first in firsts.items()}

    def name(self, name):
        return self.library.name(self.groups()[name], name)

    def found(self, *names):
        return stems(self.library.find(*names))

    def face(self, stem):
        [face] = self.library.faces_in(next(self.folder.rglob(f"{stem}.jpg")))
        return face


def stems(faces):
    return sorted(Path(face.file).stem for face in faces)


def each(name, numbers):
    return [f"{name}-{number}" for number in numbers]
