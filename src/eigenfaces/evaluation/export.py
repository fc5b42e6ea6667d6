"""An evaluation as JSON and as CSV."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.evaluation.metrics import Estimate, Roc
from eigenfaces.evaluation.results import Evaluation, Result
from eigenfaces.wording import spreadsheet_text

_MOST_ROC_POINTS = 500
_FIRST_COLUMNS = ("method", "components", "components_used")


def to_json(evaluation: Evaluation) -> dict[str, Any]:
    """Everything but the single answers, as plain values."""
    return {
        "protocol": evaluation.protocol,
        "framing": evaluation.framing,
        "false_accept_rate": evaluation.false_accept_rate,
        "results": [_result_json(result) for result in evaluation.results],
        "duplicates": [duplicate._asdict() for duplicate in evaluation.duplicates],
        "failures": [failure._asdict() for failure in evaluation.failures],
        "notes": list(evaluation.notes),
    }


def figures_csv(evaluation: Evaluation) -> bytes:
    """A row for each result: each figure, its interval and its count of trials."""
    return _csv(
        _identity(result)
        | {
            key if part == "value" else f"{key}_{part}": number
            for key, figure in result.figures.items()
            for part, number in _parts(figure).items()
        }
        for result in evaluation.results
    )


def answers_csv(evaluation: Evaluation) -> bytes:
    """A row for each result and probe."""
    return _csv(
        _identity(result) | trial.to_json() for result in evaluation.results for trial in result.trials
    )


def is_our_csv(path: Path) -> bool:
    """Whether an evaluation wrote this file, which may then be replaced."""
    start = ",".join(_FIRST_COLUMNS).encode("utf-8-sig")
    with path.open("rb") as file:
        return file.read(len(start)) == start


def _identity(result: Result) -> dict[str, Any]:
    return {name: getattr(result, name) for name in (*_FIRST_COLUMNS, "features", "first")}


def _parts(figure: Estimate) -> dict[str, float]:
    return {part: number for part, number in asdict(figure).items() if number is not None}


def _result_json(result: Result) -> dict[str, Any]:
    return (
        _identity(result)
        | {key: _parts(figure) for key, figure in result.figures.items()}
        | {
            "false_accept_rate": result.promised_rate,
            "ranks": result.ranks.tolist(),
            "roc": _roc_json(result.roc) if result.roc else None,
            "confusions": [confusion._asdict() for confusion in result.confusions()],
        }
    )


def _roc_json(roc: Roc) -> dict[str, Any]:
    points = np.unique(np.linspace(0, len(roc.thresholds) - 1, _MOST_ROC_POINTS).round().astype(int))
    return {
        "area": roc.area,
        "false_accepts": roc.false_accepts[points].tolist(),
        "true_accepts": roc.true_accepts[points].tolist(),
        "thresholds": [score if np.isfinite(score) else None for score in roc.thresholds[points].tolist()],
    }


def _csv(rows: Iterable[Mapping[str, Any]]) -> bytes:
    text, rows = io.StringIO(), list(rows)
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    # Without the byte-order mark, Excel misreads names outside ASCII.
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def _cell(value: Any) -> Any:
    return spreadsheet_text(value) if isinstance(value, str) else value
