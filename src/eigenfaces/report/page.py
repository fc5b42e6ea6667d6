"""Building a self-contained page. It is a tree of elements, so text can never become markup."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

import numpy as np
from matplotlib.figure import Figure

from eigenfaces.imaging.decode import encode_png
from eigenfaces.imaging.thumbnails import data_url, thumbnail
from eigenfaces.report.files import signature, to_png

Node = Element | str | None

_DPI = 180
_PORTRAIT_SIDE = 128


def tag(element_name: str, /, *children: Node, **attributes: object) -> Element:
    """An element. In attributes, write `aria_label` for `aria-label` and `class_` for `class`."""
    names = {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items()}
    element = Element(element_name, names)
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + child
        elif child:
            element.text = (element.text or "") + child
    return element


def page(title: str, lead: str, sections: Sequence[Element], script: str | None = None) -> bytes:
    """A whole HTML file that loads nothing and runs only `script`, one of this package's files."""
    code = _asset(script) if script else ""
    policy = (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"
    )
    links = [tag("a", each.findtext(".//h2"), href=f"#{each.get('id')}") for each in sections]
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="generator", content=signature("report")),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", name="robots", content="noindex"),
        tag("title", title),
        tag("style", _asset("page.css")),
    )
    notice = tag(
        "p",
        tag("strong", "This file contains faces and names. "),
        "Share it only where you would share the pictures themselves.",
        class_="notice",
    )
    header = tag(
        "header", tag("h1", title), tag("p", lead), notice, tag("nav", *links, aria_label="Sections")
    )
    body = tag("body", header, tag("main", *sections), tag("script", code) if code else None)
    text = "<!doctype html>\n" + tostring(tag("html", head, body, lang="en"), "unicode", "html")
    return text.encode(errors="replace")  # a file's name may hold bytes that are no text


def section(anchor: str, heading: str, words: Iterable[Node], *exhibits: Node, wide: bool = False) -> Element:
    """Paragraphs beside their exhibits, or above them if `wide` or on a narrow screen."""
    paragraphs = [tag("p", each) if isinstance(each, str) else each for each in words if each != ""]
    text = tag("div", tag("h2", heading), *paragraphs)
    return tag("section", text, tag("div", *exhibits), id=anchor, class_="wide" if wide else "split")


def drawing(figure: Figure, description: str) -> Element:
    width, height = np.rint(figure.get_size_inches() * _DPI).astype(int)
    source = data_url(to_png(figure, dpi=_DPI))
    return tag("img", src=source, alt=description, width=width, height=height, class_="drawing")


def portrait(crop: np.ndarray, description: str) -> Element:
    small = thumbnail(crop, _PORTRAIT_SIDE)
    source, (height, width) = data_url(encode_png(small)), small.shape[:2]
    return tag("img", src=source, alt=description, width=width, height=height, class_="portrait")


def table(label: str, header: Sequence[str], rows: Iterable[Sequence[Node]]) -> Element:
    """The first cell heads each row. On a narrow screen a row becomes a list, with a heading on each line."""
    head = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in header)))
    body = tag("tbody")
    for first, *rest in rows:
        cells = (tag("td", cell, data_heading=title) for title, cell in zip(header[1:], rest, strict=True))
        body.append(tag("tr", tag("th", first, scope="row"), *cells))
    return tag("table", head, body, aria_label=label)


def _asset(name: str) -> str:
    return files("eigenfaces.report").joinpath(name).read_text(encoding="utf-8")
