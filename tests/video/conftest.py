import pytest

from eigenfaces import Gallery
from tests.video.filming import scene


@pytest.fixture(scope="session")
def cast(people, att_crops):
    """Two members and a stranger: (name, crop)."""
    return [(name, att_crops[name][0]) for name in (list(people)[index] for index in (0, 2, -1))]


@pytest.fixture(scope="session")
def club_of(tmp_path_factory, people, att_crops):
    """Gives the gallery of eight people for a method. Tests must not change it."""
    galleries = {}

    def club(method):
        if method not in galleries:
            galleries[method] = Gallery(tmp_path_factory.mktemp("club") / "g", photos=True, method=method)
            galleries[method].enroll_all(
                {name: [scene((crop, 140)) for crop in att_crops[name][:4]] for name in list(people)[:8]}
            )
        return galleries[method]

    yield club
    for gallery in galleries.values():
        gallery.close()


@pytest.fixture
def club(club_of):
    return club_of("local")


@pytest.fixture(params=["local", "deep"])
def method(request):
    if request.param == "deep":
        request.getfixturevalue("sface")
    return request.param
