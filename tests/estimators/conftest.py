import numpy as np
import pytest


@pytest.fixture(scope="session")
def faces(att_crops):
    """Training images (60, 56, 46) of fifteen people, their names, and one unseen picture of each."""
    chosen = dict([(name, crops[:, ::2, ::2]) for name, crops in att_crops.items() if len(crops) >= 5][:15])
    images = np.concatenate([crops[:4] for crops in chosen.values()])
    return images, np.repeat(list(chosen), 4), np.array([crops[4] for crops in chosen.values()])
