import pytest

from eigenfaces.calibration.audit import Doubt, audit
from tests.models.enrolled import CLASSICAL, enrolled, flat, generated, split


@pytest.mark.parametrize("method", CLASSICAL)
def test_it_finds_a_swapped_picture_and_an_intruder(method):
    groups = generated(120, 6)
    groups[3, 1], groups[7, 4] = groups[11, 5], 255 - groups[7, 0]
    doubts = audit(*enrolled(method, *flat(groups[:, :5])))
    assert doubts == [Doubt(3, 1, 11), Doubt(7, 4, None)]


def test_the_default_method_names_whom_a_real_picture_shows(att_crops):
    crops, labels, spare, truth = split(att_crops, 12, 4)
    crops[5] = spare[truth == 8][0]
    assert audit(*enrolled("local", crops, labels)) == [Doubt(1, 1, 8)]


def test_it_reads_a_bounded_sample():
    gallery = enrolled("eigenfaces", *flat(generated(100, 4)))
    asked, crops_of = [], gallery.templates.crops_of
    object.__setattr__(gallery.templates, "crops_of", lambda person: asked.append(person) or crops_of(person))
    assert audit(*gallery, limit=40) == []
    assert len(asked) == 10


@pytest.mark.parametrize(("people", "each"), [(1, 1), (1, 3), (3, 1), (2, 2)])
def test_tiny_galleries_raise_no_doubt(people, each):
    assert audit(*enrolled("subspaces", *flat(generated(people, each)))) == []
