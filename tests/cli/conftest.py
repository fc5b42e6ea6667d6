import pytest

from tests.cli.running import invoke


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`invoke`, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return invoke
