"""Writing the collection's names into sidecars."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from eigenfaces.errors import InputError
from eigenfaces.imaging.decode import load_picture
from eigenfaces.library.areas import area_of, stored_size
from eigenfaces.library.catalogue import Catalogue
from eigenfaces.library.sidecars import SidecarFinder, explained, read_sidecar, stamp, write_sidecar
from eigenfaces.library.xmp import Packet, Region
from eigenfaces.runtime.parallel import ordered_map
from eigenfaces.runtime.progress import Progress
from eigenfaces.sources.clutter import is_apple_library
from eigenfaces.sources.inputs import Failure
from eigenfaces.store.records import Records


@dataclass
class TagReport:
    written: list[str] = field(default_factory=list)  # sidecars
    unchanged: int = 0
    failures: list[Failure] = field(default_factory=list)


class _Job(NamedTuple):
    photo: str
    stamp: str
    size: tuple[int, int]
    regions: dict[Region, int]  # each with its face
    sidecars: list[str]

    @property
    def own_sidecar(self) -> str | None:
        return next((path for path in self.sidecars if path[: -len(".xmp")] == self.photo), None)

    @property
    def target(self) -> str:
        return self.own_sidecar or f"{self.photo}.xmp"


def tag(catalogue: Catalogue, progress: Progress | None) -> TagReport:
    """Visits every photo with a sidecar too, since a name that was written there may have been withdrawn."""
    database, report, finder = catalogue.database, TagReport(), SidecarFinder()
    with catalogue.current(progress) as records:
        signature = records.collection.signature()
        photos = records.collection.photos
        regions = _regions(records)
        files = [(path, file, photos.geometry(file.photo)) for path, file in photos.files().items()]
    jobs = [
        _Job(path, file.stamp, stored_size(geometry), regions.get(file.photo, {}), finder.sidecars_of(path))
        for path, file, geometry in files
    ]
    jobs = [job for job in jobs if job.regions or job.own_sidecar]
    written: dict[int, str] = {}
    try:
        outcomes = ordered_map(lambda job: _tag_or_report(job, signature), jobs)
        for done, (job, outcome) in enumerate(zip(jobs, outcomes, strict=True), 1):
            if isinstance(outcome, Failure):
                # A sidecar that there was nothing to write into is no concern of this command.
                report.failures += [outcome] if job.regions else []
            elif outcome is None:
                report.unchanged += bool(job.regions)
            else:
                report.written.append(job.target)
                written |= {job.regions[region]: region.name for region in outcome}
            if progress:
                progress("Tagging", done, len(jobs))
    finally:
        if written:
            with database.write() as records:
                records.collection.note_written_tags(written)
    return report


def _regions(records: Records) -> dict[int, dict[Region, int]]:
    """The named faces of each photo."""
    collection, regions = records.collection, defaultdict[int, dict[Region, int]](dict)
    for person, name in records.names().items():
        faces = sorted(collection.faces_of(person))
        verdicts = collection.verdicts([face.id for face in faces])
        for face in faces:
            area = area_of(face.box, collection.photos.geometry(face.photo))
            regions[face.photo][Region(name, area, person not in verdicts.get(face.id, {}))] = face.id
    return regions


def _tag_or_report(job: _Job, signature: str) -> list[Region] | Failure | None:
    try:
        return _tag(job, signature)
    except InputError as error:
        return Failure(job.photo, f"{error}; no names were written")


def _tag(job: _Job, signature: str) -> list[Region] | None:
    """The regions that were written, or None if the sidecar needed no change."""
    if any(map(is_apple_library, Path(job.photo).parts)):
        raise InputError(f"{job.photo}: lies in a library that only Apple Photos may write to")
    if (now := stamp(job.photo)) != job.stamp:
        cause = "has changed since the last scan" if now else "is missing, or its disk is unplugged"
        raise InputError(f"{job.photo}: {cause}")
    before = stamp(job.target)
    # A new sidecar hides PHOTO.xmp and the photo's own XMP from other programs, so it starts as their copy.
    if job.own_sidecar or job.sidecars:
        packet = read_sidecar(job.own_sidecar or job.sidecars[0])
    else:
        packet = Packet()
        if embedded := load_picture(job.photo).xmp:
            with suppress(InputError):
                packet.take_over(Packet(embedded))
    with explained(job.target):
        regions = packet.write(signature, list(job.regions), job.size)
        if stamp(job.target) != before or (before and not job.own_sidecar):
            raise InputError("another program has just changed it")
    if regions is None and job.own_sidecar:
        return None
    write_sidecar(job.target, packet, job.photo)
    return regions or []
