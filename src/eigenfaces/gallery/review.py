"""What an enrolment's user should be told of the names."""

from collections import defaultdict
from collections.abc import Sequence

from eigenfaces.gallery.enrolment_report import Enrolment
from eigenfaces.gallery.writer import Writer
from eigenfaces.recognition.snapshot import until_current

# Past this many people, or new ones, only `info` looks for one person under two names.
_MOST_COMPARED_PEOPLE, _MOST_NEW_PEOPLE = 2000, 200


def review(writer: Writer, report: Enrolment, labels: Sequence[str], dry_run: bool) -> None:
    """Add to the report who got no picture, and which names may be one person's."""
    with writer.database.read() as records:
        report.empty = [
            name for name in dict.fromkeys(labels) if not (name in report.added or records.person(name))
        ]
        if not report.added or records.settings().get("people", 0) > _MOST_COMPARED_PEOPLE:
            return
        names = dict.fromkeys([*records.names().values(), *report.added])
    spellings = defaultdict(list)
    for name in names:
        spellings[name.casefold()].append(name)
    merge = "if they are one person, merge them by renaming one to the other"
    for alike in spellings.values():
        if len(alike) > 1 and report.added.keys() & set(alike):
            report.notes.append(f"{' and '.join(alike)} differ only by case; {merge}.")
    if dry_run:
        report.pictures, report.counter_example_ids = {}, []
        return
    if len(report.added) > _MOST_NEW_PEOPLE:
        return
    for first, second in until_current(lambda: writer.loader.snapshot().look_alikes(report.added)):
        report.notes.append(f"{first} and {second} look like one person; {merge}.")
