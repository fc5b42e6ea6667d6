"""Scoring held-out pictures, to learn what strangers and enrolled people will score."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from eigenfaces.models.calibration import Calibration
from eigenfaces.models.method import Method, Templates


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """A gallery, and the features of pictures that neither its method nor its templates have seen."""

    method: Method
    templates: Templates
    genuine: np.ndarray
    genuine_people: np.ndarray  # indices into `templates`
    strangers: np.ndarray
    stranger_people: np.ndarray


def calibrate(
    method: Method, templates: Templates, rehearsals: Iterable[Rehearsal], counter_examples: np.ndarray | None
) -> Calibration:
    genuine, strangers, who, residuals, compared = (
        [np.empty(0)],
        [np.empty(0)],
        [np.empty(0, int)],
        [np.zeros(1)],
        [],
    )
    for r in rehearsals:
        if len(r.genuine):
            found = r.method.compare(r.genuine, r.templates)
            genuine.append(found.scores[np.arange(len(r.genuine)), r.genuine_people])
            residuals.append(found.residuals)
        if len(r.strangers):
            found = r.method.compare(r.strangers, r.templates)
            strangers.append(found.scores.max(axis=1))
            who.append(r.stranger_people)
            residuals.append(found.residuals)
            compared.append(r.templates.people)
    own, others = np.concatenate(genuine), np.concatenate(who)
    has_prior = method.prior_threshold(0.01, templates) is not None
    return Calibration(
        own,
        np.concatenate(strangers),
        others,
        np.empty(0),
        float(np.mean(compared or [1])),
        templates.people,
        1.1 * float(np.concatenate(residuals).max()),
        float(np.quantile(own, 0.15)) if len(own) else 0.0,
        has_prior * method.prior_people / (method.prior_people + len(np.unique(others)))
        if len(others) >= 3
        else float(has_prior),
    )
