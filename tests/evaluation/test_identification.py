import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from sklearn import metrics as sk

from eigenfaces import Gallery
from eigenfaces.errors import InputError
from eigenfaces.evaluation import evaluate
from eigenfaces.features.local import LocalFeatures
from eigenfaces.imaging.framing import Framing
from eigenfaces.methods import METHOD_NAMES
from eigenfaces.recognition import transient


@pytest.fixture(scope="module")
def sides(people):
    """Enrolled pictures, probes and strangers, each as name -> paths."""
    names = list(people)
    return (
        {name: people[name][:3] for name in names[:10]},
        {name: people[name][3:6] for name in names[:10]},
        {name: people[name][:3] for name in names[10:16]},
    )


def photo(*faces):
    """A wide picture of (path, scale, centre x)."""
    scene = Image.new("L", (640, 300), 60)
    for path, scale, x in faces:
        face = Image.open(path).resize((int(92 * scale), int(112 * scale)))
        scene.paste(face, (x - face.width // 2, 150 - face.height // 2))
    return scene


def test_answers_and_figures_are_those_of_a_gallery(sides, method, tmp_path):
    enrolled, probes, strangers = sides
    options = {"crops": True, "false_accept_rate": 0.1}
    (result,) = evaluate(
        enrolled, probes=probes, strangers=strangers, methods=method, rank=2, **options
    ).results
    with Gallery(tmp_path / "g", method=method, **options) as gallery:
        gallery.enroll_all(enrolled)
        matches = list(gallery.identify_all([trial.probe.file for trial in result.trials], top=10))
    assert len(matches) == 48
    for trial, match in zip(result.trials, matches, strict=True):
        assert (trial.outcome, trial.nearest) == (match.outcome, match.nearest)
        assert (trial.score, trial.threshold) == pytest.approx((match.score, match.threshold), rel=1e-4)

    names, truth = sorted(enrolled), np.array([name for name in probes for _ in range(3)])
    scores = np.array([[dict(match.candidates)[name] for name in names] for match in matches])
    same = np.vstack([truth[:, None] == names, np.zeros((18, 10), bool)])
    nearest, named = (np.array([getattr(match, field) for match in matches]) for field in ("nearest", "name"))
    best = scores.max(axis=1)
    expected = {
        "rank_1": sk.accuracy_score(truth, nearest[:30]),
        "rank_2": sk.top_k_accuracy_score(truth, scores[:30], k=2),
        "identified_at_rate": np.mean((nearest[:30] == truth) & (best[:30] > np.sort(best[30:])[-2])),
        "known_right": np.mean(named[:30] == truth),
        "known_wrong": np.mean(named[:30].astype(bool) & (named[:30] != truth)),
        "strangers_named": np.mean(named[30:].astype(bool)),
    }
    assert {key: result.figures[key].value for key in expected} == pytest.approx(expected)
    assert result.ranks[[0, 1, -1]] == pytest.approx([expected["rank_1"], expected["rank_2"], 1])
    assert result.roc.area == pytest.approx(sk.roc_auc_score(same.ravel(), scores.ravel()), abs=1e-3)
    confused = np.zeros((10, 10), int)
    for label, taken_for, pictures, _ in result.confusions():
        if label in names:
            confused[names.index(label), names.index(taken_for)] = pictures
    assert (confused == sk.confusion_matrix(truth, nearest[:30], labels=names) * (1 - np.eye(10))).all()


def test_no_fold_is_fitted_on_its_probes(faces_folder, monkeypatch):
    fitted, fit = [], transient.fit_recogniser
    monkeypatch.setattr(transient, "fit_recogniser", lambda *a, **k: fitted.append(a[2]) or fit(*a, **k))
    (result,) = evaluate(faces_folder, folds=2, hold_out=2, methods="eigenfaces").results
    assert len({trial.probe.file for trial in result.trials}) == len(result.trials) == 24
    for trial in result.trials:
        for fold in (0, 1):
            is_enrolled = not trial.is_stranger and trial.fold != fold + 1
            assert (fitted[fold] == trial.probe.crop.ravel()).all(axis=1).any() == is_enrolled


def test_each_picture_is_cut_once(faces_folder, monkeypatch):
    cut, faces = Counter(), Framing.faces
    monkeypatch.setattr(
        Framing,
        "faces",
        lambda self, picture, wants: cut.update([picture.name]) or faces(self, picture, wants),
    )
    found = evaluate(faces_folder, folds=3, methods=["eigenfaces", "subspaces"], components=[1, 2])
    assert list(cut.values()) == [1] * 24
    assert [(result.title, result.components_used) for result in found.results] == [
        (f"{method} k={k}", k) for method in ("eigenfaces", "subspaces") for k in (1, 2)
    ]


def test_each_picture_is_described_once(faces_folder, monkeypatch):
    described, describe = [], LocalFeatures.describe_faces
    monkeypatch.setattr(
        LocalFeatures, "describe_faces", lambda self, faces: described.extend(faces) or describe(self, faces)
    )
    found = evaluate(faces_folder, first=[1, 2], methods=["local", "subspaces"], features="local")
    assert len(described) == 24
    assert found.results[-1].title == "subspaces on local features first=2"


def test_a_sweep_of_first_gives_what_each_count_gives_alone(faces_folder):
    sweep = evaluate(faces_folder, first=[1, 3], methods="subspaces", crops=True).results
    for count, result in zip([1, 3], sweep, strict=True):
        (alone,) = evaluate(faces_folder, first=count, methods="subspaces", crops=True).results
        assert (result.first, result.figures, result.components_used) == (count, alone.figures, count - 1)


def test_repeats_give_the_mean_and_spread_of_their_splits(faces_folder):
    options = {"methods": "eigenfaces", "components": 2, "crops": True, "hold_out": 1}
    (result,) = evaluate(faces_folder, folds=2, repeats=3, seed=4, **options).results
    each = [evaluate(faces_folder, folds=2, seed=seed, **options).results[0] for seed in (4, 5, 6)]
    values, figure = [one.figures["rank_1"].value for one in each], result.figures["rank_1"]
    assert (figure.value, figure.spread) == pytest.approx((np.mean(values), np.std(values, ddof=1)))
    assert figure.spread > 0
    trials = evaluate(faces_folder, first=1, repeats=2, **options | {"hold_out": 0}).results[0].trials
    first, second = ({trial.probe.file for trial in trials if trial.repeat == at} for at in (1, 2))
    assert len(first) == len(second) == 18
    assert first != second


def test_photos_get_the_method_that_a_gallery_would_choose(people, sface, monkeypatch):
    photos = {name: [photo((path, 1.2, 320)) for path in people[name][:2]] for name in list(people)[:2]}
    assert evaluate(photos, first=1, photos=True).results[0].method == "deep"
    monkeypatch.delenv("EIGENFACES_SFACE")
    found = evaluate(photos, first=1, photos=True)
    assert found.results[0].method == "local"
    assert "could not be fetched" in found.notes[0]
    with pytest.raises(InputError, match="SFace"):
        evaluate(photos, first=1, photos=True, methods="deep")


def test_all_methods_are_those_that_can_run(faces_folder, monkeypatch):
    noise = np.random.default_rng(0).integers(256, size=(8, 16, 16), dtype=np.uint8)
    things = evaluate(noise, list("aaaabbbb"), first=3, methods="all")
    monkeypatch.delenv("EIGENFACES_SFACE", raising=False)
    for found in (things, evaluate(faces_folder, first=3, methods="all")):
        assert [result.method for result in found.results] == [
            name for name in METHOD_NAMES if name != "deep"
        ]
        assert "deep is left out" in found.notes[0]


def test_a_rate_that_is_not_promised_is_not_shown():
    noise = np.random.default_rng(0).integers(256, size=(12, 8, 8), dtype=np.uint8)
    found = evaluate({"a": noise[:8]}, first=4, strangers=noise[8:], methods="subspaces")
    assert (found.false_accept_rate, found.titles["strangers_named"]) == (None, "Strangers named")
    assert "promise" in " ".join(found.notes)


def test_a_name_that_a_gallery_refuses_is_not_enrolled(people, sface):
    own = [paths[:5] for paths in people.values()]
    enrolled = {"ada": own[0][:4], "mixed": [paths[0] for paths in own[1:9]]}
    found = evaluate(enrolled, probes={"ada": own[0][4], "mixed": own[1][4]}, methods="deep", crops=True)
    with Gallery(":memory:", method="deep", crops=True) as gallery:
        assert len(gallery.enroll_all(enrolled).failures) == len(found.failures) == 1
    assert [trial.rank for trial in found.results[0].trials] == [1, None]


def test_leave_one_out_at_full_rank_is_the_nearest_other_picture():
    pictures = np.random.default_rng(0).integers(256, size=(12, 8, 8), dtype=np.uint8)
    labelled = {name: pictures[4 * at : 4 * at + 4] for at, name in enumerate("abc")}
    (result,) = evaluate(labelled, leave_one_out=True, methods="eigenfaces").results
    gaps = sk.pairwise_distances(pictures.reshape(12, -1)) + np.diag(np.full(12, np.inf))
    assert [trial.nearest for trial in result.trials] == ["abc"[at // 4] for at in gaps.argmin(axis=1)]


def test_in_photos_the_probe_is_the_central_face_and_no_face_is_a_miss(people, tmp_path):
    (ada, own), (bob, other) = list(people.items())[:2]
    enrolled = {name: [photo((path, 1.2, 320)) for path in people[name][:3]] for name in (ada, bob)}
    enrolled[ada].append(photo((own[3], 1.7, 320), (other[3], 0.8, 80)))
    group = photo((other[4], 1.8, 110), (own[4], 1.2, 330))
    found = evaluate(enrolled, probes={ada: [group, photo()]}, photos=True, methods="local")
    central, faceless = found.results[0].trials
    with Gallery(tmp_path / "g", photos=True, method="local") as gallery:
        gallery.enroll_all(enrolled)
        larger, middle = gallery.identify(group)
    assert larger.box[0] < 150 < middle.box[0]
    assert (central.probe.crop == middle.crop).all()
    assert (central.nearest, central.score) == (middle.nearest, pytest.approx(middle.score, rel=1e-4))
    assert (faceless.outcome, faceless.rank, faceless.is_right) == ("not_a_face", None, False)
    assert found.results[0].figures["rank_5"].value == 0.5
    assert "count as misses: 1" in " ".join(found.notes)


def test_copies_across_the_split_are_reported_and_exact_ones_left_out(faces_folder):
    original = min(faces_folder.glob("*/1.pgm"))
    exact, near = original.with_name("8.png"), original.with_name("9.jpg")
    Image.open(original).save(exact)
    Image.open(original).save(near, quality=60)
    found = evaluate(faces_folder, first=2, methods="eigenfaces", crops=True)
    assert found.duplicates == ((str(exact), str(original), True), (str(near), str(original), False))
    assert found.results[0].figures["rank_1"].count == 13
    with pytest.raises(InputError, match="duplicates of enrolled pictures"):
        evaluate(faces_folder, probes=faces_folder, crops=True)


def test_bad_files_are_named_and_the_rest_goes_on(faces_folder):
    first, second, third = sorted(faces_folder.iterdir())[:3]
    (first / "4.pgm").write_bytes(b"")
    shutil.copy(first / "1.pgm", second / "2.pgm")
    for name in ("1.pgm", "2.pgm"):
        (third / name).write_bytes(b"P5")
    found = evaluate(faces_folder, first=2, methods="eigenfaces", crops=True)
    bad = first / "4.pgm", second / "2.pgm", third / "1.pgm", third / "2.pgm"
    assert sorted(failure.file for failure in found.failures) == sorted(map(str, bad))
    unenrolled = [trial for trial in found.results[0].trials if trial.probe.label == third.name]
    assert [(trial.is_stranger, trial.is_right) for trial in unenrolled] == [(False, False)] * 2
    assert found.results[0].figures["rank_1"].count == 11


def test_probes_of_people_who_are_not_enrolled_are_strangers(sides):
    enrolled, probes, strangers = sides
    found = evaluate(enrolled, probes=probes | strangers, methods="eigenfaces", crops=True)
    assert [found.results[0].figures[key].count for key in ("rank_1", "strangers_named")] == [30, 18]
    assert "count as strangers: 6" in " ".join(found.notes)


def test_one_person_has_no_impostors(people, method):
    (result,) = evaluate({"Ada": next(iter(people.values()))[:2]}, methods=method, crops=True).results
    assert (result.figures["rank_1"].value, result.roc) == (1, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds is 1"),
        ({"first": 1.5}, "first is 1.5"),
        ({"leave_one_out": True, "repeats": 2}, "nothing to repeat"),
        ({"methods": "local", "features": "pixels"}, "does not run on pixels"),
        ({"folds": 2, "first": 1}, "choose one"),
        ({"methods": "magic"}, "no method 'magic'"),
        ({"components": [3, 0]}, "components is 0"),
        ({"probes": "missing.csv"}, "missing.csv"),
        ({"strangers": []}, "no pictures"),
    ],
)
def test_bad_options_are_refused(sides, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(sides[0], **options)


def test_sources_that_cannot_be_evaluated_name_the_cause(sides):
    enrolled, probes, _ = sides
    with pytest.raises(InputError, match=r"among the strangers, but its label .* is enrolled"):
        evaluate(enrolled, strangers=probes)
    with pytest.raises(InputError, match="needs two pictures"):
        evaluate({name: paths[:1] for name, paths in enrolled.items()}, methods="eigenfaces", crops=True)
    with pytest.raises(InputError, match="nothing says who this is"):
        evaluate(np.zeros((4, 8, 8), np.uint8))


def test_an_error_names_the_lines_that_were_left_out(faces_folder, tmp_path):
    first, second = sorted(faces_folder.glob("*/1.pgm"))[:2]
    (tmp_path / "list.csv").write_text(f"{first};Ada\n{second};\n")
    with pytest.raises(InputError, match=r"nobody has more than 1 .*1 left out.*has no name"):
        evaluate(tmp_path / "list.csv", first=1)
