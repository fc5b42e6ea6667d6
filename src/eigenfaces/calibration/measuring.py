"""From held-out scores to a calibration: one function for each source of thresholds."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from eigenfaces.calibration.strangers import stranger_model
from eigenfaces.calibration.tails import TINY, predicted_distances, predicted_scores
from eigenfaces.calibration.thresholds import LOG_CHANCES, Calibration
from eigenfaces.calibration.validation import (
    HeldOut,
    Trials,
    ValidationFold,
    run_folds,
    score,
    true_strangers,
)
from eigenfaces.models.scorer import Scorer, Templates

# The model is corrected at this rate. So many held-out people count as much as the model does.
_USUAL_RATE, _MODEL_PEOPLE = 0.01, 20
# The gallery's own people cannot stand for strangers in other conditions, so they lower it little.
_LEAST_FACTOR = 0.85
# Nor do they lower it at all if their pictures are poor enough to need this much more than clear ones.
_POOR = 1.03
# A held-out picture this far past its threshold may show somebody who is enrolled under another name.
_SUSPECT = 1.15

# So few single pictures often happen to be less alike than strangers will be.
_FEW_PICTURES = 8
_SHIFTS_ALLOWED = 1.25
# Beside a second opinion, features may lie this many times as far from a person as the zero vector does.
_REACH = 1.5
# Of things other than faces, only this best-fitting share is learned from.
_LEARNED_SHARE = 0.25

# Gives slightly moved copies of enrolled crops.
Shifted = Callable[[], HeldOut]


def by_model(scorer: Scorer, features: str, folds: Iterable[ValidationFold]) -> Calibration:
    """The shipped model of strangers, corrected by the held-out people of a large gallery."""
    calibration = Calibration("model", residual_limit=scorer.residual_limit or np.inf)
    if not (parts := [_against_model(fold, features) for fold in folds]):
        return calibration
    scores, needed, needed_if_clear, people, nearest = map(np.concatenate, zip(*parts, strict=True))
    ratios, least = scores / needed, _LEAST_FACTOR if np.mean(needed / needed_if_clear) < _POOR else 1
    kept = true_strangers(ratios, people, nearest, _SUSPECT)
    count = len(set(people[kept].tolist()))
    measured = predicted_scores(ratios[kept], people[kept], np.array([_USUAL_RATE]))[0]
    factor = max(1 + (measured - 1) * count / (count + _MODEL_PEOPLE), least)
    return replace(calibration, model_factor=float(factor), strangers=scores[kept], stranger_people=count)


def _against_model(fold: ValidationFold, features: str) -> tuple[np.ndarray, ...]:
    """For each stranger: the best score, its threshold, a clear picture's, who it is, and who is nearest."""
    vectors, people, _ = fold.strangers
    scores = fold.scorer.compare(vectors, fold.templates).scores
    thresholds = partial(stranger_model(features).thresholds, fold.scorer, fold.templates, _USUAL_RATE)
    faces, nearest = np.arange(len(scores)), scores.argmax(axis=1)
    return (
        scores[faces, nearest],
        thresholds(vectors)[faces, nearest],
        thresholds()[0, nearest],
        people,
        nearest,
    )


def by_second_opinion(
    scorer: Scorer,
    templates: Templates,
    folds: Iterable[ValidationFold],
    shifted: Shifted | None,
    length: int,
) -> Calibration:
    """A distance that admits nearly all of people's own pictures, since the second opinion keeps the rate."""
    if shifted is None:
        origin = scorer.compare(np.zeros((1, length), np.float32), templates)
        genuine, reach = np.empty(0), _REACH * scorer.distances(origin.scores).max()
    else:
        genuine, copies = (
            run_folds(scorer, folds)[0].scores,
            score(scorer, templates, shifted(), claimed=True),
        )
        reach = _SHIFTS_ALLOWED * scorer.distances(np.concatenate([genuine, copies.scores])).max()
    curve = scorer.scores_at(np.full_like(LOG_CHANCES, max(reach, TINY)))
    return Calibration("second opinion", curve, genuine=genuine)


def by_held_out(
    scorer: Scorer,
    templates: Templates,
    folds: Iterable[ValidationFold],
    shifted: Shifted | None,
    *,
    are_faces: bool,
) -> Calibration:
    """The gallery's own people played as strangers; with too few of them, its own pictures."""
    genuine, strangers = run_folds(scorer, folds)
    people = strangers.people_count
    # The user's own vectors cannot be shifted, so nothing else would bound a rough estimate.
    if people >= max(scorer.fewest_strangers, 0 if shifted else 3):
        limit = _face_limit(np.concatenate([genuine.residuals, strangers.residuals]))
        if scorer.spread_per_gap and len(genuine.scores):
            gap = genuine.scores.mean() - strangers.scores.mean()
            curve = _score_curve(strangers, max(scorer.spread_per_gap * gap, strangers.scores.std()))
        else:
            curve = _distance_curve(scorer, strangers)
        if shifted and not len(genuine.scores) and people < _FEW_PICTURES:
            curve = np.maximum(curve, _by_own_pictures(scorer, templates, genuine, shifted).curve)
        calibration = Calibration(
            "held out", curve, residual_limit=limit, strangers=strangers.scores, stranger_people=people
        )
    elif shifted:
        calibration = _by_own_pictures(scorer, templates, genuine, shifted)
    else:
        return Calibration.unmeasured()
    if scorer.residual_limit or not shifted:  # without crops there is nothing that could be no face
        calibration = replace(calibration, residual_limit=scorer.residual_limit or np.inf)
    if not are_faces:
        # Other classes need not be like those enrolled, so only a class's most typical pictures are safe.
        misfit = np.quantile(genuine.misfits, _LEARNED_SHARE) if len(genuine.misfits) else 0
        calibration = replace(calibration, misfit_limit=float(misfit))
    return replace(calibration, genuine=genuine.scores)


def with_counter_examples(
    calibration: Calibration, scorer: Scorer, templates: Templates, vectors: np.ndarray
) -> Calibration:
    """The calibration with a floor at which the rate holds on vectors like these too."""
    trials, floor = score(scorer, templates, HeldOut.of(vectors, np.arange(len(vectors)))), np.empty(0)
    # Those refused as no face need no threshold, and their low scores would only inflate the spread.
    trials = trials.where(trials.residuals <= calibration.residual_limit)
    if len(trials.scores):
        trials = trials._replace(compared=trials.compared * len(vectors) / len(trials.scores))
        floor = _score_curve(trials) if calibration.source == "model" else _distance_curve(scorer, trials)
    return replace(calibration, floor=floor, counter_examples=len(vectors))


def _score_curve(trials: Trials, usual_spread: float | None = None) -> np.ndarray:
    """The threshold at each of `LOG_CHANCES`. A `usual_spread` steadies what few trials show."""
    return _just_above(predicted_scores(trials.scores, trials.people, _shares(trials), usual_spread))


def _distance_curve(scorer: Scorer, trials: Trials) -> np.ndarray:
    """The same, by way of the distances that the scores stand for."""
    distances = predicted_distances(scorer.distances(trials.scores), trials.people, _shares(trials))
    return _just_above(scorer.scores_at(distances))


def _shares(trials: Trials) -> np.ndarray:
    """The share of these trials that may pass at each of `LOG_CHANCES`."""
    return np.minimum(-np.expm1(-np.exp(LOG_CHANCES) * trials.compared.mean()), 0.999)


def _just_above(curve: np.ndarray) -> np.ndarray:
    return curve + 1e-5 * np.abs(curve)  # so that strangers who all scored alike do not pass


def _by_own_pictures(scorer: Scorer, templates: Templates, genuine: Trials, shifted: Shifted) -> Calibration:
    # 15% of people's own pictures are refused at the default rate, more at a stricter one, fewer at a looser.
    passing = 1 - np.minimum(0.15 * (0.01 / (templates.people * np.exp(LOG_CHANCES))) ** 0.25, 1)
    # Pictures that differ more than a shift makes them differ would let in anybody, so shifts set a bound.
    copies = score(scorer, templates, shifted(), claimed=True)
    distances = _SHIFTS_ALLOWED * np.quantile(scorer.distances(copies.scores), passing)
    residual = _SHIFTS_ALLOWED * np.quantile(copies.residuals, 0.9)
    if len(genuine.scores):
        distances = np.minimum(distances, np.quantile(scorer.distances(genuine.scores), passing))
        residual = min(residual, np.quantile(genuine.residuals, 0.9))
    limit = max(scorer.strangers_residual * float(residual), TINY)
    return Calibration("own pictures", scorer.scores_at(np.maximum(distances, TINY)), residual_limit=limit)


def _face_limit(residuals: np.ndarray) -> float:
    """A margin beyond nearly all held-out faces, wider when they are few."""
    return max(1.1 * (1 + 2 / len(residuals)) * float(np.quantile(residuals, 0.99)), TINY)
