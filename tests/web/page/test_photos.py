import shutil

from playwright.sync_api import expect

from tests.web.page.using import button, mentions, press
from tests.web.serving import names


def name_the_first_group(page):
    press(page.locator("#scanned-groups a").first)
    expect(page.locator("#album-faces li")).to_have_count(5)
    page.get_by_label("Name this group").fill("Augusta")
    page.keyboard.press("Enter")
    expect(page.locator("#scanned-people bdi")).to_have_text(["Augusta"])


def test_naming_a_group_and_undoing_it(scanned, visit):
    page = visit(scanned, "photos")
    expect(page.locator("#scan-problems")).to_contain_text("cut.jpg: the file is empty")
    name_the_first_group(page)
    expect(page.locator("#scanned-groups small")).to_have_text(["4 faces"])
    press(button(page, "Undo"))
    expect(page.locator("#scanned-groups small")).to_have_text(["5 faces", "4 faces"])
    assert names(scanned) == [] and not mentions(page, "Augusta")


def test_reviewing_a_persons_faces_by_keyboard(scanned, visit):
    page = visit(scanned, "photos")
    name_the_first_group(page)
    press(page.locator("#scanned-people a"))
    tiles, ticks = page.locator("#album-faces li"), page.locator("#album-faces input")
    expect(tiles).to_have_count(5)
    files = tiles.evaluate_all("tiles => tiles.map(({ title }) => title)")
    page.get_by_label("Order").select_option("doubtful")
    expect(tiles.first).to_have_attribute("title", files[-1])

    press(page.locator("#album-faces button").first)
    expect(page.locator("#viewer .box")).to_have_text("Augusta")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer img")).to_have_attribute("alt", files[-2])
    page.keyboard.press("Escape")

    press(ticks.first, "Space")
    for key in ("ArrowRight", "Space"):
        page.keyboard.press(key)
    press(button(page, "Not this person"))
    expect(tiles).to_have_count(3)
    assert {face["file"] for face in scanned.get("/api/collection/faces?name=Augusta").json()} == set(
        files[:3]
    )
    press(page.locator("#select-all"), "Space")
    press(button(page, "Confirm"))
    expect(page.locator("#album-faces .confirmed")).to_have_count(3)


def test_a_selection_outlasts_a_scan_and_can_be_named_alone(scanned, visit, tmp_path):
    page = visit(scanned, "photos")
    page.locator("#scanned-groups a").first.click()
    page.locator("#album-faces input").nth(1).click()
    page.locator("#album-faces input").nth(3).click(modifiers=["Shift"])
    shutil.copy(tmp_path / "roll" / "private" / "Cy-0.png", tmp_path / "roll")
    button(page, "Scan again").click()
    expect(page.locator("#photos-summary")).to_contain_text("10 faces")
    expect(page.locator("#album-faces input:checked")).to_have_count(3)
    button(page, "Name…").click()
    page.keyboard.type("Augusta\n")
    expect(page.locator("#toast")).to_contain_text("Named 3 faces as Augusta")
    assert sum(face["is_confirmed"] for face in scanned.get("/api/collection/faces?name=Augusta").json()) == 3


def test_an_album_fits_a_phone(scanned, visit):
    page = visit(scanned, "photos")
    page.set_viewport_size({"width": 320, "height": 640})
    page.locator("#scanned-groups a").first.click()
    expect(page.locator("#album-faces li")).to_have_count(5)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_without_a_scan_the_view_says_how_to_start_one(reader, visit):
    expect(visit(reader, "photos").get_by_text("--scan FOLDER")).to_be_visible()
