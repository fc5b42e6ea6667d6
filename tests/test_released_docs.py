"""The Python examples of release 0.1's pages must keep working."""

import json
from pathlib import Path

import pytest

from tests.test_docs import run_examples

PAGES = json.loads((Path(__file__).parent / "samples/examples-0.1.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_still_run(page, people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page, PAGES[page], people)
