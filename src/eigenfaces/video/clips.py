"""Choosing a few sharp, varied faces of one person from a video clip."""

import os
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.features.extractor import Extractor
from eigenfaces.imaging.face import Face
from eigenfaces.imaging.framing import Framing
from eigenfaces.imaging.video_file import VideoFile
from eigenfaces.recognition.reading import Reader
from eigenfaces.video.footage import follow
from eigenfaces.video.tracking import FRAMES_PER_SECOND, Tracker
from eigenfaces.video.tracklets import Sighting, Tracklet, edges_of

CLIP_SECONDS = 120
CLIP_PICTURES = 10
# How many evenly spaced frames of each tracklet the pictures are chosen from.
_CANDIDATES = 128
# The subject must fill this many times as much of the clip as anybody else.
_DOMINANCE = 2.0
# The weight of a face that the detector doubts, so that a large pattern does not outweigh the person.
_DOUBTFUL_WEIGHT = 0.05
# Frames whose edges are more alike than this add nothing to each other.
_REPEAT_COSINE = 0.97


class Still(NamedTuple):
    seconds: float
    face: Face


def best_stills(path: str | os.PathLike[str], framing: Framing, extractor: Extractor | None) -> list[Still]:
    """Up to `CLIP_PICTURES` faces of the clip's subject, from its first `CLIP_SECONDS`."""
    tracker = Tracker(framing, extractor, samples=_CANDIDATES, boxes=0)
    wants = Reader(framing, extractor, to_keep=True).wants
    with VideoFile(path) as video:
        frames = takewhile(lambda frame: frame.seconds <= CLIP_SECONDS, video.frames(FRAMES_PER_SECOND))
        tracklets = list(follow(tracker, frames, wants))
    people = sorted(_people(tracklets, tracker.extractor.same_shot), key=_presence, reverse=True)
    if not people:
        raise InputError(f"{path}: no face was found in the clip")
    if people[1:] and _presence(people[0]) < _DOMINANCE * _presence(people[1]):
        raise InputError(
            f"{path}: shows several faces, none clearly the subject; trim or crop it to one person"
        )
    chosen = _sharp_and_varied([sample for tracklet in people[0] for sample in tracklet.samples])
    return sorted((Still(each.seconds, each.face) for each in chosen), key=lambda still: still.seconds)


def _people(tracklets: Sequence[Tracklet], least_cosine: float) -> list[list[Tracklet]]:
    """Group the tracklets that look alike and are never in view together."""
    people: list[list[Tracklet]] = []
    for tracklet in tracklets:
        vectors = tracklet.vectors()
        for person in people:
            is_apart = tracklet.companions.isdisjoint(person)
            if is_apart and any((other.vectors() @ vectors.T).max() >= least_cosine for other in person):
                person.append(tracklet)
                break
        else:
            people.append([tracklet])
    return people


def _presence(person: Sequence[Tracklet]) -> float:
    """The face's area, summed over its frames."""

    def area(face: Face) -> float:
        return face.box[2] * face.box[3] * (1 if face.is_sure else _DOUBTFUL_WEIGHT)

    return float(sum(each.count * np.mean([area(sample.face) for sample in each.samples]) for each in person))


def _sharp_and_varied(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Start from the most typical frame, then keep adding the one least like those chosen."""
    sharpness = np.array([_sharpness(each.face.crop) for each in sightings])
    edges = np.array([edges_of(each.face.crop) for each in sightings])
    vectors = np.array([each.description.vector for each in sightings])
    # Variety alone would favour blurred frames, and those with a hand before the face. A frame's typicality
    # is the cosine that it reaches with a third of the others.
    upper_third = len(sightings) * 2 // 3
    typicality = np.sort(edges @ edges.T, axis=1)[:, upper_third]
    likeness = np.sort(vectors @ vectors.T, axis=1)[:, upper_third]
    usable = (
        (sharpness >= 0.7 * np.median(sharpness))
        & (typicality >= 0.8 * np.median(typicality))
        & (likeness >= 0.8 * np.median(likeness))
    )
    chosen = [int(np.argmax(typicality * usable))]
    while len(chosen) < CLIP_PICTURES:
        nearest_chosen = np.where(usable, (edges @ edges[chosen].T).max(axis=1), 1)
        nearest_chosen[chosen] = 1
        if nearest_chosen.min() > _REPEAT_COSINE:
            break
        chosen.append(int(nearest_chosen.argmin()))
    return [sightings[index] for index in chosen]


def _sharpness(crop: np.ndarray) -> float:
    """The variance of the second differences, relative to the crop's contrast."""
    grey = crop.astype(np.float32)
    return float((np.diff(grey, 2, axis=0).var() + np.diff(grey, 2, axis=1).var()) / (grey.var() + 1))
