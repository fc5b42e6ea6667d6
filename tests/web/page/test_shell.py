"""What holds for every view."""

from playwright.sync_api import expect

from eigenfaces import Gallery
from tests.web.page.using import button, drop, mentions, press
from tests.web.serving import TOKEN, serving


def test_somebody_forgotten_elsewhere_leaves_the_page(client, gallery, visit, cast):
    for view in ("people", "space"):
        page = visit(client, view)
        expect(page.locator(f"#{view}-view")).to_contain_text("Dee")
    drop(page, cast["Dee"][0])
    expect(page.locator("#verdict")).to_have_text("Dee")
    with Gallery(gallery.path) as other:
        other.forget("Dee")
    expect(page.locator("#verdict")).to_have_text("Unknown")
    assert not mentions(page, "Dee")


def test_every_view_fits_a_phone(client, gallery, visit, cast):
    gallery.rename("Cy", "W" * 200)
    page = visit(client, "identify")
    page.set_viewport_size({"width": 320, "height": 640})
    page.set_input_files("#identify-files", [cast["Cy"][4], cast["stranger"][0]])
    page.locator("#thumbnails a").first.click()
    expect(page.locator(".neighbour").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    ready = {"identify": "#thumbnails li", "enrol": "#enrol-form", "people": "#cards li", "live": "#live-off"}
    for view, sign in (ready | {"space": "#sliders input"}).items():
        expect(visit(client, view).locator(sign).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, view


def test_the_page_asks_for_the_token(gallery, visit):
    with serving(gallery, token=TOKEN) as client:
        page = visit(client, "people")
        for title, typed in (("This gallery needs its token", "guess"), ("That token is wrong", TOKEN)):
            page.get_by_role("textbox", name=title).fill(typed)
            page.keyboard.press("Enter")
        expect(page.locator("#cards img[src^=data]")).to_have_count(4)


def test_a_dismissed_token_prompt_stays_away(gallery, visit):
    with serving(gallery, token=TOKEN) as client:
        page = visit(client, "people")
        page.clock.install()
        button(page, "Cancel").click()
        expect(button(page, "Enter the token")).to_be_visible()
        page.clock.run_for(10_000)
        page.evaluate("fetch('api/health').then(() => {})")  # by now a poll would have had its answer
        expect(page.locator("#question")).to_be_hidden()
        press(button(page, "Enter the token"))
        page.get_by_role("textbox", name="needs its token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator("#cards li")).to_have_count(4)


def test_a_page_of_another_origin_gets_nothing(client, reader, visit):
    page = visit(reader, "")
    page.route("**/blank", lambda route: route.fulfill(content_type="text/html", body="<p>"))
    page.goto(f"{reader.base_url}/blank")
    revision = client.get("/api/health").json()["revision"]
    script = """async (api) => {
        await fetch(`${api}/refit`, { method: "POST", mode: "no-cors" }).catch(() => {});
        return fetch(`${api}/people`).then((reply) => reply.text(), () => "refused");
    }"""
    assert page.evaluate(script, f"{client.base_url}/api") == "refused"
    assert client.get("/api/health").json()["revision"] == revision
