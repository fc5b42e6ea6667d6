import shutil

import pytest

from eigenfaces import Gallery
from tests.web.serving import photo_of, serving, wait_for_scan


@pytest.fixture(scope="session")
def cast(people):
    """Four enrolled people and a stranger: name -> paths. The first four pictures are the enrolled ones."""
    return dict(zip(("Ada", "Ben", "Cy", "Dee", "stranger"), people.values(), strict=False))


@pytest.fixture(scope="session")
def original(cast, tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "original.gallery"
    with Gallery(path) as gallery:
        gallery.enroll_all({name: paths[:4] for name, paths in cast.items() if name != "stranger"})
    return path


@pytest.fixture
def gallery(original, tmp_path):
    with Gallery(shutil.copy(original, tmp_path / "club.gallery")) as gallery:
        yield gallery


@pytest.fixture
def client(gallery):
    with serving(gallery) as client:
        yield client


@pytest.fixture(scope="session")
def reader(original):
    """A client for tests that change nothing, which share one server."""
    with Gallery(original) as gallery, serving(gallery) as client:
        yield client


@pytest.fixture
def empty(tmp_path):
    """A client of a new gallery."""
    with Gallery(tmp_path / "new.gallery") as gallery, serving(gallery) as client:
        yield client


@pytest.fixture(scope="session")
def roll(cast, tmp_path_factory):
    """A folder with five shots of Ada and four of Ben, a damaged photo, and one in the folder "private"."""
    folder = tmp_path_factory.mktemp("roll")
    (folder / "private").mkdir()
    for name, count in (("Ada", 5), ("Ben", 4), ("private/Cy", 1)):
        for shot in range(count):
            photo = photo_of(cast[name.removeprefix("private/")][0]).rotate(2 * shot, fillcolor=70)
            photo.save(folder / f"{name}-{shot}.png")
    (folder / "cut.jpg").touch()
    return folder


@pytest.fixture
def scanned(roll, tmp_path):
    """A client of a new gallery that has scanned tmp_path/roll, a copy of `roll`, without "private"."""
    options = {"scan": [shutil.copytree(roll, tmp_path / "roll")], "exclude": ["private"]}
    with Gallery(tmp_path / "roll.gallery") as gallery, serving(gallery, **options) as client:
        wait_for_scan(client)
        yield client
