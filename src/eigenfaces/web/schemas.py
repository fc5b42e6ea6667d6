"""The bodies of requests and replies, described for whoever reads the OpenAPI schema."""

from typing import Annotated, Any, Literal

from fastapi import File, Form, Query, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from eigenfaces.recognition.match import Outcome

_PICTURE = "JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, GIF or PGM/PPM; never a path or a URL"
_NAME = "A person's name, in any script. Case matters; spacing and Unicode composition do not."

Images = Annotated[list[UploadFile], File(description=f"Repeat the field for each picture: {_PICTURE}.")]
OneImage = Annotated[list[UploadFile], File(description=f"One picture: {_PICTURE}.")]
NameField = Annotated[str, Form(description=_NAME)]
# Not a part of the path: clients and proxies rewrite ".", ".." and "/" there, even when they are escaped.
NameQuery = Annotated[str, Query(description=_NAME)]
Box = Annotated[
    str | None,
    Form(
        pattern=r"^\[?\s*\d{1,9}(\s*,\s*\d{1,9}){3}\s*\]?$",
        description="`x,y,width,height`, as `identify` gave it: which face of one photo.",
    ),
]
Id = Annotated[int, Field(ge=0, lt=2**63)]
DataUrl = Annotated[str, Field(description="A picture as a `data:` URL.")]


def box_of(field: str | None) -> list[int] | None:
    return [int(side) for side in field.strip("[]").split(",")] if field else None


class Request(BaseModel):
    # Unknown fields are refused: an `id` sent to the wrong route must not erase a whole person.
    model_config = ConfigDict(extra="forbid")


class Reply(BaseModel):
    # A field that the library adds to its JSON reaches the client even before it is described here.
    model_config = ConfigDict(extra="allow")


class Problem(Reply):
    message: str = Field(description="The cause and the way out, in one line.")


ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request cannot be used; the message says why."},
    503: {"model": Problem, "description": "The service or its disk is full; nothing was changed."},
}


class Scan(Reply):
    running: bool
    step: str | None = Field(None, description="What a running scan does now.")
    done: int = 0
    total: int = 0
    failed: int = Field(0, description="How many problems the last scan had.")
    problems: list[str] = Field([], description="The first of them.")


class Health(Reply):
    status: Literal["ok"]
    people: int
    method: str | None = Field(description="Null until the first enrolment decides.")
    features: str | None = Field(description="What the method works on: pixels, local or deep.")
    mode: Literal["crops", "photos"] | None = Field(description="Null until the first enrolment decides.")
    false_accept_rate: float = Field(description="The share of strangers who may get a name.")
    revision: str = Field(
        description="Differs after any change to the people. Drop whatever you kept when it does."
    )
    collection_revision: int = Field(description="Also differs after any change to the scanned collection.")
    scan: Scan | None = Field(description="Null unless the service was given folders to scan.")
    limits: dict[str, int | float] = Field(description="The limits of a picture, a request and the queues.")


class Person(Reply):
    name: str
    images: int
    learned: int = Field(0, description="How many of the images `identify --learn` added.")


class Picture(Reply):
    id: int
    source: str = Field(description="The name of the file that it was cut from, without its folder.")
    learned: bool
    crop: DataUrl
    portrait: DataUrl | None = Field(description="In colour, where the gallery keeps one.")


class Whom(Request):
    name: str = Field(description=_NAME)


class Renaming(Request):
    new_name: str
    merge: bool = Field(False, description="Let the new name be somebody else's, who gets the pictures.")


class Move(Request):
    new_name: str = Field(description="Whose picture it really is; they may be new.")


class Renamed(Reply):
    name: str = Field(description="The new name, as it is stored.")


class Forgotten(Reply):
    forgotten: int = Field(description="How many pictures were erased.")


class Failure(Reply):
    file: str
    message: str


class Enrolment(Reply):
    added: dict[str, int] = Field(description="The number of new pictures, by name.")
    duplicates: list[str] = Field(description="Files that were already stored under this name.")
    conflicts: list[Failure] = Field(description="Files that are already stored under another name.")
    failures: list[Failure] = Field(description="Pictures that are damaged or show no one clear face.")
    skipped: list[str] = Field(description="Files that are not pictures.")
    pictures: dict[str, list[int]] = Field(description="The new pictures' ids; deleting them undoes this.")
    empty: list[str] = Field(description="The name, if the person ended with no picture.")
    notes: list[str] = Field(description="What else to know, such as two names that look like one person.")


class Naming(Reply):
    """One field is set."""

    name: str | None = Field(None, description="Whose picture it is.")
    problem: str | None = Field(None, description="Why the path gives no name, and the way out.")
    skipped: str | None = Field(None, description="Why the file would be passed over.")


class Candidate(Reply):
    name: str
    score: float


class Match(Reply):
    """One face, as in a line of `eigenfaces identify --json`."""

    file: str = Field(description="The upload's file name.")
    box: list[int] | None = Field(description="x, y, width and height in the upright picture.")
    outcome: Outcome
    name: str | None = Field(description="Null unless the outcome is `known`.")
    nearest: str | None = Field(description="The best candidate, even when refused.")
    score: float | None = Field(description="Higher is closer.")
    threshold: float | None = Field(description="The score that a name needs.")
    residual: float | None = Field(description="The distance from the face space.")
    candidates: list[Candidate] = Field([], description="The `top` best people, when asked for.")
    reason: str = Field("", description="Why a face got no name, in words that a person can act on.")
    message: str = Field("", description="The cause, when the outcome is `error`.")


class Session(Reply):
    id: str = Field(description="Put it in the path of the next requests.")


class BatchMatch(Match):
    is_close: bool = Field(description="Refused, but near enough to `nearest` to be worth a look.")


class BatchPhoto(Reply):
    size: list[int] = Field(description="The upright picture's full width and height, which boxes refer to.")
    thumbnail: DataUrl
    matches: list[BatchMatch]


class TrackedFace(Match):
    """The box is this frame's; the answer is that of the whole track so far."""

    track: int = Field(description="The same number for as long as the face stays in view.")


class Neighbour(Candidate):
    threshold: float | None = Field(description="Null where no score could be trusted.")
    crop: DataUrl
    seen: DataUrl = Field(description="The same picture as the method sees it.")


class Panel(Reply):
    kind: str
    title: str
    note: str
    picture: DataUrl


class Explanation(Match):
    """A match and its evidence. Where no face was found, the pictures and `neighbours` are empty."""

    reason: str = Field(description="What decided, in a sentence.")
    subject: str | None = Field(description="Whom the evidence is about.")
    pictures: dict[Literal["crop", "reconstruction", "residual", "regions"], DataUrl] = Field(
        description="Zero is mid-grey in the residual. Blue regions speak for the subject, orange against."
    )
    panels: list[Panel] = Field(description="Only the pictures that took part in the answer, with captions.")
    score_meaning: str = Field(description="What this method's score is, in a sentence.")
    neighbours: list[Neighbour] = Field(description="The nearest people, the best first.")


class Preview(Reply):
    size: list[int] = Field(description="The upright picture's full width and height, which boxes refer to.")
    picture: DataUrl


class Attendance(Reply):
    rows: list[dict[str, Any]] = Field(description="Each member's name, status, score, file and time.")
    visitors: int = Field(description="About how many other people appear.")
    unclear: int = Field(description="How many faces are too small or poor to judge.")
    csv: str = Field(description="The rows, as `eigenfaces attendance --csv` writes them.")


class Album(Reply):
    faces: int = Field(description="How many it has.")
    cover: int = Field(description="The id of the face that shows it best.")


class PersonAlbum(Album):
    name: str


class GroupAlbum(Album):
    id: int


class Collection(Reply):
    photos: int
    faces: int
    people: list[PersonAlbum]
    groups: list[GroupAlbum]


class ScannedFace(Reply):
    id: int
    file: str = Field(description="The photo's name, without its folder.")
    box: list[int]
    name: str | None
    score: float | None
    is_confirmed: bool = Field(description="Whether a user named this very face.")


class Edit(Request):
    action: Literal["name", "confirm", "reject", "ungroup"]
    name: str | None = Field(None, description="Whose the faces are, or for `reject`, are not.")
    group: Id | None = Field(None, description="The group to `name`.")
    faces: list[Id] = Field([], description="The faces for the other actions.")


class Edited(Reply):
    id: str = Field(description="Deleting this edit undoes it.")
    faces: int
    enrolled: int = Field(description="How many of the faces were also enrolled.")


class Place(Reply):
    name: str
    weights: list[float] = Field(description="The person's mean face, in standard deviations.")


class Space(Reply):
    """A face is `mean + sum(weights[i] * eigenfaces[i])`. Pictures are grey levels, row after row."""

    size: list[int] = Field(description="Width and height.")
    pictures: int = Field(description="How many crops it was fitted on.")
    mean: list[float]
    eigenfaces: list[list[float]] = Field(description="Each is scaled to one standard deviation.")
    shares: list[float] = Field(description="Each eigenface's share of the variance.")
    people: list[Place]
