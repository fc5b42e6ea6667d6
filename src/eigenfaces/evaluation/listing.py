"""Labelled pictures, or labelled vectors, as one list of inputs."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import BadZipFile

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.features.given import checked_vectors
from eigenfaces.gallery_locks import not_a_gallery
from eigenfaces.sources.inputs import Failure, Images, Input, gather
from eigenfaces.sources.names import clean_name

Labelled: TypeAlias = Images | Mapping[Any, Images]

_NO_LABEL = "nothing says who this is; use a folder for each person, or a list of path;label lines"


def holds_vectors(sources: Any, labels: Any, has_probes: bool) -> bool:
    """Whether these can only be vectors."""
    if isinstance(sources, Mapping):
        # As pictures they would be one a person, with none left to test.
        return not has_probes and all(getattr(own, "ndim", None) == 2 for own in sources.values())
    if labels is not None and len(sources):
        first = next(iter(sources))
        return isinstance(first, np.ndarray | list | tuple) and np.ndim(first) == 1
    return bool(_archives(sources))


def list_pictures(sources: Any, labels: Any, failures: list[Failure], needs_labels: bool) -> list[Input]:
    """The usable pictures, of which there must be one. The rest are added to `failures`."""
    if labels is not None:
        named: dict[str, list[Any]] = {}
        for image, own_name in zip(sources, _names(labels, len(sources)), strict=True):
            named.setdefault(own_name, []).append(image)
        sources = named
    pictures, before = [], len(failures)
    for name, images in sources.items() if isinstance(sources, Mapping) else [(None, sources)]:
        inputs = gather(images)
        failures += inputs.failures
        for image, file, label, _ in inputs.pictures:
            if name is not None:
                label = clean_name(str(name))
                file = f"{label}/{file}" if file.startswith("<") else file
            if label is None and needs_labels:
                failures.append(Failure(file, f"{file}: {inputs.unnamed.get(file, _NO_LABEL)}"))
            else:
                pictures.append(Input(image, file, label))
    if not pictures:
        raise InputError(failures[before].message if failures[before:] else "no pictures were given")
    return pictures


def list_vectors(sources: Any, labels: Any, failures: list[Failure], needs_labels: bool) -> list[Input]:
    """An input for each vector, whose image is the vector."""
    inputs = []
    for source, vectors, own_labels in _arrays(sources, labels):
        try:
            rows = checked_vectors(vectors)
            if own_labels is None and needs_labels:
                raise InputError("the vectors have no labels")
            names = [None] * len(rows) if own_labels is None else _names(own_labels, len(rows))
        except InputError as error:
            raise InputError(f"{source}: {error}") from error
        inputs += [Input(row, f"{source}[{at}]", names[at]) for at, row in enumerate(rows)]
    if not inputs:
        raise InputError("no vectors were given")
    return inputs


def check_lengths(vectors: Sequence[Input]) -> None:
    length = np.size(vectors[0].image)  # type: ignore[arg-type]
    for item in vectors:
        if (own := np.size(item.image)) != length:  # type: ignore[arg-type]
            raise InputError(f"{item.file}: has length {own}, but {vectors[0].file} has {length}")


def _arrays(sources: Any, labels: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each array of vectors, after what messages call it, and its labels."""
    if isinstance(sources, Mapping):
        yield from ((str(name), own, [name] * len(own)) for name, own in sources.items())
    elif archives := _archives(sources):
        for path in archives:
            with not_a_gallery(path):
                vectors, own_labels = _read_archive(path)
            yield str(path), vectors, own_labels
    else:
        yield "vectors", sources, labels


def _archives(sources: Any) -> list[Path]:
    given = sources if isinstance(sources, list | tuple) else [sources]
    paths = [Path(each) for each in given if isinstance(each, str | os.PathLike)]
    archives = [path for path in paths if path.suffix.lower() == ".npz"]
    if archives and len(archives) < len(given):
        raise InputError(f"{archives[0]}: holds vectors, which cannot be evaluated together with pictures")
    return archives


def _read_archive(path: Path) -> tuple[np.ndarray, np.ndarray | None]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            return archive["vectors"], archive.get("labels")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    except (KeyError, ValueError, BadZipFile) as error:
        raise InputError(
            f"{path}: must hold numbers as `vectors` and text or numbers as `labels`, as"
            " numpy.savez(file, vectors=..., labels=list(...)) writes them"
        ) from error


def _names(labels: Any, count: int) -> list[str]:
    if np.shape(labels) != (count,):
        raise InputError(
            f"there must be {count:,} labels, one for each, but their shape is {np.shape(labels)}"
        )
    return [clean_name(label.decode() if isinstance(label, bytes) else str(label)) for label in labels]
