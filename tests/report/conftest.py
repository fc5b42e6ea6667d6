import shutil
from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import sync_playwright

from eigenfaces import Gallery

AWKWARD_NAMES = ["</script><img src=x onerror=\"alert('1')\">", r"$\frac{$ & $x^2$", "_李雷 Zoë", "W" * 80]


@pytest.fixture(scope="package")
def enrolled(att_crops, people):
    """Name -> four crops, of six people."""
    names = [*AWKWARD_NAMES, "fifth", "sixth"]
    return {name: att_crops[person][:4] for name, person in zip(names, people, strict=False)}


@pytest.fixture(scope="package")
def galleries(enrolled, tmp_path_factory):
    """Gives a gallery of those people for a method."""
    folder, components = tmp_path_factory.mktemp("galleries"), {"eigenfaces": 10, "subspaces": 2}

    @cache
    def gallery_of(method):
        made = Gallery(
            folder / f"{method}.gallery", method=method, crops=True, components=components.get(method)
        )
        stack.enter_context(made).enroll_all(enrolled)
        return made

    with ExitStack() as stack:
        yield gallery_of


@pytest.fixture(scope="module")
def open_page():
    """Opens a file at phone width, and fails if it logs an error, loads anything or scrolls sideways."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )

        def open_(path):
            page, problems = browser.new_page(viewport={"width": 340, "height": 700}), []
            for event in ("console", "pageerror", "dialog"):
                page.on(event, lambda problem: problems.append(problem))
            page.on("request", lambda request: request.url == path.as_uri() or problems.append(request))
            page.goto(path.as_uri())
            assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
            assert page.evaluate("document.documentElement.scrollWidth") == 340
            assert problems == []
            return page

        yield open_
