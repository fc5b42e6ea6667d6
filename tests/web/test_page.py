"""The page in headless Chromium, whose fake camera shows Ada on the left of the frame."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from eigenfaces import Gallery
from tests.web.serving import TOKEN, names, photo_of, saved, serving

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
expect.set_options(timeout=30_000)

MARKUP = "<img src=x onerror=alert(1)> & 李/.."


@pytest.fixture(scope="module")
def browser(cast, tmp_path_factory):
    clip = tmp_path_factory.mktemp("camera") / "clip.mjpeg"
    frame = photo_of(cast["Ada"][0], cast["Ben"][0])
    frame.paste(70, (320, 0, 640, 480))
    clip.write_bytes(saved(frame.convert("RGB"), "JPEG", quality=95) * 2)
    flags = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-gpu",
    ]
    flags += ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={clip}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser):
    """Opens a view. Afterwards no script may have failed, broken the content policy or left the service."""
    context, faults = browser.new_context(permissions=["camera"]), []
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))

    def open_view(client, view):
        page.goto(f"{client.base_url}/#{view}")
        return page

    yield open_view
    context.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def drop(page, *paths):
    """Drag real files or folders onto the page."""
    data = {"items": [], "files": [os.fspath(path) for path in paths], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 150, "y": 250, "data": data})


def test_from_an_empty_gallery_to_a_named_face(empty, visit, cast):
    page = visit(empty, "people")
    expect(page.get_by_text("Nobody is enrolled yet. Enrol someone to begin.")).to_be_visible()
    page.get_by_role("link", name="Enrol someone").click()
    pictures = [upload(path.name, path.read_bytes()) for path in cast["Cy"][:4]]
    page.set_input_files("#enrol-files", [*pictures, upload("cut.jpg", b""), upload("README", b"text")])
    page.keyboard.type(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("#enrol-status")).to_contain_text(f"Enrolled 4 pictures of {MARKUP}. Skipped 1 file")
    expect(page.locator("#enrol-problems")).to_have_text("cut.jpg: the file is empty")

    page.get_by_role("link", name="People").click()
    drop(page, cast["Cy"][0])
    expect(page.locator("#photo .box")).to_have_text(MARKUP)
    expect(page.locator("#why")).to_contain_text("reaches the threshold")
    expect(page.locator(".evidence img")).to_have_count(4)


def test_dropped_folders_name_their_people(empty, visit, faces_folder):
    page = visit(empty, "enrol")
    everybody = sorted(folder.name for folder in faces_folder.iterdir())
    for number in range(40):  # more than one request's worth
        shutil.copy(faces_folder / everybody[0] / "1.pgm", faces_folder / everybody[0] / f"copy {number}.pgm")
    (faces_folder / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    drop(page, faces_folder)
    expect(page.locator("#tray-title")).to_contain_text("of 6 people")
    button(page, "Enrol").click()
    expect(page.locator("#enrol-status")).to_have_text(
        "Enrolled 24 pictures of 6 people. 40 were already there. Skipped 1 file that is not a picture."
    )
    assert names(empty) == everybody


def test_naming_an_unknown_face(client, visit, cast):
    page = visit(client, "identify")
    page.set_input_files(
        "#identify-files", upload("two.png", saved(photo_of(cast["Ada"][0], cast["stranger"][0])))
    )
    page.locator(".box[data-outcome=unknown]").click()
    page.keyboard.type("Eve\n")
    assert button(page, "Eve").bounding_box()["x"] > button(page, "Ada").bounding_box()["x"]


def test_naming_with_one_click(client, visit, cast):
    page = visit(client, "identify")
    page.set_input_files("#identify-files", cast["stranger"][0])
    page.locator("#guesses button").first.click()
    expect(page.locator("#toast")).to_contain_text("Enrolled as")
    assert sorted(person["images"] for person in client.get("/api/people").json()) == [4, 4, 4, 5]


def test_several_photos_and_a_bad_one(reader, visit, cast):
    page = visit(reader, "identify")
    page.set_input_files(
        "#identify-files", [upload("a.jpg", b""), upload("b.pgm", cast["Cy"][4].read_bytes())]
    )
    expect(page.locator("#identify-status.error")).to_have_text("a.jpg: the file is empty")
    expect(page.locator("#photos small")).to_have_text(["Cannot be read", "Cy"])
    page.locator("#photos button").last.click()
    expect(page.locator("#verdict")).to_have_text("Cy")
    expect(page.locator("#identify-status")).to_be_empty()


def test_tidying_people_by_keyboard(client, visit):
    page = visit(client, "people")

    def press(target):
        expect(target).to_be_visible()
        for _ in range(30):
            if target.evaluate("element => element === document.activeElement"):
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        return pytest.fail(f"Tab never reaches {target}")

    press(page.get_by_role("button", name="Ben 4 pictures"))
    press(page.locator("#crops button").first)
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


def test_somebody_forgotten_elsewhere_leaves_the_page(client, gallery, visit, cast):
    for view in ("people", "space"):
        page = visit(client, view)
        expect(page.locator(f"#{view}-view")).to_contain_text("Dee")
    drop(page, cast["Dee"][0])
    expect(page.locator("#verdict")).to_have_text("Dee")
    with Gallery(gallery.path) as other:
        other.forget("Dee")
    expect(page.locator("#verdict")).to_have_text("Unknown")
    assert "Dee" not in page.locator("body").evaluate("body => body.outerHTML.replace(/data:[^\"]+/g, '')")


def test_the_camera_enrols_and_recognises(empty, visit):
    page = visit(empty, "enrol")
    button(page, "Use the camera").click()
    button(page, "Take a picture").click()
    page.get_by_label("Name", exact=True).fill("Ada")
    button(page, "Enrol").click()
    expect(page.locator("#enrol-status")).to_have_text("Enrolled 1 picture of Ada.")

    page.get_by_role("link", name="Live").click()
    button(page, "Start the camera").click()
    expect(page.locator("#live-status")).to_have_text("Ada")
    left = page.evaluate("document.querySelector('#live-camera .box').style.left")
    assert float(left.rstrip("%")) > 50  # as in a mirror
    track = page.evaluate_handle("document.querySelector('#live-camera video').srcObject.getTracks()[0]")
    page.get_by_role("link", name="People").click()
    expect(page.locator("#cards")).to_be_visible()
    assert track.evaluate("track => track.readyState") == "ended"


def test_one_lucky_frame_names_nobody(reader, visit):
    script = """async (seen) => {
        const { steady } = await import("./static/steady.js");
        let faces = [];
        return seen.map((name) => (faces = steady([{ box: [0, 0, 9, 9], name }], faces))[0].name);
    }"""
    seen = ["A", None, "B", "A", "A", None, None]
    assert visit(reader, "live").evaluate(script, seen) == [None, None, None, None, "A", None, None]


def test_the_sliders_mix_a_face(reader, visit):
    page, space = visit(reader, "space"), reader.get("/api/space").json()
    pixel = "canvas => canvas.getContext('2d').getImageData(46, 10, 1, 1).data[0]"
    page.get_by_role("slider").first.fill("2")
    expected = space["mean"][10 * 92 + 46] + 2 * space["eigenfaces"][0][10 * 92 + 46]
    assert page.locator("#mix").evaluate(pixel) == pytest.approx(expected, abs=1)
    page.get_by_label("Start from").select_option("Ben")
    weight = float(page.get_by_role("slider").first.input_value())
    assert weight == pytest.approx(space["people"][1]["weights"][0], abs=0.05)


def test_every_view_fits_a_phone(client, gallery, visit, cast):
    gallery.rename("Cy", "W" * 200)
    page = visit(client, "identify")
    page.set_viewport_size({"width": 320, "height": 640})
    page.set_input_files("#identify-files", [cast["Cy"][4], cast["stranger"][0]])
    ready = {"identify": ".neighbour", "enrol": "#enrol-form", "people": "#cards li", "live": "#live-off"}
    for view, sign in (ready | {"space": "#sliders input"}).items():
        expect(visit(client, view).locator(sign).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, view


def test_busy_states_and_failures(reader, visit, cast):
    page, held = visit(reader, "enrol"), []
    page.context.clear_permissions()
    button(page, "Use the camera").click()
    expect(page.locator("#enrol-status.error")).to_contain_text("camera")

    page.set_input_files("#enrol-files", cast["stranger"][:2])
    page.route(
        "**/api/**", lambda route: held.append(route) if route.request.method == "POST" else route.abort()
    )
    page.keyboard.type("Eve\n")
    expect(page.locator("#enrol-status.busy")).to_contain_text("0 of 2")
    expect(button(page, "Enrol")).to_be_disabled()
    expect(page.locator("#connection")).to_contain_text("does not answer")
    held[0].abort()
    expect(page.locator("#enrol-status.error")).to_contain_text("does not answer")
    expect(page.locator("#tray li")).to_have_count(2)
    page.unroute("**/api/**")
    expect(page.locator("#connection")).to_be_empty()


def test_the_page_asks_for_the_token(gallery, visit):
    with serving(gallery, token=TOKEN) as client:
        page = visit(client, "people")
        for title, typed in (("This gallery needs its token", "guess"), ("That token is wrong", TOKEN)):
            page.get_by_role("textbox", name=title).fill(typed)
            page.keyboard.press("Enter")
        expect(page.locator("#cards img[src^=data]")).to_have_count(4)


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
