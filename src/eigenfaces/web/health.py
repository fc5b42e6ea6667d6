"""The route that says whether the service works, and on what."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter

from eigenfaces.imaging.limits import MAX_BYTES, MAX_PIXELS
from eigenfaces.web import schemas
from eigenfaces.web.scanning import Scanning
from eigenfaces.web.service import Served

router = APIRouter(tags=["gallery"])


@router.get("/health", response_model=schemas.Health)
async def health(service: Served, scanner: Scanning) -> Any:
    """The gallery's settings and the service's limits. 503 if the gallery cannot be read."""
    scan = scanner.status  # first, so that a finished scan comes with its last revision
    snapshot, scanned = await service.query(lambda: (service.gallery.snapshot(), service.library.revision()))
    return {
        "status": "ok",
        "people": len(snapshot.names),
        "method": snapshot.settings.method,
        "features": snapshot.settings.features,
        "mode": snapshot.framing.mode if snapshot.framing else snapshot.settings.mode,
        "false_accept_rate": snapshot.settings.false_accept_rate,
        "revision": service.revision(snapshot),
        "collection_revision": scanned,
        "scan": scan,
        "limits": {"picture_pixels": MAX_PIXELS, "picture_bytes": MAX_BYTES} | asdict(service.limits),
    }
