import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from eigenfaces.sources.att import att_faces

# Tests never download the detector: without EIGENFACES_YUNET they use OpenCV's cascade.
os.environ["HF_HUB_OFFLINE"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def att():
    """The undamaged AT&T pictures: name -> paths."""
    return att_faces()


@pytest.fixture(scope="session")
def att_crops(att):
    """Name -> uint8 (n, 112, 92)."""
    return {name: np.stack([np.asarray(Image.open(path)) for path in paths]) for name, paths in att.items()}


@pytest.fixture(scope="session")
def people(att):
    """Those with six or more pictures: name -> paths."""
    return {name: paths for name, paths in att.items() if len(paths) >= 6}


@pytest.fixture
def faces_folder(people, tmp_path):
    """A folder with four pictures each of six people."""
    for name, paths in list(people.items())[:6]:
        (tmp_path / "faces" / name).mkdir(parents=True)
        for number, path in enumerate(paths[:4], 1):
            shutil.copy(path, tmp_path / "faces" / name / f"{number}.pgm")
    return tmp_path / "faces"


@pytest.fixture(scope="session")
def yunet():
    if not os.environ.get("EIGENFACES_YUNET"):
        pytest.skip("EIGENFACES_YUNET does not name the detector's file")
    return Path(os.environ["EIGENFACES_YUNET"])
