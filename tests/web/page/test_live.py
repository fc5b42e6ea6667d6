from playwright.sync_api import expect

from tests.web.page.using import button, open_view, press


def test_the_camera_enrols_and_recognises_and_a_hang_clears_the_names(empty, visit):
    page = visit(empty, "enrol")
    press(button(page, "Use the camera"))
    press(button(page, "Take a picture"))
    expect(page.locator("#tray img")).to_have_count(1)
    page.get_by_label("Name", exact=True).fill("Ada")
    press(button(page, "Enrol"))
    expect(page.locator("#outcome-title")).to_have_text("Enrolled 1 picture of Ada.")

    open_view(page, "Live")
    press(button(page, "Start the camera"))
    expect(page.locator("#live-status")).to_have_text("Ada")
    left = page.evaluate("document.querySelector('#live-camera .box').style.left")
    assert float(left.rstrip("%")) > 50  # as in a mirror

    held = []
    page.route("**/api/cameras/*", lambda route: route.continue_() if held else held.append(route))
    expect(page.locator("#live-status.error")).to_contain_text("not keeping up")
    expect(page.locator("#live-camera .box")).to_have_count(0)
    held[0].continue_()
    expect(page.locator("#live-status")).to_have_text("Ada")

    track = page.evaluate_handle("document.querySelector('#live-camera video').srcObject.getTracks()[0]")
    with page.expect_request(lambda request: request.method == "DELETE"):
        open_view(page, "People")
    assert track.evaluate("track => track.readyState") == "ended"
