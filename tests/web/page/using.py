"""What a user does on the page."""

import os

import pytest
from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_view(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def uploads(paths):
    """Under names that differ, though the files' own may not."""
    return [upload(f"{number}.pgm", path.read_bytes()) for number, path in enumerate(paths)]


def drop(page, *paths):
    """Drag real files or folders onto the page."""
    expect(page.locator("#summary")).not_to_be_empty()
    data = {"items": [], "files": [os.fspath(path) for path in paths], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 150, "y": 250, "data": data})


def press(target, key="Enter"):
    """Reach an element with Tab, and press a key on it."""
    expect(target).to_be_enabled()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return target.page.keyboard.press(key)
        target.page.keyboard.press("Tab")
    return pytest.fail(f"Tab never reaches {target}")


def requests_of(page, method):
    """A list that grows by the address of each later request with this method."""
    sent = []
    page.on("request", lambda request: request.method == method and sent.append(request.url))
    return sent


def mentions(page, name):
    """Whether any part of the page holds the name, shown or hidden."""
    return name in page.locator("body").evaluate("body => body.outerHTML.replace(/data:[^\"]+/g, '')")
