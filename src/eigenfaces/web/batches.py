"""The routes for a batch of photos, which are sent once and judged again after each change to the gallery."""

from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Path

from eigenfaces.errors import LimitError, NotFoundError
from eigenfaces.library.attendance import roll_call
from eigenfaces.recognition.explaining import explain_match
from eigenfaces.recognition.identification import reader_for
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.matching import match_readings, reading_of
from eigenfaces.recognition.reading import Reader
from eigenfaces.recognition.snapshot import Snapshot
from eigenfaces.sources.inputs import Input
from eigenfaces.web import schemas
from eigenfaces.web.explaining import chosen, explanation_json
from eigenfaces.web.picture_urls import jpeg_url
from eigenfaces.web.schemas import OneImage
from eigenfaces.web.service import Served, Service, app_state
from eigenfaces.web.sessions import Sessions
from eigenfaces.web.uploads import InMemoryRoute, Upload, take_one

router = APIRouter(prefix="/batches", tags=["recognition"], route_class=InMemoryRoute)

_THUMBNAIL_SIDE = 320


class Photo(NamedTuple):
    matches: list[Match]
    revision: int  # of the gallery that answered
    reader: Reader  # how the faces were cut


Batch = dict[int, Photo]


Batches = Annotated[Sessions[Batch], app_state("batches")]


@router.post("", response_model=schemas.Session)
async def open_batch(batches: Batches) -> Any:
    """Start a batch. Its faces stay in memory until it is deleted, or is unused for `batch_seconds`."""
    return {"id": batches.open({})}


@router.put("/{batch}/{number}", response_model=schemas.BatchPhoto, response_model_exclude_unset=True)
async def put_photo(
    service: Served, batches: Batches, batch: str, number: Annotated[int, Path(ge=0)], image: OneImage
) -> Any:
    """Identify a photo, and keep its faces under a number of your choice. The photo itself is not kept."""
    photos, upload = batches.use(batch), take_one(image)
    photo, shown = await service.query_snapshot(lambda snapshot: _identify(snapshot, upload))
    photos.pop(number, None)
    kept = sum(len(each.matches) for other in batches.states() for each in other.values())
    if kept + len(photo.matches) > service.limits.batch_faces:
        raise LimitError(
            f"{upload.name}: the service keeps at most {service.limits.batch_faces:,} faces of batches;"
            " send fewer photos at a time, or scan their folder"
        )
    photos[number] = photo
    return shown | {"matches": _to_json(photo)}


@router.get("/{batch}", response_model=dict[int, list[schemas.BatchMatch]], response_model_exclude_unset=True)
async def batch_matches(service: Served, batches: Batches, batch: str) -> Any:
    """Each photo's matches by number, as the gallery answers now. Send again any that is missing."""
    photos = await _judged_anew(service, batches.use(batch))
    return {number: _to_json(photo) for number, photo in photos.items()}


@router.get("/{batch}/attendance", response_model=schemas.Attendance)
async def attendance(service: Served, batches: Batches, batch: str) -> Any:
    """Who is present, unsure or absent in the batch's photos."""
    photos = await _judged_anew(service, batches.use(batch))
    matches = [match for number in sorted(photos) for match in photos[number].matches]
    result = await service.query_snapshot(lambda snapshot: roll_call(snapshot, matches))
    return result.to_json() | {"csv": result.to_csv_bytes().decode()}


@router.get("/{batch}/{number}/{face}", response_model=schemas.Explanation, response_model_exclude_unset=True)
async def explain_face(
    service: Served, batches: Batches, batch: str, number: int, face: Annotated[int, Path(ge=0)]
) -> Any:
    """The evidence behind one face of a photo, counted from 0 in the order of its matches."""
    photos = {key: photo for key, photo in batches.use(batch).items() if key == number}

    def work(snapshot: Snapshot) -> dict[str, Any]:
        if not (photo := _judged(snapshot, photos).get(number)):
            raise NotFoundError(f"the batch has no photo {number}; send it again")
        return explanation_json(explain_match(snapshot, chosen(photo.matches, face, photo.matches[0].file)))

    return await service.query_snapshot(work)


@router.delete("/{batch}", status_code=204)
async def close_batch(batches: Batches, batch: str) -> None:
    """Drop a batch and its faces."""
    batches.close(batch)


def _identify(snapshot: Snapshot, upload: Upload) -> tuple[Photo, dict[str, Any]]:
    # A new gallery has not chosen its method, so its faces are cut with all that any method needs.
    reader = reader_for(snapshot, [Input(upload, upload.name)], to_keep=snapshot.extractor is None)
    picture = reader.framing.load(upload, upload.name, reader.wants)
    (matches,) = match_readings(snapshot, [reader.read(Input(picture, upload.name))])
    shown = {"size": picture.size, "thumbnail": jpeg_url(picture, _THUMBNAIL_SIDE)}
    return Photo(matches, snapshot.revision, reader), shown


async def _judged_anew(service: Service, batch: Batch) -> Batch:
    before = dict(batch)
    after = await service.query_snapshot(lambda snapshot: _judged(snapshot, before))
    # Another request may have replaced a photo meanwhile.
    batch.update({number: photo for number, photo in after.items() if batch.get(number) is before[number]})
    return after


def _judged(snapshot: Snapshot, batch: Batch) -> Batch:
    """The photos with this snapshot's answers. Those whose faces it would cut differently are left out."""
    photos = {number: photo for number, photo in batch.items() if _is_cut_for(photo.reader, snapshot)}
    stale = {number: photo for number, photo in photos.items() if photo.revision != snapshot.revision}
    answers = match_readings(snapshot, [reading_of(snapshot, photo.matches) for photo in stale.values()])
    return photos | {
        number: Photo(matches, snapshot.revision, photo.reader)
        for (number, photo), matches in zip(stale.items(), answers, strict=True)
    }


def _is_cut_for(reader: Reader, snapshot: Snapshot) -> bool:
    framing, extractor = snapshot.framing, snapshot.extractor
    if not (framing and extractor):
        return True
    is_cut_alike = (reader.framing, reader.framing.detector) == (framing, framing.detector)
    return is_cut_alike and reader.wants in ("both", extractor.wants)


def _to_json(photo: Photo) -> list[dict[str, Any]]:
    return [match.to_json() | {"is_close": match.is_close} for match in photo.matches]
