import csv
import json

import pytest
from click.testing import CliRunner

from eigenfaces.cli import main
from eigenfaces.evaluation import evaluate

QUICK = ("--first", 2, "--method", "eigenfaces", "--crops")


def run(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)], catch_exceptions=False)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_table_json_and_csv_hold_the_figures_of_the_api(faces_folder, tmp_path):
    arguments = faces_folder, "--folds", 2, "--seed", 3, "--hold-out", 2, "--components", "1,0.9", "--crops"
    arguments += ("--method", "eigenfaces,subspaces", "--method", "fisherfaces")
    methods = ["eigenfaces", "subspaces", "fisherfaces"]
    expected = evaluate(
        faces_folder, folds=2, seed=3, hold_out=2, components=[1, 0.9], methods=methods, crops=True
    )
    table = run(*arguments, "--csv", tmp_path / "figures.csv").stdout
    lines = json.loads(run(*arguments, "--json").stdout)["results"]
    assert len(lines) == 6
    for result, line, row in zip(expected.results, lines, rows_of(tmp_path / "figures.csv"), strict=True):
        assert line["method"] == row["method"] == result.method
        assert result.title in table
        for key, figure in result.figures.items():
            assert line[key]["value"] == float(row[key]) == figure.value
            assert line[key]["low"] == float(row[f"{key}_low"]) == figure.low
            assert str(figure) in table


def test_first_is_swept_and_repeated(faces_folder):
    arguments = faces_folder, "--first", "1,2", "--repeats", 2, "--method", "subspaces", "--crops"
    lines = json.loads(run(*arguments, "--json").stdout)["results"]
    assert [(line["first"], line["components_used"]) for line in lines] == [(1, 0), (2, 1)]
    assert f"± {100 * lines[0]['rank_1']['spread']:.1f}" in run(*arguments).stdout


def test_names_stay_text_in_a_spreadsheet(faces_folder, tmp_path):
    names = ["=1+1", "@SUM(A1)", "-2", "+x", 'Zoë, "Z"']
    for folder, name in zip(sorted(faces_folder.iterdir()), names, strict=False):
        folder.rename(faces_folder / name)
    run(faces_folder, *QUICK, "--answers", tmp_path / "answers.csv")
    rows = rows_of(tmp_path / "answers.csv")
    assert len(rows) == 12
    labels = {row["label"] for row in rows}
    assert labels > {"'=1+1", "'@SUM(A1)", "'-2", "'+x", 'Zoë, "Z"'}
    assert labels >= {row["nearest"] for row in rows}
    assert all(float(row["score"]) < 0 for row in rows)


@pytest.mark.parametrize("option", ["--csv", "--answers", "--report"])
def test_output_replaces_only_an_earlier_result(faces_folder, tmp_path, option):
    other = tmp_path / "other.csv"
    other.write_text("mine")
    refused = run(faces_folder, *QUICK, option, other)
    assert (refused.exit_code, refused.stdout, other.read_text()) == (1, "", "mine")
    result = tmp_path / "result"
    assert [run(faces_folder, *QUICK, option, result).exit_code for _ in range(2)] == [0, 0]
    written = result.read_bytes()
    assert b"eigenfaces" in written
    assert run(result, *QUICK, option, result).exit_code == 2
    assert result.read_bytes() == written


def test_an_unreadable_picture_is_named_and_gives_status_1(faces_folder):
    bad = min(faces_folder.glob("*/4.pgm"))
    bad.write_bytes(b"")
    done = run(faces_folder, *QUICK)
    assert done.exit_code == 1
    assert str(bad) in done.stderr
    assert "probes 11" in done.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        "--first 2 --folds 3",
        "--leave-one-out --probes more",
        "--pairs pairs.txt --seed 0",
        "--pairs pairs.txt second",
        "--method magic",
        "--components 3,x",
        "--first 1,0",
        "--csv same --answers same",
        "--crops --photos",
    ],
)
def test_bad_usage_gives_status_2(faces_folder, arguments):
    assert run(faces_folder, *arguments.split()).exit_code == 2
