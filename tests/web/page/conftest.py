import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.serving import photo_of, saved

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser(cast, tmp_path_factory):
    """Its camera shows Ada on the left of the frame."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    clip = tmp_path_factory.mktemp("camera") / "clip.mjpeg"
    frame = photo_of(cast["Ada"][0], cast["Ben"][0])
    frame.paste(70, (320, 0, 640, 480))
    clip.write_bytes(saved(frame.convert("RGB"), "JPEG", quality=95) * 2)
    flags = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-gpu",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={clip}",
    ]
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
