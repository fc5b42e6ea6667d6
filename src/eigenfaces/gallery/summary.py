"""A gallery's state of health: its threshold, what that rests on, and whose pictures need a look."""

from typing import Any

import numpy as np

from eigenfaces.calibration.audit import audit
from eigenfaces.recognition.snapshot import Snapshot, StaleError
from eigenfaces.store.database import Database
from eigenfaces.store.schema import FORMAT_VERSION

ENOUGH_PICTURES = 3


def summarise(database: Database, snapshot: Snapshot) -> dict[str, Any]:
    """The fields of `info --json`."""
    settings, framing = snapshot.settings, snapshot.framing
    with database.read() as records:
        people = records.head_count()
        summary = {
            "file": str(database.path),
            "bytes": database.size(),
            "format": FORMAT_VERSION,
            "method": settings.method,
            "features": settings.features,
            "components": snapshot.components if snapshot.names else None,
            "components_note": snapshot.recogniser.scorer.lesson.components if snapshot.names else None,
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
    alike = [list(pair) for pair in snapshot.look_alikes(snapshot.names)]
    return summary | _decision(snapshot) | {"doubts": _doubts(database, snapshot), "look_alikes": alike}


def _decision(snapshot: Snapshot) -> dict[str, Any]:
    threshold, basis = snapshot.settings.threshold, None
    if snapshot.names and threshold is not None:
        basis = "The threshold was given as a raw score."
    elif snapshot.names:
        usual, basis = float(np.median(snapshot.thresholds())), snapshot.recogniser.calibration.basis
        threshold = usual if np.isfinite(usual) else None
    return {"false_accept_rate": snapshot.promised_rate, "threshold": threshold, "threshold_basis": basis}


def _doubts(database: Database, snapshot: Snapshot) -> list[dict[str, Any]]:
    if not snapshot.names:
        return []
    found = audit(
        snapshot.recogniser, snapshot.templates, snapshot.album.features_of, snapshot.settings.components
    )
    doubts = []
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
