from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from eigenfaces import report
from eigenfaces.evaluation import evaluate
from eigenfaces.evaluation.results import Sample, Trial
from eigenfaces.sources.inputs import Failure

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.fixture(scope="module")
def sweep(enrolled):
    return evaluate(enrolled, first=2, methods=["eigenfaces", "subspaces"], components=[1, 6], crops=True)


def test_curves_are_those_of_each_methods_best_result(sweep):
    key = next(iter(sweep.titles))
    values = [result.figures[key].value for result in sweep.results[:2]]
    best = sweep.results[int(np.argmax(values))]
    assert list(report.plot_sweep(sweep).axes[0].lines[0].get_ydata()) == values
    np.testing.assert_array_equal(report.plot_ranks(sweep).axes[0].lines[0].get_ydata(), best.ranks)
    np.testing.assert_array_equal(report.plot_roc(sweep).axes[0].lines[0].get_ydata(), best.roc.true_accepts)


def test_the_page_has_every_result_and_its_curves(sweep, open_page, tmp_path):
    page = open_page(report.write_evaluation_report(sweep, tmp_path / "page.html"))
    assert "contains faces" in page.inner_text("header")
    assert page.locator("tbody th").all_text_contents() == [result.title for result in sweep.results]
    assert page.locator("#sweep img, #roc img, #ranks img, #scores img").count() == 5


def test_the_table_fits_a_phone(sweep, open_page, tmp_path):
    page = open_page(report.write_evaluation_report(sweep, tmp_path / "page.html"))
    boxes = [cell.bounding_box() for cell in page.locator("td").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 340


def test_a_sweep_of_pictures_is_drawn_with_its_spread(enrolled):
    found = evaluate(enrolled, first=[1, 2], repeats=2, methods="eigenfaces", crops=True)
    [curve] = report.plot_sweep(found).axes[0].lines
    assert curve.get_xydata().tolist() == [
        [each.first, each.figures["rank_1"].value] for each in found.results
    ]


def test_mistakes_are_pictured_worst_first_without_the_authors_folders(sweep, enrolled, open_page, tmp_path):
    (name, own), (other, others), *_ = enrolled.items()
    probe, reference = Sample("/home/private/ada/1.png", name, own[0]), Sample("2.png", other, others[0])
    trials = (
        Trial(probe._replace(crop=None), 1, False, "not_a_face"),
        Trial(probe, 1, False, "known", other, -5.0, -9.0, 2, reference),
    )
    result = replace(
        sweep.results[0], trials=trials, roc=None, ranks=np.empty(0), genuine=np.array([-np.inf])
    )
    failure = Failure("/home/private/ada/3.png", "/home/private/ada/3.png: is empty")
    path = report.write_evaluation_report(
        replace(sweep, results=(result,), failures=(failure,)), tmp_path / "page.html"
    )
    page = open_page(path)
    captions = page.locator("#mistakes strong").all_text_contents()
    assert captions == [f"{name} named {other}", f"{name}: no face found"]
    sources = [image.get_attribute("src") for image in page.locator("#mistakes img").all()]
    shown = [np.asarray(Image.open(BytesIO(b64decode(source.split(",")[1])))) for source in sources]
    np.testing.assert_array_equal(shown, [own[0], others[0]])
    assert "ada/3.png: is empty" in page.inner_text("#failures")
    assert b"/home/private" not in path.read_bytes()
