"""The false-accept promise in bad conditions: members named, beside strangers named, at the default rate."""

from collections.abc import Iterator

import numpy as np

from benchmarks import face_sets, measure
from benchmarks.face_sets import FaceSets, Part, Spoiling
from benchmarks.galleries import RATE, Draw, Pictures, Shares, draws, fit, room_draws, shares
from benchmarks.measure import Row, at_least, at_most
from benchmarks.spoiling import Spoiler
from eigenfaces import Gallery
from eigenfaces.methods import METHOD_NAMES

METHODS = ("deep", "local")
CLASSICAL = [name for name in METHOD_NAMES if name not in METHODS]
MOST_STRANGERS = 2
# The cohort and the tuning used other styles and strengths. Tuning never saw the last two kinds.
SPOILINGS = {
    "clear": None,
    "blur σ 2 on the crop": Spoiling(Spoiler("blur", 2, 0), on_crop=True),
    "blur σ 3.5": Spoiling(Spoiler("blur", 3.5, 0)),
    "motion": Spoiling(Spoiler("motion", 12, 1)),
    "digital zoom": Spoiling(Spoiler("zoom", 19, 2)),
    "tiny": Spoiling(Spoiler("tiny", 34, 3)),
    "dark": Spoiling(Spoiler("exposure", 0.12, 4)),
    "noisy": Spoiling(Spoiler("noise", 22, 5)),
    "grey": Spoiling(Spoiler("grey")),
    "sunglasses": Spoiling(Spoiler("sunglasses", 1.05, 6)),
    "masks": Spoiling(Spoiler("mask", 1, 7)),
    "heavy JPEG": Spoiling(Spoiler("compressed", 8)),
    "blocky": Spoiling(Spoiler("blocks", 26, 8)),
}
# (people, pictures each, galleries drawn from each set)
SIZES = [(1, 1, 16), (1, 3, 16), (2, 3, 10), (5, 3, 6), (25, 3, 3)]
_STRANGERS = 100


def spoilt_lines(sets: FaceSets, part: Part) -> dict[str, list[list[str]]]:
    """For each method, a line for each way of spoiling. Galleries come from web and from lfw-158's people."""
    people = [
        [paths[:7] for paths in sets.people("web", part)],
        [paths[:6] for paths in sets.people("lfw", "held out")[:40]],
    ]
    random = np.random.default_rng(0)
    others = sets.photos([paths[:3] for paths in sets.people("lfw", "held out")[40:70]])
    lines = {method: [] for method in METHODS}
    for title, spoiling in SPOILINGS.items():
        both = [sets.photos(each, spoiling) for each in people]
        cases = [[each for faces in both for each in draws(faces, *size, _STRANGERS)] for size in SIZES]
        cases.append([each.among(others, 9, random) for each in cases[1][::2]])
        for method in METHODS:
            found = [shares(method, drawn) for drawn in cases]
            is_met = max(each.strangers for each in found) <= MOST_STRANGERS
            if method == "deep" and spoiling and spoiling.on_crop:
                is_met &= min(each.members for each in found[1:]) >= 75
            lines[method].append([title, *map(str, found), "yes" if is_met else "NO"])
    return lines


def strangers_row(work: str, found: Shares) -> Row:
    return at_most(
        f"{work}: strangers named", found.strangers, MOST_STRANGERS, "%", f"{found.members:.1f}% of members"
    )


def class_photo(sets: FaceSets, part: Part) -> Iterator[Row]:
    """Ten people, and then three faces of the photo by their boxes, as a user would enrol them."""
    photo, random = sets.data / "faults/class-photo.jpg", np.random.default_rng(0)
    ten = {paths[0].parent.name: paths[:3] for paths in sets.people("web", part)[:10]}
    for method in METHODS:
        with Gallery(":memory:", method=method) as gallery:
            gallery.enroll_all(ten)
            faces, wrong = gallery.identify(photo), []
            for _ in range(10):
                chosen = random.choice(len(faces), 3, replace=False)
                gallery.enroll_all({f"pupil {at}": [faces[at].face] for at in chosen})
                wrong.append(
                    sum(
                        bool(match.name)
                        for at, match in enumerate(gallery.rematch(faces))
                        if at not in chosen
                    )
                )
                for at in chosen:
                    gallery.forget(f"pupil {at}")
        work = f"{method}, class photo with 3 faces enrolled: most of {len(faces) - 3} others named"
        yield at_most(work, max(wrong), 1, peer=f"mean {np.mean(wrong):.1f}")


def same_room(sets: FaceSets, part: Part) -> Iterator[Row]:
    """Both sets were seen in tuning; there are no others."""
    att, clips = sets.photos(sets.people("att")), sets.clips()
    for method in METHODS:
        yield strangers_row(f"{method}, AT&T, 1 x 5", shares(method, draws(att, 1, 5, 40)))
        for frames in (1, 4, 20):
            drawn = room_draws(clips, frames, 8, np.random.default_rng(0))
            yield strangers_row(f"{method}, one of the clips' room, {frames} frames", shares(method, drawn))


def under_two_names(gallery: Draw) -> Draw:
    """The first person's probes are enrolled as one more person, and only the others' are asked about."""
    twice, kept = gallery.truth == 0, gallery.truth > 0
    again = Pictures(
        gallery.probes.faces, gallery.probes.indices[twice & (gallery.probes.take("widths") > 0)][:5]
    )
    probes = Pictures(gallery.probes.faces, gallery.probes.indices[kept])
    return Draw(
        [*gallery.enrolled, again], probes, gallery.truth[kept], gallery.strangers, gallery.watched + 1
    )


def two_names(sets: FaceSets, part: Part) -> Iterator[Row]:
    web, att = sets.photos(sets.people("web", part)), sets.photos(sets.people("att"))
    lfw = sets.photos([paths[:10] for paths in sets.people("lfw", "held out")[:70]])
    cases = [
        ("deep", "web", web, 10),
        ("local", "AT&T", att, 10),
        ("local", "LFW", lfw, 60),
        ("subspaces", "AT&T", att, 20),
    ]
    for method, name, faces, people in cases:
        doubled = [under_two_names(each) for each in draws(faces, people, 5, 200 // people)]
        once, twice = (
            shares(method, [each._replace(enrolled=each.enrolled[:-1]) for each in doubled]),
            shares(method, doubled),
        )
        work = f"{method}, {people} of {name}, one under two names"
        yield at_most(
            f"{work}: points that the others lose",
            once.members - twice.members,
            2,
            peer=f"of {once.members:.1f}%",
        )
        fitted = [fit(method, each.enrolled) for each in doubled]
        pairs = [each.recogniser.look_alikes(each.templates, range(people + 1)) for each in fitted]
        noticed, others = (
            sum((0, people) in each for each in pairs),
            sum(len(set(each) - {(0, people)}) for each in pairs),
        )
        yield Row(f"{work}: noticed", f"{noticed} of {len(pairs)}", f"{others} false pairs")


def classical(sets: FaceSets, part: Part) -> Iterator[Row]:
    """The worst of the three methods, on each kind of features."""
    lfw = sets.photos([paths[:10] for paths in sets.people("lfw", "held out")[:70]])
    att = sets.whole(sets.people("att"))
    cases = [("pixels", "AT&T", att), ("pixels", "LFW", lfw), ("local", "LFW", lfw), ("deep", "LFW", lfw)]
    for features, name, faces in cases:
        for people, count in ((1, 12), (2, 8), (5, 8), (20, 3)):
            found = [shares(method, draws(faces, people, 5, count, 60), features) for method in CLASSICAL]
            members = " / ".join(f"{each.members:.0f}" for each in found)
            work = f"Classical on {features}, {people} of {name}: most strangers named"
            yield at_most(
                work, max(each.strangers for each in found), MOST_STRANGERS, "%", f"{members}% of members"
            )


def strict_rates(sets: FaceSets, part: Part) -> Iterator[Row]:
    """A stricter rate holds too."""
    lfw = sets.photos([paths[:10] for paths in sets.people("lfw", "held out")[:70]])
    for method in METHODS:
        found = shares(method, draws(lfw, 5, 3, 60, 650), rate=RATE / 10)
        work = f"{method}, 5 x 3 of LFW at a rate of 0.1%: strangers named"
        yield at_most(work, found.strangers, 0.2, "%", f"{found.members:.1f}% of members")


def learning(sets: FaceSets, part: Part) -> Iterator[Row]:
    """A gallery of 100 2s meets 2,000 digits of all kinds."""
    with np.load(sets.data / "mnist.npz") as file:
        twos = file["train_images"][file["train_labels"] == 2][:100]
        chosen = np.random.default_rng(0).permutation(len(file["test_labels"]))[:2000]
        test, truth = file["test_images"][chosen], file["test_labels"][chosen]
    for method in ("local", *CLASSICAL):
        with Gallery(":memory:", method=method) as gallery:
            gallery.enroll("2", list(twos))
            added = np.array(
                [match.learned == "2" for match in gallery.learn(list(gallery.identify_all(list(test))))]
            )
        yield at_least(
            f"{method}, learning 2s: additions that are right", 100 * np.mean(truth[added] == 2), 95, "%"
        )
        yield at_least(f"{method}, learning 2s: 2s added", 100 * added[truth == 2].mean(), 15, "%")


PARTS = {
    part.__name__: part for part in (class_photo, same_room, two_names, classical, strict_rates, learning)
}


def main() -> None:
    options, names = measure.parser(__doc__), ["spoilt", *PARTS]
    face_sets.add_options(options)
    face_sets.part_option(options)
    options.add_argument("--only", nargs="+", choices=names, default=names, help="the parts to run")
    given = options.parse_args()
    sets = FaceSets(given.data, given.cache)
    if "spoilt" in given.only:
        print("All spoilt alike. Per cent of members named right / of strangers' faces named.\n")
        sizes = [f"{people} x {pictures}" for people, pictures, _ in SIZES]
        for method, lines in spoilt_lines(sets, given.part).items():
            measure.print_table((method, *sizes, "1 x 3 among 9 clear", "Met"), lines)
            print(flush=True)
    measure.report(
        row for name, rows in PARTS.items() if name in given.only for row in rows(sets, given.part)
    )


if __name__ == "__main__":
    main()
