"""OpenCV's three recognisers, with their default settings, on the crops that ours were given."""

from collections.abc import Sequence

import cv2
import numpy as np

from benchmarks.accuracy_protocols import Protocol
from eigenfaces.calibration.folds import fitted_sample
from eigenfaces.evaluation.metrics import best_threshold, score_passed_by
from eigenfaces.evaluation.results import Trial

RECOGNISERS = {
    "Eigen": cv2.face.EigenFaceRecognizer_create,
    "Fisher": cv2.face.FisherFaceRecognizer_create,
    "LBPH": cv2.face.LBPHFaceRecognizer_create,
}
# OpenCV's training time grows with the cube of this, and each of ten folds trains anew.
PAIRS_SAMPLE = 400


def trained(name: str, protocol: Protocol) -> cv2.face.FaceRecognizer:
    people, model = protocol.people.values(), RECOGNISERS[name]()
    labels = [label for label, own in enumerate(people) for _ in own]
    model.train([crop for own in people for crop in own.values()], np.array(labels, np.int32))
    return model


def identification(name: str, protocol: Protocol) -> list[float]:
    """The share of probes whose nearest is right and, given strangers, right above the score that 1% pass."""
    names, model = list(protocol.people), trained(name, protocol)

    def ask(indices: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        cuts = protocol.cuts(indices)
        answers = [model.predict(cut.face.crop) if cut.face else (-1, np.inf) for cut in cuts]
        right = [
            at >= 0 and names[at] == cut.sample.label for cut, (at, _) in zip(cuts, answers, strict=True)
        ]
        return np.array(right), -np.array([distance for _, distance in answers])

    right, scores = ask(protocol.probes)
    if not protocol.strangers:
        return [right.mean()]
    return [right.mean(), (right & (scores > score_passed_by(ask(protocol.strangers)[1], 0.01))).mean()]


def verification(name: str, pairs: Sequence[Trial]) -> list[float]:
    """The share of pairs decided rightly. As for ours, the next two folds set the threshold."""
    folds = np.array([pair.fold for pair in pairs])
    same = np.array([not pair.is_stranger for pair in pairs])
    usable = np.array([pair.outcome != "not_a_face" for pair in pairs])
    scores, right = np.full(len(pairs), -np.inf), np.zeros(len(pairs), bool)
    if name == "LBPH":  # it fits nothing
        scores[usable] = [-_histogram_distance(pairs[at]) for at in np.flatnonzero(usable)]
    for fold in np.unique(folds):
        ahead = (folds - fold) % folds.max()
        if name != "LBPH":
            basis = _basis(name, [pairs[at] for at in np.flatnonzero(usable & same & (ahead > 2))])
            scored = np.flatnonzero(usable & (ahead <= 2))
            gaps = [pairs[at].probe.crop.astype(np.float32) - pairs[at].reference.crop for at in scored]
            scores[scored] = -np.linalg.norm(np.reshape(gaps, (len(gaps), -1)) @ basis, axis=1)
        tuning = np.isin(ahead, (1, 2))
        right[ahead == 0] = ((scores >= best_threshold(scores[tuning], same[tuning])) == same)[ahead == 0]
    return [right.mean()]


def _histogram_distance(pair: Trial) -> float:
    model = RECOGNISERS["LBPH"]()
    model.train([pair.reference.crop], np.zeros(1, np.int32))
    return model.predict(pair.probe.crop)[1]


def _basis(name: str, pairs: Sequence[Trial]) -> np.ndarray:
    """The directions (d, k) in which the trained recogniser measures distances."""
    distinct = {sample.file: sample for pair in pairs for sample in (pair.probe, pair.reference)}
    samples = sorted(distinct.values(), key=lambda sample: sample.label)
    labels = np.unique([sample.label for sample in samples], return_inverse=True)[1]
    chosen, model = fitted_sample(labels, PAIRS_SAMPLE), RECOGNISERS[name]()
    model.train([samples[at].crop for at in chosen], labels[chosen].astype(np.int32))
    return model.getEigenVectors().astype(np.float32)
