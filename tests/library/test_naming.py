import pytest

from eigenfaces import EigenfacesError, Gallery, Library
from tests.library.roll import each, stems


def test_groups_are_named_in_any_order_and_keep_their_ids(roll):
    roll.add("single.jpg", ("Cal", 0))
    roll.scan()
    ada, bob = roll.library.unnamed()
    assert (stems(ada.faces), stems(bob.faces)) == (each("Ada", range(5)), each("Bob", range(4)))
    edit = roll.library.name(ada.id, "Ada")
    assert (edit.faces, roll.gallery.people()[0].images) == (5, edit.enrolled)
    roll.add_each("Bob", [4, 5])
    roll.add_each("Dee", range(8))
    roll.scan()
    groups = roll.groups()
    assert groups["Bob"] == bob.id
    assert groups["Dee"] not in (ada.id, bob.id)
    roll.library.name(bob.id, "Bob")
    assert roll.found("Bob") == each("Bob", range(6))
    with pytest.raises(EigenfacesError, match="no group 99"):
        roll.library.name(99, "Eve")


def test_naming_a_group_again_corrects_its_name(roll):
    roll.scan()
    group = roll.groups()["Ada"]
    roll.library.name(group, "Aad")
    roll.library.name(group, "Ada")
    assert [person.name for person in roll.gallery.people()] == ["Ada"]
    assert roll.found("Ada") == each("Ada", range(5))


def test_new_photos_are_recognised_and_people_are_found_together(named):
    named.add("both.jpg", ("Ada", 1), ("Bob", 1))
    named.add("other.jpg", ("Cal", 0), ("Bob", 2))
    named.scan()
    found = named.library.find("Ada", "Bob")
    assert [(face.name, face.box[0] < 200) for face in found] == [("Ada", True), ("Bob", False)]
    assert named.found("Bob") == [*each("Bob", range(4)), "both", "other"]
    overview = named.library.overview()
    assert (overview.photos, overview.faces, overview.groups) == (11, 13, [])
    assert [(person.name, person.faces) for person in overview.people] == [("Ada", 6), ("Bob", 6)]
    pages = [named.library.faces(name="Bob", offset=offset, limit=4) for offset in (0, 4)]
    assert stems(pages[0] + pages[1]) == named.found("Bob")


def test_names_follow_enrolments_renames_and_merges(roll):
    roll.scan()
    roll.gallery.enroll("Ada", [roll.image(("Ada", number)) for number in range(5)])
    assert roll.found("Ada") == each("Ada", range(5))
    assert list(roll.groups()) == ["Bob"]
    roll.name("Bob")
    roll.gallery.rename("Bob", "Robert")
    assert {face.name for face in roll.library.find("Robert")} == {"Robert"}
    roll.gallery.rename("Robert", "Ada", merge=True)
    assert set(roll.found("Ada")) >= set(each("Bob", range(4)))


def test_yes_and_no_last_through_scans_and_refits(named):
    named.add("odd.jpg", ("Cal", 0))
    named.scan()
    named.library.confirm([named.face("odd").id], "Bob")
    pictures = len(named.gallery.pictures("Ada"))
    named.library.reject([face.id for face in named.library.find("Ada")[:2]], "Ada")
    assert len(named.gallery.pictures("Ada")) < pictures
    expected = named.found("Ada")
    assert len(expected) == 3
    named.gallery.enroll("Cal", [named.image(("Cal", number)) for number in range(1, 5)])
    for method in ("eigenfaces", "local"):
        named.gallery.refit(method=method)
        named.scan()
        assert named.found("Ada") == expected
        assert (named.face("odd").name, named.face("odd").is_confirmed) == ("Bob", True)


@pytest.mark.parametrize("method", ["local"])
def test_a_refit_to_deep_features_needs_no_photos(named, sface, tmp_path):
    named.add_each("Ada", range(5, 9))
    named.add_each("Cal", range(4))
    named.scan()
    named.folder.rename(tmp_path / "away")
    named.gallery.refit(method="deep")
    assert named.found("Ada") == each("Ada", range(9))
    assert [stems(group.faces) for group in named.library.unnamed()] == [each("Cal", range(4))]


def test_each_step_can_be_undone(named):
    def state():
        people = [(person.name, person.images) for person in named.gallery.people()]
        return (
            people,
            [face.name for face in map(library.face, adas)],
            named.found("Bob"),
            [stems(group.faces) for group in library.unnamed()],
        )

    named.add_each("Dee", range(4))
    named.scan()
    library, adas = named.library, [face.id for face in named.library.find("Ada")]
    before = state()
    for step in (
        lambda: named.name("Dee"),
        lambda: library.ungroup([named.face("Dee-0").id]),
        lambda: library.confirm(adas[:3], "Bob"),
        lambda: library.reject(adas, "Ada"),
    ):
        edit = step()
        assert state() != before
        library.undo(edit)
        assert state() == before


def test_forget_erases_scanned_faces_even_before_anybody_has_looked(roll):
    roll.scan()
    ada, bob = ([face.id for face in group.faces] for group in roll.library.unnamed())
    thumbnails = roll.library.thumbnails(ada + bob)
    roll.gallery.enroll("Ada Lovelace", [roll.image(("Ada", number)) for number in range(5)])
    roll.gallery.forget("Ada Lovelace")
    stored = roll.gallery.path.read_bytes()
    assert [face for face, jpeg in thumbnails.items() if jpeg[-300:] in stored] == bob
    assert b"Lovelace" not in stored
    (roll.folder / "2020").rename(roll.folder / "moved")
    assert roll.scan().faces == 0
    assert list(roll.groups()) == ["Bob"]


def test_a_gallery_in_memory_and_an_empty_one(roll, method):
    with Gallery(":memory:", method=method) as gallery:
        library = Library(gallery)
        assert (library.unnamed(), library.tag().written, library.overview().faces) == ([], [], 0)
        library.scan([roll.folder])
        library.name(library.unnamed()[0].id, "Ada")
        gallery.refit(method="local")
        assert stems(library.find("Ada")) == each("Ada", range(5))
        with pytest.raises(EigenfacesError, match="nobody named"):
            library.find("Eve")
        with pytest.raises(EigenfacesError, match="no face"):
            library.face(2**70)


def test_a_page_far_past_the_end_is_empty(named):
    assert named.library.faces(name="Ada", offset=2**70, limit=2**70) == []
    assert (named.library.faces(group=2**70), named.library.thumbnails([2**70])) == ([], {})
