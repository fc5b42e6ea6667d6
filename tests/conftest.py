import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from eigenfaces.methods import METHOD_NAMES
from eigenfaces.sources.att import att_faces

# Tests never download a network: without its variable they use OpenCV's cascade, and local features.
os.environ["HF_HUB_OFFLINE"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps compiled networks out of the user's cache."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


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


def _named_by(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def yunet():
    return _named_by("EIGENFACES_YUNET")


@pytest.fixture(scope="session")
def sface(yunet):
    return _named_by("EIGENFACES_SFACE")


@pytest.fixture(scope="session")
def data():
    """The folder of real photos that docs/figures.md describes."""
    return _named_by("EIGENFACES_TEST_DATA")


@pytest.fixture(params=METHOD_NAMES)
def method(request):
    if request.param == "deep":
        request.getfixturevalue("sface")
    return request.param
