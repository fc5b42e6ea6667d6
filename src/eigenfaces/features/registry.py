"""The extractors by name."""

from collections.abc import Callable

from eigenfaces.features.extractor import Extractor
from eigenfaces.features.given import GivenVectors
from eigenfaces.features.local import LocalFeatures
from eigenfaces.features.pixels import Pixels

_WITHOUT_NETWORK: dict[str, Extractor] = {
    each.name: each for each in (Pixels(), LocalFeatures(), GivenVectors())
}


def likeness_extractor(extractor: Extractor | None) -> Extractor:
    """For comparing faces with each other: these features, or local ones in place of pixels or none."""
    return _WITHOUT_NETWORK["local"] if extractor is None or extractor.is_pixels else extractor


def stored_extractor(name: str, read_network: Callable[[], bytes]) -> Extractor:
    """A gallery's extractor. `read_network` gives the gallery's own copy of the network, if it needs one."""
    if name in _WITHOUT_NETWORK:
        return _WITHOUT_NETWORK[name]
    from eigenfaces.features.deep import DeepFeatures

    return DeepFeatures(read_network)


def new_extractor(name: str, *, download: bool = True) -> Extractor | None:
    """The extractor with its network fetched, or None if that cannot be had."""
    if name in _WITHOUT_NETWORK:
        return _WITHOUT_NETWORK[name]
    from eigenfaces import extras
    from eigenfaces.imaging.networks import network_file

    extras.require("photos", "describing faces by deep features")
    network = network_file("sface", download=download)
    return stored_extractor(name, network.__bytes__) if network else None
