import numpy as np
import pytest

from eigenfaces.calibration.audit import Doubt, audit, held_out_scores
from tests.models.enrolled import CLASSICAL, FACES, enrolled, flat, generated, split


def doubts_of(gallery):
    return audit(*gallery, gallery.templates.vectors_of)


@pytest.mark.parametrize("method", CLASSICAL)
def test_it_finds_a_swapped_picture_and_an_intruder(method):
    groups = generated(120, 6)
    groups[3, 1], groups[7, 4] = groups[11, 5], 255 - groups[7, 0]
    doubts = doubts_of(enrolled(method, *flat(groups[:, :5])))
    assert doubts == [Doubt(3, 1, 11), Doubt(7, 4, None)]


def test_local_names_whom_a_real_picture_shows(att_crops):
    crops, labels, spare, truth = split(att_crops, 12, 4)
    crops[5] = spare[truth == 8][0]
    assert doubts_of(enrolled("local", crops, labels, framing=FACES)) == [Doubt(1, 1, 8)]


def test_it_reads_a_bounded_sample():
    gallery = enrolled("eigenfaces", *flat(generated(100, 4)))
    asked, vectors_of = [], gallery.templates.vectors_of
    assert audit(*gallery, lambda person: asked.append(person) or vectors_of(person), limit=40) == []
    assert len(asked) == 10


@pytest.mark.parametrize(("people", "each"), [(1, 1), (1, 3), (3, 1), (2, 2)])
def test_tiny_galleries_raise_no_doubt(people, each):
    assert doubts_of(enrolled("subspaces", *flat(generated(people, each)))) == []


@pytest.mark.parametrize("method", ["local", "subspaces"])
def test_held_out_scores_are_those_of_unseen_pictures(att_crops, method):
    crops, labels, probes, truth = split(att_crops, 8, 5)
    gallery = enrolled(method, crops, labels, framing=FACES)
    genuine, strangers = held_out_scores(*gallery, gallery.templates.vectors_of)
    unseen = gallery.judge(probes).scores[np.arange(len(truth)), truth]
    assert len(strangers) == len(crops)
    assert abs(genuine.mean() - unseen.mean()) < unseen.std()
    assert genuine.mean() > strangers.max() - strangers.std()
