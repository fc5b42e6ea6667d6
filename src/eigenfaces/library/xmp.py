"""Named face regions and person keywords in an XMP packet, by the Metadata Working Group's guidelines.

Each gallery lists what it wrote in `eigenfaces:Written`. So it can replace its own regions and keywords
without touching any other, and no gallery takes a guess for a name that somebody gave.
"""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import NamedTuple

from eigenfaces.errors import InputError
from eigenfaces.library import rdf
from eigenfaces.library.areas import Area
from eigenfaces.sources.names import clean_name

# Two marks on one face overlap at least so much: programs draw anything from the features to the whole head.
SAME_FACE = 0.2

_REGIONS, _LIST, _WRITTEN = "mwg-rs:Regions", "mwg-rs:RegionList", "eigenfaces:Written"
_SIZE = "mwg-rs:AppliedToDimensions"
_KEYWORDS = ("dc:subject", "Iptc4xmpExt:PersonInImage")
# Photo managers prefer these to `dc:subject`, so starting one would hide the keywords that are there.
_KEYWORD_TREES = {"digiKam:TagsList": "/", "lr:hierarchicalSubject": "|"}
_PLACEHOLDERS = {"unknown", "unconfirmed", "ignored"}


class Region(NamedTuple):
    name: str
    area: Area
    is_guess: bool = False

    def is_at(self, area: Area) -> bool:
        return self.area.overlap(area) >= SAME_FACE


class _Entry(NamedTuple):
    """What one gallery wrote."""

    element: rdf.Element
    gallery: str
    regions: list[Region]
    keywords: list[tuple[str, str]]  # property and value

    def region_like(self, other: Region) -> Region | None:
        return next((own for own in self.regions if own.name == other.name and own.is_at(other.area)), None)


class Packet:
    """One XMP packet. An InputError says why it cannot be used, in words that follow a file's name."""

    def __init__(self, content: bytes = rdf.EMPTY) -> None:
        self._rdf = rdf.parse(content)

    def to_bytes(self) -> bytes:
        return rdf.serialise(self._rdf)

    def given_regions(self, gallery: str, size: tuple[int, int]) -> list[Region]:
        """The faces that somebody named outside this gallery, in a picture that is stored at `size`."""
        entries = list(self._entries())

        def is_given(region: Region) -> bool:
            written = ((entry.gallery, entry.region_like(region)) for entry in entries)
            return not any(own and (own.is_guess or writer == gallery) for writer, own in written)

        # Programs that write both kinds keep the working group's up to date.
        regions = [region for _, region in self._regions()] or self._microsoft_regions()
        return list(filter(is_given, regions)) if self._applies_to(size) else []

    def take_over(self, other: "Packet") -> None:
        """Copy regions and keywords from a photo's own packet, which this one is about to hide."""
        for name in (_REGIONS, _WRITTEN, *_KEYWORDS, *_KEYWORD_TREES):
            if (element := rdf.field(other._rdf, name)) is not None:
                rdf.body(self._rdf).append(deepcopy(element))

    def write(self, gallery: str, regions: Sequence[Region], size: tuple[int, int]) -> list[Region] | None:
        """Replace what a gallery wrote. A face that has another program's name keeps that one.

        Returns the regions that were written, or None if the packet needed no change.
        """
        own = next((entry for entry in self._entries() if entry.gallery == gallery), None)
        stale, others = [], []
        for element, region in self._regions():
            if own and own.region_like(region):
                stale.append(element)
            else:
                others.append(region)
        new = [region for region in regions if not any(other.is_at(region.area) for other in others)]
        names = [
            region.name
            for region in regions
            if region in new or any(other.name == region.name for other in others)
        ]
        wanted, added = self._keywords_for(names), own.keywords if own else []
        if (
            new == (own.regions if own else [])
            and len(stale) == len(new)
            and set(added) <= set(wanted)
            and all(self._keyword(*keyword) is not None for keyword in wanted)
        ):
            return None
        for outdated in [*stale, *(self._keyword(*keyword) for keyword in added), own and own.element]:
            if outdated is not None:
                rdf.remove(outdated)
        for region in new:
            self._add_region(region, size)
        added = [keyword for keyword in wanted if self._keyword(*keyword) is None]
        for name, value in added:
            rdf.add(rdf.open_array(self._rdf, name), "rdf:li", value)
        if new or added:
            entry = json.dumps({"gallery": gallery, "regions": new, "keywords": added})
            rdf.add(rdf.open_array(self._rdf, _WRITTEN), "rdf:li", entry)
        return new

    def _regions(self) -> Iterator[tuple[rdf.Element, Region]]:
        for item in rdf.items(rdf.field(self._rdf, _REGIONS, _LIST)):
            area = rdf.field(item, "mwg-rs:Area")
            is_face = rdf.text(item, "mwg-rs:Type").strip().lower() in ("face", "")
            if is_face and rdf.text(area, "stArea:unit").strip() in ("normalized", ""):
                with suppress(ValueError):
                    shares = Area(*(float(rdf.text(area, f"stArea:{side}")) for side in Area._fields))
                    yield item, _named(rdf.text(item, "mwg-rs:Name"), shares)

    def _microsoft_regions(self) -> list[Region]:
        regions = []
        for item in rdf.items(rdf.field(self._rdf, "MP:RegionInfo", "MPRI:Regions")):
            with suppress(ValueError):
                left, top, w, h = map(float, rdf.text(item, "MPReg:Rectangle").split(","))
                area = Area(left + w / 2, top + h / 2, w, h)
                regions.append(_named(rdf.text(item, "MPReg:PersonDisplayName"), area))
        return regions

    def _applies_to(self, size: tuple[int, int]) -> bool:
        """False if the picture has been cropped since its regions were drawn."""
        stated = rdf.field(self._rdf, _REGIONS, _SIZE)
        try:
            short, long = sorted(float(rdf.text(stated, side)) for side in ("stDim:w", "stDim:h"))
        except ValueError:
            return True
        return short <= 0 or math.isclose(long / short, max(size) / min(size), rel_tol=0.02)

    def _entries(self) -> Iterator[_Entry]:
        for item in rdf.items(rdf.field(self._rdf, _WRITTEN)):
            try:
                entry = json.loads(item.text or "")
                regions = [
                    Region(str(name), Area(*map(float, area)), bool(is_guess))
                    for name, area, is_guess in entry["regions"]
                ]
                keywords = [
                    (name, str(value))
                    for name, value in entry["keywords"]
                    if name in (*_KEYWORDS, *_KEYWORD_TREES)
                ]
                yield _Entry(item, entry["gallery"], regions, keywords)
            except (LookupError, RecursionError, TypeError, ValueError) as error:
                raise InputError(f"has a damaged {_WRITTEN} property") from error

    def _keywords_for(self, names: Sequence[str]) -> list[tuple[str, str]]:
        keywords = [(flat, name) for flat in _KEYWORDS for name in names]
        for tree, separator in _KEYWORD_TREES.items():
            if paths := [item.text or "" for item in rdf.items(rdf.field(self._rdf, tree))]:
                for leaf in (name.replace(separator, " ") for name in names):
                    known = (path for path in paths if path.split(separator)[-1] == leaf)
                    keywords.append((tree, next(known, f"People{separator}{leaf}")))
        return list(dict.fromkeys(keywords))

    def _keyword(self, name: str, value: str) -> rdf.Element | None:
        return next((item for item in rdf.items(rdf.field(self._rdf, name)) if item.text == value), None)

    def _add_region(self, region: Region, size: tuple[int, int]) -> None:
        if (regions := rdf.field(self._rdf, _REGIONS)) is None:
            regions = rdf.add_struct(rdf.body(self._rdf), _REGIONS, {})
        if not self._applies_to(size):
            if rdf.items(rdf.field(regions, _LIST)):
                raise InputError("has regions that were drawn on a picture of another shape")
            rdf.remove(next(regions.iter(rdf.qualified(_SIZE))))
        if rdf.field(regions, _SIZE) is None:
            sides = {"stDim:w": size[0], "stDim:h": size[1], "stDim:unit": "pixel"}
            rdf.add_struct(rdf.body(regions), _SIZE, sides)
        fields = {"mwg-rs:Name": region.name, "mwg-rs:Type": "Face"}
        item = rdf.add_struct(rdf.open_array(regions, _LIST), "rdf:li", fields)
        shares = {f"stArea:{side}": f"{share:.6f}" for side, share in region.area._asdict().items()}
        rdf.add_struct(item, "mwg-rs:Area", shares | {"stArea:unit": "normalized"})


def _named(name: str, area: Area) -> Region:
    """A ValueError unless it has a real name and a real area."""
    name = clean_name(name)
    if name.lower() in _PLACEHOLDERS or not all(0 < share <= 1 for share in area):
        raise ValueError(name)
    return Region(name, area)
