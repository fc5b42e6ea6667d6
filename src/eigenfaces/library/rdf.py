"""XMP's RDF as a tree that can be edited in place, so that whatever is not understood is kept."""

from collections.abc import Mapping
from typing import TypeAlias

from lxml import etree

from eigenfaces.errors import InputError

Element: TypeAlias = etree._Element

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "eigenfaces": "urn:eigenfaces:xmp/1.0/",
}
EMPTY = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    f'<rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"/></x:xmpmeta>\n<?xpacket end="w"?>'
).encode()


def parse(content: bytes) -> Element:
    """The `rdf:RDF` element of a packet."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, strip_cdata=False)
    try:
        # Cameras pad a packet with zeros. In UTF-16, zeros are part of the text.
        root = etree.fromstring(content if b"\0" in content[:4] else content.strip(b"\0 \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"is not well-formed XML ({error.msg})") from error
    if root.getroottree().docinfo.internalDTD is not None:
        raise InputError("declares a document type, which XMP does not allow")
    if (found := next(root.iter(qualified("rdf:RDF")), None)) is None:
        raise InputError("is XML, but not XMP")
    return found


def serialise(rdf: Element) -> bytes:
    return etree.tostring(rdf.getroottree(), encoding="utf-8") + b"\n"


def qualified(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def field(struct: Element | None, *path: str) -> Element | None:
    """A field of a struct, or a property of `rdf:RDF`; with more names, a field of that, and so on."""
    for name in path:
        found = (holder.find(qualified(name)) for holder in _holders(struct))
        struct = next((element for element in found if element is not None), None)
    return struct


def text(struct: Element | None, name: str) -> str:
    """A simple field, which RDF writes as an attribute or as an element. Empty if there is none."""
    for holder in _holders(struct):
        if (value := holder.get(qualified(name))) is not None:
            return value
    element = field(struct, name)
    return "" if element is None else element.text or ""


def array(element: Element | None) -> Element | None:
    """The `rdf:Bag` or `rdf:Seq` of a field."""
    containers = () if element is None else element.iterchildren(qualified("rdf:Bag"), qualified("rdf:Seq"))
    return next(iter(containers), None)


def items(element: Element | None) -> list[Element]:
    container = array(element)
    return [] if container is None else container.findall(qualified("rdf:li"))


def add(parent: Element, name: str, value: str | None = None) -> Element:
    """A new last child."""
    prefix = name.split(":")[0]
    element = etree.SubElement(parent, qualified(name), nsmap={prefix: NAMESPACES[prefix]})
    element.text = value
    return element


def add_struct(parent: Element, name: str, fields: Mapping[str, object]) -> Element:
    prefixes = {key.split(":")[0] for key in (name, *fields)}
    struct = etree.SubElement(
        parent,
        qualified(name),
        {qualified("rdf:parseType"): "Resource"},
        {prefix: NAMESPACES[prefix] for prefix in sorted(prefixes)},
    )
    for key, value in fields.items():
        add(struct, key, str(value))
    return struct


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def body(struct: Element) -> Element:
    """The element that takes a struct's new fields, or the packet's new properties."""
    if (description := struct.find(qualified("rdf:Description"))) is not None:
        return description
    if struct.tag == qualified("rdf:RDF"):
        return etree.SubElement(struct, qualified("rdf:Description"), {qualified("rdf:about"): ""})
    struct.set(qualified("rdf:parseType"), "Resource")
    return struct


def open_array(struct: Element, name: str) -> Element:
    """The container of an array, which is made if need be. A lone value becomes its first item."""
    element, lone = field(struct, name), text(struct, name).strip()
    if (container := array(element)) is not None:
        return container
    if element is not None and len(element):
        raise InputError(f"holds {name} in a form that is not a list")
    for holder in _holders(struct):
        if qualified(name) in holder.attrib:
            del holder.attrib[qualified(name)]
    element = add(body(struct), name) if element is None else element
    element.text = None
    container = add(element, "rdf:Bag")
    if lone:
        add(container, "rdf:li", lone)
    return container


def _holders(struct: Element | None) -> list[Element]:
    return [] if struct is None else [struct, *struct.iterchildren(qualified("rdf:Description"))]
