"""The pictures on which `fit_strangers` measures strangers. The benchmarks report on other people."""

from collections.abc import Iterator

from benchmarks.face_sets import FaceSet, FaceSets, Spoiling
from benchmarks.spoiling import Spoiler

# The strengths at which web, poses and lfw are spoilt: first as whole photos, and then as cut faces.
_STRENGTHS = {
    "blur": ((1.5, 3, 4.5), (5, 2, 2.7)),
    "motion": ((8, 20, 14), (16, 10, 24)),
    "zoom": ((24, 12, 17), (15, 20, 30)),
    "tiny": ((28, 24, 32), ()),
    "exposure": ((0.1, 0.25, 0.14), (0.05, 0.1, 0.07)),
    "noise": ((35, 15, 26), (25, 50, 40)),
    "grey": ((1,), ()),
    "sunglasses": ((1, 1.1, 0.95), (1.15, 1, 1.1)),
    "mask": ((1, 0.95, 1), (1.1, 1, 1.1)),
}
_SPOILT_LFW_PEOPLE = 45


def clear_sets(sets: FaceSets) -> dict[str, FaceSet]:
    return {
        "web": sets.photos(sets.people("web", "tuning")),
        "thumbnails": sets.photos(sets.people("thumbnails", "tuning")),
        "poses": sets.photos(sets.people("poses", "tuning", "frontal*")),
        "lfw": sets.photos([paths[:7] for paths in sets.people("lfw", "tuning") if len(paths) >= 5]),
        "att": sets.photos(sets.people("att")),
    }


def crowd(sets: FaceSets) -> FaceSet:
    """Many people with one picture each, none of whom is in the other sets."""
    return sets.photos([paths[:1] for paths in sets.people("lfw", "tuning") if len(paths) < 5][:1200])


def spoilt_sets(sets: FaceSets) -> Iterator[tuple[str, FaceSet]]:
    web = [paths[:10] for paths in sets.people("web", "tuning")]
    poses = [paths[:6] for paths in sets.people("poses", "tuning", "frontal*")]
    lfw = [paths[:5] for paths in sets.people("lfw", "tuning") if len(paths) >= 5]
    style = 10
    for kind, both in _STRENGTHS.items():
        for on_crop, strengths in zip((False, True), both, strict=True):
            some = lfw[_SPOILT_LFW_PEOPLE * on_crop :][:_SPOILT_LFW_PEOPLE]
            sources = {"web": web, "poses": poses, "lfw": some}
            for (name, people), strength in zip(sources.items(), strengths, strict=False):
                style += 1
                spoiling = Spoiling(Spoiler(kind, strength, style), on_crop)
                yield f"{name}-{kind}-{strength:g}{'-cut' * on_crop}", sets.photos(people, spoiling)
