"""Arguments and options that several commands share."""

import re
from pathlib import Path

import click

from eigenfaces.methods import FEATURE_NAMES, METHOD_NAMES, PHOTO_METHOD, PLAIN_METHOD
from eigenfaces.runtime.budget import parse_memory

PATH = click.Path(path_type=Path, readable=False)


def parse_size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"([1-9]\d*)\s*[xX×]\s*([1-9]\d*)", text.strip())):
        raise ValueError(f"{text!r} is not a width and height such as 92x112")
    return int(found[1]), int(found[2])


def parse_components(text: str) -> int | float:
    if re.fullmatch(r"[1-9]\d*", text):
        return int(text)
    if re.fullmatch(r"0?\.\d+", text) and float(text):
        return float(text)
    raise ValueError(f"{text!r} is neither a count such as 40 nor a share of variance such as 0.95")


def parse_rate(text: str) -> float:
    found = re.fullmatch(r"(\d*\.?\d+(?:[eE]-\d+)?)\s*(%?)", text.strip())
    if not found or not 0 < (rate := float(found[1]) / (100 if found[2] else 1)) < 1:
        raise ValueError(f"{text!r} is not a rate between 0 and 1, such as 0.01 or 1%")
    return rate


gallery = click.argument("gallery_path", metavar="GALLERY", type=PATH)
sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON lines instead of a table.")
method = click.option(
    "--method",
    type=click.Choice(METHOD_NAMES),
    help=f"How faces are compared. New galleries use {PHOTO_METHOD} for photos and {PLAIN_METHOD} for crops.",
)
features = click.option(
    "--features",
    type=click.Choice(FEATURE_NAMES),
    help="What eigenfaces, subspaces and fisherfaces run on. The default is pixels.",
)
crops = click.option("--crops", is_flag=True, help="Take each picture whole.")
photos = click.option("--photos", is_flag=True, help="Find and align the faces in each picture.")
size = click.option("--size", type=parse_size, metavar="WxH", help="The size of a crop, such as 92x112.")
components = click.option(
    "--components", type=parse_components, metavar="K", help="A count, or a share of variance such as 0.95."
)
false_accept_rate = click.option(
    "--false-accept-rate",
    type=parse_rate,
    metavar="R",
    help="The share of strangers who may get a name. New galleries use 0.01.",
)
threshold = click.option(
    "--threshold", type=float, metavar="SCORE", help="A raw score in place of that rate."
)
cluster = click.option(
    "--cluster", metavar="local|ADDRESS", help="Work on Dask: new workers on this machine, or a scheduler's."
)
memory = click.option(
    "--memory", type=parse_memory, metavar="BYTES", help="A budget for fitting, such as 2GB."
)


def check_mode(crops: bool, photos: bool) -> None:
    if crops and photos:
        raise click.UsageError("choose --crops or --photos, not both")
