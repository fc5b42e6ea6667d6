"""Choosing a few sharp, varied faces of one person from a video clip."""

import os
from collections import defaultdict
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.features.local import describe
from eigenfaces.imaging.decode import Picture, load_frame, resize
from eigenfaces.imaging.framing import Face, Framing, decide_framing
from eigenfaces.imaging.video import Video
from eigenfaces.video.footage import moments
from eigenfaces.video.tracking import FRAMES_PER_SECOND, SAME_LOOK

CLIP_SECONDS = 120
CLIP_PICTURES = 10
# The subject must fill this much more of the clip than anybody else.
_DOMINANCE = 2.0
_DOUBTFUL = 0.05
# Frames more alike than this add nothing to each other.
_REPEAT = 0.97
_THUMBNAIL = (20, 24)


class Still(NamedTuple):
    seconds: float
    face: Face


def first_frame(path: str | os.PathLike[str]) -> Picture:
    with Video(path) as video:
        return load_frame(next(video.frames()).pixels, video.name)


def best_stills(path: str | os.PathLike[str], framing: Framing | None) -> list[Still]:
    """Up to `CLIP_PICTURES` faces of the clip's subject, from its first `CLIP_SECONDS`."""
    framing = framing or decide_framing([first_frame(path)])
    by_track = defaultdict(list)
    with Video(path) as video:
        frames = takewhile(lambda frame: frame.seconds <= CLIP_SECONDS, video.frames(FRAMES_PER_SECOND))
        for seconds, faces, _ in moments(frames, video.name, framing):
            for number, face in faces.items():
                by_track[number].append(Still(seconds, face))
    people = sorted(_people(list(by_track.values())), key=_presence, reverse=True)
    if not people:
        raise InputError(f"{path}: no face was found in the clip")
    if people[1:] and _presence(people[0]) < _DOMINANCE * _presence(people[1]):
        raise InputError(
            f"{path}: shows several faces, none clearly the subject; trim or crop it to one person"
        )
    return _sharp_and_varied(people[0])


def _people(tracks: list[list[Still]]) -> list[list[Still]]:
    """Join tracks that look alike and are never in one frame together."""
    people: list[tuple[list[Still], list[np.ndarray]]] = []
    for track in tracks:
        times = {still.seconds for still in track}
        looks = describe(np.array([still.face.crop for still in track]))
        for stills, known in people:
            apart = times.isdisjoint(still.seconds for still in stills)
            if apart and any((earlier @ looks.T).max() >= SAME_LOOK for earlier in known):
                stills += track
                known.append(looks)
                break
        else:
            people.append((track, [looks]))
    return [stills for stills, _ in people]


def _sharp_and_varied(stills: list[Still]) -> list[Still]:
    crops = np.array([still.face.crop for still in stills], np.float32)
    curvature = np.diff(crops, 2, axis=1).var(axis=(1, 2)) + np.diff(crops, 2, axis=2).var(axis=(1, 2))
    sharpness = curvature / (crops.var(axis=(1, 2)) + 1)
    looks = np.array([_outline(still.face.crop) for still in stills])
    # Seeking variety alone would pick blurred frames, and those with a hand before the face.
    typicality = np.sort(looks @ looks.T, axis=1)[:, len(stills) * 2 // 3]
    usable = (sharpness >= 0.7 * np.median(sharpness)) & (typicality >= 0.8 * np.median(typicality))
    chosen = [int(np.argmax(typicality * usable))]
    while len(chosen) < CLIP_PICTURES:
        likeness = np.where(usable, (looks @ looks[chosen].T).max(axis=1), 1)
        likeness[chosen] = 1
        if likeness.min() > _REPEAT:
            break
        chosen.append(int(likeness.argmin()))
    return [stills[index] for index in sorted(chosen)]


def _outline(crop: np.ndarray) -> np.ndarray:
    """A unit vector that changes with pose and expression, as local features are made not to."""
    small = np.log(resize(crop, _THUMBNAIL) + np.float32(16))
    edges = np.concatenate([np.diff(small, axis=0).ravel(), np.diff(small, axis=1).ravel()])
    return edges / (np.linalg.norm(edges) + 1e-6)


def _presence(stills: list[Still]) -> float:
    """Area over time. A doubtful face counts little, lest a large pattern outweigh the person."""
    return sum(face.box[2] * face.box[3] * (1 if face.is_sure else _DOUBTFUL) for _, face in stills)
