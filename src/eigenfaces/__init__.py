"""Subspace face recognition: learn people from a few photos, and refuse strangers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eigenfaces.errors import EigenfacesError as EigenfacesError

if TYPE_CHECKING:
    from eigenfaces.evaluation import Evaluation as Evaluation
    from eigenfaces.evaluation import evaluate as evaluate
    from eigenfaces.evaluation import evaluate_pairs as evaluate_pairs
    from eigenfaces.face_space import FaceSpace as FaceSpace
    from eigenfaces.gallery import Gallery as Gallery
    from eigenfaces.gallery.contents import EnrolledPicture as EnrolledPicture
    from eigenfaces.gallery.contents import Person as Person
    from eigenfaces.gallery.enrolment_report import Enrolment as Enrolment
    from eigenfaces.gallery.transfer import Transfer as Transfer
    from eigenfaces.imaging.face import Face as Face
    from eigenfaces.library.attendance import attendance as attendance
    from eigenfaces.library.grouping import group as group
    from eigenfaces.library.library import Library as Library
    from eigenfaces.parts import FoundFace as FoundFace
    from eigenfaces.parts import compare as compare
    from eigenfaces.parts import find_faces as find_faces
    from eigenfaces.recognition.explanation import Explanation as Explanation
    from eigenfaces.recognition.explanation import Neighbour as Neighbour
    from eigenfaces.recognition.match import Candidate as Candidate
    from eigenfaces.recognition.match import Match as Match
    from eigenfaces.recognition.snapshot import Snapshot as Snapshot
    from eigenfaces.sources.inputs import Failure as Failure
    from eigenfaces.video.tracks import Track as Track

# Each module is loaded when one of its names is first used, so that a command pays only for what it needs.
_NAMES = {
    "errors": ["EigenfacesError"],
    "evaluation": ["Evaluation", "evaluate", "evaluate_pairs"],
    "face_space": ["FaceSpace"],
    "gallery": ["Gallery"],
    "gallery.contents": ["EnrolledPicture", "Person"],
    "gallery.enrolment_report": ["Enrolment"],
    "gallery.transfer": ["Transfer"],
    "imaging.face": ["Face"],
    "library.attendance": ["attendance"],
    "library.grouping": ["group"],
    "library.library": ["Library"],
    "parts": ["FoundFace", "compare", "find_faces"],
    "recognition.explanation": ["Explanation", "Neighbour"],
    "recognition.match": ["Candidate", "Match"],
    "recognition.snapshot": ["Snapshot"],
    "sources.inputs": ["Failure"],
    "video.tracks": ["Track"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'eigenfaces' has no attribute {name!r}")
    return getattr(import_module(f"eigenfaces.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
