import numpy as np
import pytest


@pytest.fixture(scope="session")
def split(att_crops):
    """Training images (n, 28, 23), their labels, and one unseen picture of each of twelve people."""
    chosen = [crops[:, ::4, ::4] for crops in att_crops.values() if len(crops) >= 5][:12]
    images = np.concatenate([crops[:4] for crops in chosen])
    labels = np.repeat(np.arange(12) * 3 - 5, 4).astype(np.int32)
    return images, labels, np.array([crops[4] for crops in chosen])
