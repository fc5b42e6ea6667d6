import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from matplotlib.image import BboxImage
from matplotlib.text import Text
from PIL import Image

from eigenfaces import FaceSpace, report
from eigenfaces.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def pictures(figure):
    return [image.get_array() for image in figure.findobj(BboxImage)]


def svd(crops):
    rows = crops.reshape(len(crops), -1).astype(float)
    left, values, right = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    return (left * values)[:, :-1], values[:-1] ** 2 / (len(rows) - 1), right


@pytest.fixture(scope="module")
def crops(enrolled):
    return np.concatenate(list(enrolled.values()))


def test_the_mean_and_eigenfaces_are_those_of_the_pixels(galleries, method, crops):
    mean, *faces = pictures(report.plot_eigenfaces(galleries(method), count=3))
    np.testing.assert_allclose(mean, crops.mean(axis=0), atol=0.01)
    for face, direction in zip(faces, svd(crops)[2][:3], strict=True):
        assert abs(np.corrcoef(face.ravel(), direction)[0, 1]) > 0.999


def test_the_spectrum_goes_on_past_the_chosen_k(galleries, crops):
    figure, values = report.plot_spectrum(galleries("eigenfaces")), svd(crops)[1]
    left_out, kept, mark = figure.axes[0].lines
    np.testing.assert_allclose(kept.get_ydata(), values[:10], rtol=1e-3)
    np.testing.assert_allclose(left_out.get_ydata(), values[9:], rtol=1e-3)
    assert mark.get_xdata()[0] == 10
    assert f"k = 10 keeps {values[:10].sum() / values.sum():.1%} of the variance" in texts(figure)


def test_the_spectrum_of_subspaces_is_one_persons_own(galleries):
    overview = report.Overview.of(galleries("subspaces"))
    own = overview.sample[overview.most_pictured[0]]
    np.testing.assert_allclose(overview.spectrum.eigenvalues, svd(own)[1], rtol=1e-3)
    assert overview.spectrum.kept == 2


def test_people_lie_at_their_first_two_weights(galleries, crops):
    axes = report.plot_people(galleries("eigenfaces")).axes[0]
    points = np.concatenate([each.get_offsets() for each in axes.collections])
    expected = svd(crops)[0][:, :2]
    np.testing.assert_allclose(np.sort(np.abs(points), axis=0), np.sort(np.abs(expected), axis=0), atol=1)


def test_the_scores_are_drawn_against_the_threshold_in_force(galleries):
    gallery = galleries("eigenfaces")
    axes = report.plot_scores(gallery).axes[0]
    assert axes.lines[0].get_xdata()[0] == pytest.approx(gallery.snapshot().thresholds()[0])
    assert axes.get_legend_handles_labels()[1][:2] == ["enrolled people", "strangers"]


@pytest.mark.parametrize("white", [1.0, 255.0, 65535.0])
def test_a_face_space_in_any_units_rebuilds_a_face_visibly(crops, white):
    images = crops * (white / 255)
    *steps, original = pictures(report.plot_reconstructions(FaceSpace.fit(images, 23), images[0]))
    errors = [np.linalg.norm(step - original) for step in steps]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 1e-3 * errors[0]
    assert 100 < steps[0].max() <= 255


def test_plots_take_paths(galleries, crops, faces_folder):
    path = min(faces_folder.glob("*/1.pgm"))
    for source in (galleries("eigenfaces"), FaceSpace.fit(crops, 5), faces_folder):
        for given in (path, str(path), Image.open(path)):
            np.testing.assert_array_equal(
                pictures(report.plot_reconstructions(source, given))[-1], Image.open(path)
            )
    mean = np.mean([Image.open(each) for each in faces_folder.glob("*/*")], axis=0)
    np.testing.assert_allclose(pictures(report.plot_eigenfaces(faces_folder))[0], mean, atol=0.01)
    assert "k = 23 keeps 100.0% of the variance" in texts(report.plot_spectrum(faces_folder))


def test_a_plot_that_does_not_apply_says_why(galleries, crops):
    for plot in (report.plot_fisherfaces, report.plot_subspaces):
        with pytest.raises(InputError, match="method is eigenfaces"):
            plot(galleries("eigenfaces"))
    with pytest.raises(InputError, match=r"\(n, h, w\)"):
        report.plot_eigenfaces(FaceSpace.fit(crops.reshape(len(crops), -1), 3))


def test_an_explanation_draws_its_own_evidence_and_names_as_text(galleries, method, enrolled):
    name = r"$\frac{$ & $x^2$"
    [explanation] = galleries(method).explain(enrolled[name][0] // 2 * 2)
    figure = report.plot_explanation(explanation)
    shown, nearest = pictures(figure)[:-5], pictures(figure)[-5:]
    np.testing.assert_array_equal(shown[0], explanation.seen)
    np.testing.assert_array_equal(nearest, [each.seen for each in explanation.neighbours])
    if method in ("deep", "local"):
        assert "Reconstruction" not in texts(figure)
        np.testing.assert_array_equal(shown[2:], [each.seen for each in explanation.alike])
    else:
        np.testing.assert_allclose(shown[1], explanation.reconstruction.clip(0, 255), atol=0.51)
        np.testing.assert_allclose(shown[2], (128 + explanation.residual).clip(0, 255), atol=0.51)
    assert f"Known: {name}" in texts(figure)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_threads_draw_the_same_pictures_as_one(galleries, crops):
    explanations = [galleries("eigenfaces").explain(crop[:, ::-1]) for crop in crops[::6]]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(report.explanation_png, explanations))
    assert together == [report.explanation_png(each) for each in explanations]


def test_pyplot_is_left_alone():
    code = "import sys, eigenfaces.report; sys.exit('matplotlib.pyplot' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
