import json

import numpy as np
import pytest
from click.testing import CliRunner

from eigenfaces import Gallery, evaluate
from eigenfaces.cli import main
from eigenfaces.errors import InputError

LABELS = np.repeat(np.arange(12), 5)
_random = np.random.default_rng(0)
VECTORS = _random.normal(size=(12, 16))[LABELS] + 0.6 * _random.normal(size=(60, 16))
BY_NAME = {str(label): VECTORS[label == LABELS] for label in range(12)}


@pytest.mark.parametrize("method", [None, "subspaces"])
def test_the_answers_are_those_of_a_gallery_of_vectors(method):
    (result,) = evaluate(VECTORS, LABELS, first=3, methods=method).results
    with Gallery(":memory:", method=method) as gallery:
        for name, own in BY_NAME.items():
            gallery.enroll_vectors(name, own[:3])
        matches = gallery.identify_vectors(np.concatenate([own[3:] for own in BY_NAME.values()]))
    for trial, match in zip(result.trials, matches, strict=True):
        assert (trial.outcome, trial.nearest) == (match.outcome, match.nearest)
        assert (trial.score, trial.threshold) == pytest.approx((match.score, match.threshold), rel=1e-3)


def test_every_form_gives_the_same_figures(tmp_path):
    path, strangers = tmp_path / "mine.npz", np.random.default_rng(1).normal(size=(9, 16))
    np.savez(path, vectors=VECTORS, labels=[str(label) for label in LABELS])
    np.savez(tmp_path / "others.npz", vectors=strangers)
    expected = evaluate(VECTORS, LABELS, strangers=strangers).results[0].figures
    assert expected["strangers_named"].count == 9
    for sources in ((BY_NAME,), (path,), (VECTORS.tolist(), LABELS.tolist())):
        assert evaluate(*sources, strangers=strangers).results[0].figures == expected
    arguments = [path, "--strangers", tmp_path / "others.npz", "--json", "--report", tmp_path / "page.html"]
    done = CliRunner().invoke(main, ["evaluate", *map(str, arguments)], catch_exceptions=False)
    assert json.loads(done.stdout)["results"][0]["known_right"]["value"] == expected["known_right"].value


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((VECTORS, LABELS[1:]), {}, "60 labels"),
        ((np.where(LABELS[:, None] == 1, np.nan, VECTORS), LABELS), {}, "row 5 holds NaN"),
        ((VECTORS, LABELS), {"strangers": VECTORS[:, :9]}, "has length 9"),
        ((VECTORS, LABELS), {"methods": "local"}, "does not run on vectors"),
        ((VECTORS, LABELS), {"features": "deep"}, "describe pictures"),
        (("missing.npz",), {}, "missing.npz: cannot be read"),
        ((["mine.npz", "faces"],), {}, "together with pictures"),
    ],
)
def test_bad_vectors_name_the_cause(arguments, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(*arguments, **options)


def test_a_bad_archive_says_what_it_must_hold(tmp_path):
    path = tmp_path / "mine.npz"
    for arrays in ({"embeddings": VECTORS}, {"vectors": VECTORS, "labels": LABELS.astype(object)}):
        np.savez(path, **arrays)
        with pytest.raises(InputError, match="must hold numbers as `vectors`"):
            evaluate(path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=r"mine\.npz"):
        evaluate(path)
