import pytest

from tests.library.roll import Roll


@pytest.fixture
def method(request):
    """Deep features where the networks are at hand, so that CI without them tests the local ones."""
    try:
        request.getfixturevalue("sface")
    except pytest.skip.Exception:
        return "local"
    return "deep"


@pytest.fixture
def roll(att_crops, tmp_path, method):
    """Five photos of Ada and four of Bob, not yet scanned."""
    roll = Roll(att_crops, tmp_path, method)
    roll.add_each("Ada", range(5))
    roll.add_each("Bob", range(4))
    with roll.gallery:
        yield roll


@pytest.fixture
def named(roll):
    """The roll, scanned, with Ada and Bob named."""
    roll.scan()
    roll.name("Ada")
    roll.name("Bob")
    return roll
