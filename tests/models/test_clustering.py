import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from eigenfaces.models import clustering
from eigenfaces.models.clustering import UNGROUPED, cluster


def faces(sizes, seed=0, noise=0.7):
    """Unit vectors of people with so many faces each, and their labels."""
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    vectors = random.normal(size=(len(sizes), 256))[labels] + noise * random.normal(size=(len(labels), 256))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), labels


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_scipy_in_any_order_and_block_size(seed, monkeypatch):
    monkeypatch.setattr(clustering, "_BLOCK_VALUES", 1000)
    vectors = np.random.default_rng(seed).permutation(faces([60, 25, 9, 4, 3, 2], seed)[0])
    groups = cluster(vectors, 0.4)
    assert adjusted_rand_score(fcluster(linkage(vectors, "average", "cosine"), 0.6, "distance"), groups) == 1
    assert np.bincount(groups).tolist() == [60, 25, 9, 4, 3, 2]


def test_single_faces_and_one_between_two_people_stay_out():
    vectors, labels = faces([8, 8, 1, 1])
    between = vectors[labels == 0].mean(axis=0) + vectors[labels == 1].mean(axis=0)
    groups = cluster(np.vstack([vectors, between / np.linalg.norm(between)]), 0.4)
    assert groups.tolist() == [0] * 8 + [1] * 8 + [UNGROUPED] * 3
    assert cluster(vectors[:1], 0.4).tolist() == [UNGROUPED]
    assert cluster(vectors[:0], 0.4).tolist() == []


def test_twins_who_share_their_photos_are_two_people():
    vectors, _ = faces([1])
    random = np.random.default_rng(1)
    twins = np.repeat(vectors + 0.03 * random.normal(size=(2, 256)), 6, axis=0)
    twins += 0.02 * random.normal(size=twins.shape)
    assert set(cluster(twins, 0.4)) == {0}
    assert cluster(twins, 0.4, np.tile(np.arange(6), 2)).tolist() == [0] * 6 + [1] * 6


def test_one_mirror_does_not_split_a_person():
    vectors, _ = faces([40])
    groups = cluster(vectors, 0.4, np.array([0, *range(39)]))
    assert sorted(groups[:2]) == [UNGROUPED, 0]
    assert set(groups[2:]) == {0}


def test_penalties_part_faces_that_only_share_their_blur():
    vectors, labels = faces([5, 5])
    blurred = np.column_stack([vectors, np.full(10, 0.8)])
    assert set(cluster(blurred, 0.4)) == {0}
    assert cluster(blurred, 0.4, penalties=np.full(10, 0.8)).tolist() == labels.tolist()


def test_a_pair_needs_more_likeness_than_a_crowd():
    vectors, _ = faces([20, 2])
    assert cluster(vectors, 0.4).tolist() == [0] * 20 + [1] * 2
    assert cluster(vectors, 0.4, chance=0.15).tolist() == [0] * 20 + [UNGROUPED] * 2
