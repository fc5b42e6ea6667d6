"""The real exiftool, as the independent reader and writer of XMP."""

import json
import shutil
import subprocess

import pytest


def exiftool(*arguments):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    return subprocess.run(["exiftool", *map(str, arguments)], check=True, capture_output=True).stdout


def read_tags(path):
    [tags] = json.loads(exiftool("-json", "-struct", "-XMP:all", "-Warning", path))
    assert "Warning" not in tags
    return tags


def write_regions(path, size, regions, *others):
    """Name -> (x, y, w, h), into a sidecar or a photo."""
    listed = ",".join(
        f"{{Name={name},Type=Face,Area={{X={x},Y={y},W={w},H={h},Unit=normalized}}}}"
        for name, (x, y, w, h) in regions.items()
    )
    info = f"{{AppliedToDimensions={{W={size[0]},H={size[1]},Unit=pixel}},RegionList=[{listed}]}}"
    exiftool("-overwrite_original", f"-XMP-mwg-rs:RegionInfo={info}", *others, path)
