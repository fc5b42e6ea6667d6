import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from sklearn.decomposition import PCA

from eigenfaces.cli import main
from eigenfaces.errors import InputError
from eigenfaces.evaluation import evaluate_pairs
from eigenfaces.evaluation.metrics import best_threshold


@pytest.fixture
def lfw(people, tmp_path):
    """A pairs file of four folds, each with four pairs of either kind among three people of its own."""
    names, lines = list(people)[:12], ["4\t4"]
    for name in names:
        (tmp_path / name).mkdir()
        for number, path in enumerate(people[name][:4], 1):
            Image.open(path).save(tmp_path / name / f"{name}_{number:04}.jpg", quality=95)
    for a, b, c in np.reshape(names, (4, 3)):
        lines += [f"{a} 1 2", f"{a} 3 4", f"{b} 1 2", f"{c} 1 2"]
        lines += [f"{a} 1 {b} 3", f"{b} 4 {c} 3", f"{c} 4 {a} 2", f"{b} 1 {c} 1"]
    (tmp_path / "pairs.txt").write_text("\n".join(lines))
    return tmp_path / "pairs.txt", tmp_path


def test_the_space_and_the_threshold_come_from_separate_other_folds(lfw):
    (result,) = evaluate_pairs(*lfw, methods="eigenfaces", components=6, crops=True).results
    folds = [[trial for trial in result.trials if trial.fold == number] for number in (1, 2, 3, 4)]
    right = []
    for number, tested in enumerate(folds):
        tuning, *fitting = folds[number + 1 :] + folds[:number]
        crops = {s.file: s.crop.ravel() for fold in fitting for t in fold for s in (t.probe, t.reference)}
        basis = PCA(6, svd_solver="full").fit(np.array(list(crops.values()), float)).components_
        scores, tuned = (
            -np.linalg.norm([basis @ (1.0 * t.probe.crop - t.reference.crop).ravel() for t in side], axis=1)
            for side in (tested, tuning)
        )
        same = np.arange(8) < 4
        assert [trial.score for trial in tested] == pytest.approx(scores, rel=1e-3)
        assert tested[0].threshold == pytest.approx(best_threshold(tuned, same), rel=1e-3)
        right += list((scores >= tested[0].threshold) == same)
    assert (result.figures["accuracy"].value, result.figures["accuracy"].count) == (np.mean(right), 32)


def test_every_method_scores_one_person_above_two(lfw):
    found = evaluate_pairs(*lfw, methods="all", crops=True)
    assert {result.method for result in found.results} >= {"local", "eigenfaces", "subspaces", "fisherfaces"}
    assert min(result.roc.area for result in found.results) > 0.7
    assert found.duplicates == found.failures == ()


def test_a_copy_in_another_fold_is_reported_and_a_missing_picture_costs_its_pairs(lfw, people):
    names = list(people)
    original, copy, missing = (lfw[1] / names[at] / f"{names[at]}_0004.jpg" for at in (0, 6, 9))
    shutil.copy(original, copy)
    missing.unlink()
    found = evaluate_pairs(*lfw, methods="eigenfaces", crops=True)
    assert (str(original), str(copy), True) in found.duplicates
    assert [failure.file for failure in found.failures] == [str(missing)]
    assert len(found.results[0].trials) == 31


def test_a_file_of_one_fold_is_dealt_into_ten(lfw):
    lfw[0].write_text(lfw[0].read_text().replace("4\t4", "16"))
    (result,) = evaluate_pairs(*lfw, methods="eigenfaces", crops=True).results
    assert (len(result.trials), len({trial.fold for trial in result.trials})) == (32, 10)


def test_the_wrong_folder_is_an_error_that_names_a_picture(lfw):
    with pytest.raises(InputError, match=r"elsewhere.*\.jpg: cannot be read"):
        evaluate_pairs(lfw[0], lfw[1] / "elsewhere")


def test_the_command_gives_the_same_accuracy(lfw):
    arguments = ["evaluate", str(lfw[1]), "--pairs", str(lfw[0]), "--crops", "--json"]
    (line,) = json.loads(CliRunner().invoke(main, arguments).stdout)["results"]
    assert line["accuracy"]["value"] == evaluate_pairs(*lfw, crops=True).results[0].figures["accuracy"].value
