from playwright.sync_api import expect

from tests.web.page.using import button, drop, open_view, press
from tests.web.serving import counts, names


def card(page, name):
    return page.locator("#cards").get_by_role("link", name=name)


def test_tidying_people_by_keyboard(client, visit):
    page = visit(client, "people")
    press(card(page, "Ben 4 pictures"))
    press(page.locator("#crops .remove").first)
    press(button(page, "Remove"))
    expect(page.locator("#crops li")).to_have_count(3)
    press(button(page, "Rename"))
    page.keyboard.type("Cy\n")
    press(button(page, "Merge"))
    expect(page.locator("#crops li")).to_have_count(7)
    press(button(page, "Forget"))
    page.keyboard.press("Enter")  # the dialog opens on Cancel
    press(button(page, "Forget"))
    assert names(client) == ["Ada", "Cy", "Dee"]
    press(page.locator("#dialog-accept"))
    expect(page.locator("#cards bdi")).to_have_text(["Ada", "Dee"])
    page.get_by_label("Find a name").fill("dé")
    expect(page.locator("#cards bdi")).to_have_text(["Dee"])


def test_the_people_link_and_back_lead_to_everybody(reader, visit):
    page = visit(reader, "people")
    for leave in (page.go_back, lambda: open_view(page, "People")):
        card(page, "Dee").click()
        expect(page.locator("#person-name")).to_have_text("Dee")
        assert "Dee" not in page.url
        leave()
        expect(card(page, "Dee")).to_be_focused()


def test_a_misfiled_picture_is_moved_and_moved_back(client, visit):
    page = visit(client, "people")
    card(page, "Ben").click()
    press(page.get_by_text("Move…").first)
    page.keyboard.type("Ada\n")
    expect(page.locator("#crops li")).to_have_count(3)
    assert counts(client) == {"Ada": 5, "Ben": 3, "Cy": 4, "Dee": 4}
    press(button(page, "Undo"))
    expect(page.locator("#crops li")).to_have_count(4)
    assert set(counts(client).values()) == {4}


def test_a_photo_dropped_on_a_person_is_theirs(client, visit, cast):
    page = visit(client, "people")
    card(page, "Ben").click()
    expect(page.locator("#crops li")).to_have_count(4)
    drop(page, cast["Ben"][4], cast["Ada"][0])
    expect(page.locator("#crops li")).to_have_count(5)
    expect(page.locator("#person-problems")).to_contain_text("already enrolled as Ada")
    button(page, "Undo").click()
    expect(page.locator("#crops li")).to_have_count(4)


def test_the_question_to_forget_follows_the_gallery(client, gallery, visit, cast):
    page = visit(client, "people")
    card(page, "Ben").click()
    button(page, "Forget").click()
    expect(page.locator("#dialog-text")).to_contain_text("4 pictures")
    gallery.enroll("Ben", cast["Ben"][4])
    expect(page.locator("#dialog-text")).to_contain_text("5 pictures")
    gallery.forget("Ben")
    expect(page.locator("#question")).to_be_hidden()
