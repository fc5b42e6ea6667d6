"""Fit src/eigenfaces/features/{deep,local}_strangers.json: the numbers of `calibration/strangers.py`.

    python -m tools.fit_strangers --data DATA

Galleries of many kinds are drawn from the tuning people. The fit names as many of their members as it can,
while each kind keeps its strangers to the rate. It prints what each kind then gets.
"""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import face_sets, measure
from benchmarks.face_sets import FaceSet, FaceSets, listed
from benchmarks.galleries import RATE, Draw, Pictures, draw, room_draws
from eigenfaces.calibration.quality import flaws
from eigenfaces.calibration.strangers import model_path, normal_quantile, pair_terms, person_terms
from eigenfaces.features.cohort import cohort_for
from eigenfaces.features.registry import stored_extractor
from eigenfaces.methods import method_named
from eigenfaces.models.scorer import Templates
from tools import tuning_sets

# (people, pictures each, galleries drawn)
_SIZES = [(1, 1, 16), (1, 3, 16), (2, 2, 10), (5, 3, 6), (25, 3, 4)]
_MANY_PICTURES = [(1, 7, 10), (5, 7, 4), (1, 15, 10), (5, 15, 4)]
_STRANGERS = 80
_OF_ALL = ["constant", "gallery", "agreement", "single", "fewness", "own_product"]
_TERMS = {
    "deep": [*_OF_ALL, "poorness", "shared_poorness", "shortness", "gallery_squared"],
    "local": [*_OF_ALL, "shared_novelty", "shared_departure"],
}
# Other rates are met by each set as a whole, since one kind of gallery has too few strangers to show them.
_OTHER_RATES = (0.1, 0.001)
# The worst kinds are partly the worst by chance, so they may pass the rate by this factor.
_LEEWAY = 1.1
_PENALTY = 5
# Most photos are clear, so their members count this many times.
_CLEAR_WEIGHT = 8
# Passing a threshold is a step. These widths, in the log of the score, smooth it for members and strangers.
_MEMBER_WIDTH, _STRANGER_WIDTHS = 0.08, (0.05, 0.025)


class Trials(NamedTuple):
    """Faces, each against its nearest person."""

    kinds: np.ndarray  # (n,) "set, size"
    is_member: np.ndarray  # (n,)
    can_pass: np.ndarray  # (n,) whether passing the threshold would count, as a right name or as a wrong one
    scores: np.ndarray  # (n,)
    people: np.ndarray  # (n,) in the gallery
    terms: np.ndarray  # (n,) a record of every term


def galleries(sets: FaceSets, features: str) -> Iterator[tuple[str, Draw]]:
    random, clear, crowd = np.random.default_rng(0), tuning_sets.clear_sets(sets), tuning_sets.crowd(sets)
    if features == "local":
        clear["att crops"] = sets.whole(sets.people("att"))
        clear["yale crops"] = sets.whole(list(listed(sets.data, "yaleb-light", "enroll").values()))
    repeats = 3 if features == "deep" else 1
    for name, faces in clear.items():
        yield from _of_one_set(name, faces, clear, 2 * repeats, random)
    for name, faces in tuning_sets.spoilt_sets(sets):
        yield from _of_one_set(name, faces, clear, repeats, random)
    everybody = Pictures(crowd, np.arange(len(crowd.labels)))
    for _ in range(3):
        yield "lfw, 130x4", draw(clear["lfw"], 130, 4, random)._replace(strangers=everybody)
        singles = draw(crowd, 500, 1, random, 700)
        members = draw(clear["lfw"], 50, 1, random)
        enrolled = members.enrolled + singles.enrolled
        yield "lfw, 550x1", Draw(enrolled, members.probes, members.truth, singles.strangers, len(enrolled))
        for name in ("web", "thumbnails", "poses"):
            yield f"{name}, 5 in 105", draw(clear[name], 5, 3, random).among(clear["lfw"], 100, random)
    clips = sets.clips()
    for frames in (1, 4, 20):
        for room in room_draws(clips, frames, 6, random):
            yield f"clips, 1x{frames}", room
            yield f"clips, 1x{frames} in 5", room.among(clear["att"], 4, random)


def _of_one_set(
    name: str, faces: FaceSet, clear: dict[str, FaceSet], repeats: int, random: np.random.Generator
) -> Iterator[tuple[str, Draw]]:
    most = len(np.unique(faces.labels[faces.widths > 0])) * 3 // 5
    usual = np.median(np.bincount(faces.labels, faces.widths > 0))
    for people, pictures, count in _SIZES + [size for size in _MANY_PICTURES if size[1] < usual]:
        for _ in range(count * repeats):
            yield f"{name}, {people}x{pictures}", draw(faces, min(people, most), pictures, random, _STRANGERS)
    others = clear["lfw" if name.startswith("att") else "att"]
    for pictures in (1, 3) * 5 * repeats:
        yield f"{name}, 1 in 10", draw(faces, 1, pictures, random, _STRANGERS).among(others, 9, random)


def trials_of(features: str, kind: str, gallery: Draw) -> Trials:
    extractor = stored_extractor(features, bytes)
    people = [own.take(features) for own in gallery.enrolled]
    labels = np.repeat(np.arange(len(people)), [len(own) for own in people])
    scorer = method_named(features).scorer_class().fit(np.concatenate(people), labels)
    templates = Templates.stack(scorer.templates(people), people.__getitem__)
    asked = (gallery.probes, gallery.strangers)
    found = np.concatenate([each.take("widths") for each in asked]) > 0
    described = np.concatenate([each.take(features) for each in asked])[found]
    truth = np.concatenate([gallery.truth, np.full(len(gallery.strangers.indices), -1)])[found]
    vectors = extractor.vectors(described)
    scores = scorer.compare(vectors, templates).scores
    best = np.arange(len(scores)), scores.argmax(axis=1)
    terms = person_terms(scorer, templates)
    terms |= pair_terms(scorer.cohort.quality(scorer.cohort_weights(vectors)), terms)
    records = np.rec.fromarrays(
        [np.broadcast_to(term, scores.shape)[best].astype(np.float32) for term in terms.values()],
        names=list(terms),
    )
    can_pass = np.where(truth >= 0, best[1] == truth, best[1] < gallery.watched)
    can_pass &= np.array([flaw is None for flaw in flaws(extractor, described)])
    count = len(scores)
    return Trials(
        np.full(count, kind, object), truth >= 0, can_pass, scores[best], np.full(count, len(people)), records
    )


class Rows(NamedTuple):
    """Trials that could pass, each at one rate."""

    groups: np.ndarray
    weights: np.ndarray  # each trial's share of its group
    log_scores: np.ndarray
    quantiles: np.ndarray
    terms: np.ndarray  # (n, t)

    def margins(self, parameters: np.ndarray) -> np.ndarray:
        """log(score / threshold), for the coefficients followed by the offset."""
        return self.log_scores - self.terms @ parameters[:-1] - np.log(self.quantiles + parameters[-1])

    def gradient(self, parameters: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """That of a sum whose slopes in the margins are these."""
        return -np.append(slopes @ self.terms, slopes @ (1 / (self.quantiles + parameters[-1])))


class Problem(NamedTuple):
    groups: list[str]
    rates: np.ndarray  # (g,)
    members: Rows
    strangers: Rows


def problem_of(trials: Trials, terms: np.ndarray) -> Problem:
    kinds, kind_of = np.unique(trials.kinds.astype(str), return_inverse=True)
    sets, set_of = np.unique([kind.split(",")[0] for kind in kinds], return_inverse=True)
    sizes, size_of = np.unique(trials.people, return_inverse=True)
    names, rates, members, strangers = [], [], [], []
    for rate in (RATE, *_OTHER_RATES):
        own = kinds.tolist() if rate == RATE else [f"{name}, at {rate:.1%}" for name in sets]
        groups = len(names) + (kind_of if rate == RATE else set_of[kind_of])
        names, rates = names + own, rates + [rate] * len(own)
        quantiles = np.array([normal_quantile(rate, size) for size in sizes])[size_of]
        # Strangers who score under the median of their kind never pass, and would only cost time.
        medians = np.array(
            [np.median(trials.scores[(kind_of == k) & ~trials.is_member]) for k in range(len(kinds))]
        )
        for rows, side, least in (
            (members, trials.is_member, 0),
            (strangers, ~trials.is_member, medians[kind_of]),
        ):
            kept = side & trials.can_pass & (trials.scores > np.maximum(least, 0.01))
            weights = 1 / np.bincount(groups[side])[groups[kept]]
            rows.append((groups[kept], weights, np.log(trials.scores[kept]), quantiles[kept], terms[kept]))
    return Problem(names, np.array(rates), *(Rows(*_joined(rows)) for rows in (members, strangers)))


def solve(problem: Problem, start: np.ndarray) -> np.ndarray:
    """The parameters that miss the fewest members, with a penalty on groups that name too many strangers."""
    members, strangers, count = problem.members, problem.strangers, len(problem.groups)
    is_clear = np.array(["-" not in name for name in problem.groups])
    worth = members.weights * np.where(is_clear, _CLEAR_WEIGHT, 1)[members.groups]

    def loss(parameters: np.ndarray, width: float) -> tuple[float, np.ndarray]:
        named = expit(members.margins(parameters) / _MEMBER_WIDTH)
        passed = expit(strangers.margins(parameters) / width)
        rates = np.bincount(strangers.groups, strangers.weights * passed, count) + 1e-9
        excess = np.maximum(np.log(rates / (_LEEWAY * problem.rates)), 0)
        pull = (2 * _PENALTY * excess / rates)[strangers.groups] * strangers.weights
        gradient = strangers.gradient(parameters, pull * passed * (1 - passed) / width)
        gradient -= members.gradient(parameters, worth * named * (1 - named) / _MEMBER_WIDTH)
        return (_PENALTY * excess @ excess - worth @ named) / (10 * count), gradient / (10 * count)

    bounds = [(None, None)] * (len(start) - 1) + [(0, 3)]
    for width in _STRANGER_WIDTHS:
        start = minimize(loss, start, (width,), "L-BFGS-B", True, bounds=bounds, options={"maxiter": 60}).x
    return start


def fit(trials: Trials, names: list[str]) -> tuple[dict[str, float], float, list[list[str]]]:
    """The coefficients of these terms, the offset, and a table of what each group then gets."""
    terms = np.column_stack([trials.terms[name] for name in names]).astype(float)
    # The search goes much faster among uncorrelated terms.
    whitening = np.linalg.inv(np.linalg.cholesky(terms.T @ terms / len(terms))).T
    problem = problem_of(trials, terms @ whitening)
    strangers = problem.strangers
    twice_the_usual = strangers.log_scores + np.log(2 / (strangers.quantiles + 1))
    parameters = solve(problem, np.append(np.linalg.lstsq(strangers.terms, twice_the_usual)[0], 1))
    named, wrong = (
        100 * np.bincount(rows.groups, rows.weights * (rows.margins(parameters) >= 0), len(problem.groups))
        for rows in (problem.members, strangers)
    )
    table = [[name, f"{a:.1f}", f"{b:.2f}"] for name, a, b in zip(problem.groups, named, wrong, strict=True)]
    coefficients = (whitening @ parameters[:-1]).round(3).tolist()
    return dict(zip(names, coefficients, strict=True)), round(parameters[-1], 3), sorted(table)


def measured(sets: FaceSets, features: str) -> Trials:
    return Trials(*_joined(trials_of(features, kind, gallery) for kind, gallery in galleries(sets, features)))


def save(sets: FaceSets, features: str, trials: Trials) -> list[list[str]]:
    coefficients, offset, table = fit(trials, _TERMS[features])
    cohort, web = cohort_for(features), sets.photos(sets.people("web", "tuning"))
    quality = cohort.quality(
        cohort.weights(stored_extractor(features, bytes).vectors(getattr(web, features)))
    )
    usual = [round(float(np.median(each)), 3) for each in quality]
    model = {"offset": offset, "coefficients": coefficients, "clear_picture": usual}
    model_path(features).write_text(json.dumps(model, indent=2) + "\n")
    return table


def _joined(parts: Iterable[tuple[np.ndarray, ...]]) -> list[np.ndarray]:
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


if __name__ == "__main__":
    options = measure.parser(__doc__)
    face_sets.add_options(options)
    given = options.parse_args()
    data = FaceSets(given.data, given.cache)
    for extractor_name in ("deep", "local"):
        lines = save(data, extractor_name, measured(data, extractor_name))
        measure.print_table((extractor_name, "Members named", "Strangers named"), lines)
