"""A gallery's state of health: its threshold, what that rests on, and whose pictures need a look."""

from typing import Any

import numpy as np

from eigenfaces.calibration.audit import audit
from eigenfaces.recognition.snapshot import Snapshot, StaleError
from eigenfaces.store.database import FORMAT_VERSION, Database

ENOUGH_PICTURES = 3


def summarise(database: Database, snapshot: Snapshot) -> dict[str, Any]:
    """The fields of `info --json`."""
    settings, framing = snapshot.settings, snapshot.framing
    with database.read() as records:
        people = records.head_count()
        summary = {
            "file": str(database.path),
            "bytes": database.location.stat().st_size,
            "format": FORMAT_VERSION,
            "method": settings.method,
            "components": snapshot.recogniser.components if snapshot.names else None,
            "mode": framing and framing.mode,
            "size": framing and list(framing.size),
            "detector": framing and framing.detector,
            "people": len(people),
            "images": sum(images for _, images, _ in people),
            "learned": sum(learned for _, _, learned in people),
            "added_since_fit": records.settings().get("unfitted", 0),
            "counter_examples": len(records.pictures(kind="counter-example")),
            "sightings": len(records.pictures(kind="sighting")),
            "staged": len(records.staged_ids()),
            "few_pictures": sorted(name for name, images, _ in people if images < ENOUGH_PICTURES),
        }
    return summary | _decision(snapshot) | {"doubts": _doubts(database, snapshot)}


def _decision(snapshot: Snapshot) -> dict[str, Any]:
    is_raw = snapshot.settings.threshold is not None
    decision = {"false_accept_rate": None if is_raw else snapshot.settings.false_accept_rate}
    if not snapshot.names:
        return decision | {"threshold": snapshot.settings.threshold, "threshold_basis": None}
    basis = "The threshold was given as a raw score." if is_raw else snapshot.recogniser.calibration.basis
    return decision | {"threshold": float(np.median(snapshot.thresholds())), "threshold_basis": basis}


def _doubts(database: Database, snapshot: Snapshot) -> list[dict[str, Any]]:
    if not snapshot.names:
        return []
    found, doubts = audit(snapshot.recogniser, snapshot.templates, snapshot.settings.components), []
    with database.read() as records:
        if found and records.settings()["revision"] != snapshot.revision:
            raise StaleError(f"{database.path}: changed while it was being read; try again")
        for person, index, rival in found:
            name = snapshot.names[person]
            picture = records.pictures(person=records.person(name))[index]
            looks_like = None if rival is None else snapshot.names[rival]
            doubts.append(
                {"name": name, "picture": picture.id, "source": picture.source, "looks_like": looks_like}
            )
    return doubts
