"""Taking over the names that other programs wrote in XMP. A scan notes them, and enrols them at its end."""

from collections import defaultdict
from collections.abc import Sequence

from eigenfaces.errors import InputError
from eigenfaces.library.areas import area_of, stored_size
from eigenfaces.library.assigning import (
    Edit,
    assign,
    cannot_enrol,
    changing,
)
from eigenfaces.library.catalogue import Catalogue
from eigenfaces.library.edits import faces_with_ids
from eigenfaces.library.examples import cut_faces, varied_faces
from eigenfaces.library.sidecars import explained
from eigenfaces.library.xmp import Packet
from eigenfaces.runtime.progress import Progress
from eigenfaces.store.collection import Collection


def offer_tags(collection: Collection, photo: int, packets: Sequence[tuple[str, Packet]]) -> list[str]:
    """Give each named region to the face that it overlaps most, unless an earlier packet named that face."""
    geometry, notes, named = collection.photos.geometry(photo), [], set[int]()
    areas = {face.id: area_of(face.box, geometry) for face in collection.faces_in(photo)}
    for file, packet in packets:
        try:
            with explained(file):
                regions = packet.given_regions(collection.signature(), stored_size(geometry))
        except InputError as error:
            notes.append(f"{error}; its names were not read")
            continue
        pairs = [
            (region.area.overlap(area), face, region)
            for region in regions
            for face, area in areas.items()
            if region.is_at(area)
        ]
        used = set()
        for _, face, region in sorted(pairs, reverse=True):
            if region not in used and face not in named:
                collection.offer_tag(face, region.name)
                named.add(face)
            used.add(region)
    return notes


def enrol_tags(catalogue: Catalogue, notes: list[str], progress: Progress | None) -> int:
    """Take over the names that scans have read from XMP. Returns the number of faces that got one."""
    database = catalogue.database
    with database.read() as records:
        if not records.collection.waiting_tags():
            return 0
    tagged = defaultdict(list)
    with catalogue.current(progress) as records:
        collection = records.collection
        tags = collection.waiting_tags()
        verdicts = collection.verdicts(list(tags))
        # A tag still stands for a person who has been renamed here.
        names = {
            tag: tag if records.person(tag) else collection.name_tagged(tag) or tag
            for tag in set(tags.values())
        }
        for face in faces_with_ids(collection, tags):
            own, name = verdicts.get(face.id, {}), names[tags[face.id]]
            if "yes" not in own.values() and own.get(records.person(name) or 0) != "no":
                tagged[name].append(face)
    examples = {
        name: cut_faces(catalogue, varied_faces(catalogue, faces, name)) for name, faces in tagged.items()
    }
    edit = Edit()
    with changing(catalogue, progress) as change:
        for name, faces in tagged.items():
            if not assign(change, edit, faces, name, "tag", examples[name]):
                file = next(iter(change.records.collection.photos.paths(faces[0].photo)), name)
                notes.append(f"{file}: {cannot_enrol(name)}")
        change.records.collection.clear_tags(tags)
    return edit.faces
