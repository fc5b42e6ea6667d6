"""What became of each picture of an enrolment."""

from dataclasses import dataclass, field
from typing import Any

from eigenfaces.sources.inputs import Failure


@dataclass
class Enrolment:
    """What became of each picture. After a dry run, what would have."""

    added: dict[str, int] = field(default_factory=dict)  # name -> new pictures
    counter_examples: int = 0
    duplicates: list[str] = field(default_factory=list)  # already stored under that name
    conflicts: list[Failure] = field(default_factory=list)  # already stored under another name
    failures: list[Failure] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # not pictures
    resumed: int = 0  # taken over from an interrupted run
    unnamed: list[str] = field(default_factory=list)  # those failures that nothing gave a name
    empty: list[str] = field(default_factory=list)  # people who ended with no picture
    notes: list[str] = field(default_factory=list)  # what else the user should know
    pictures: dict[str, list[int]] = field(default_factory=dict)  # name -> ids of the new pictures
    counter_example_ids: list[int] = field(default_factory=list)
    held: dict[str, tuple[str, int]] = field(default_factory=dict)  # file in conflict -> (owner, picture id)

    @property
    def problems(self) -> list[Failure]:
        return self.failures + self.conflicts

    def record(self, name: str | None, picture: int) -> None:
        """Count a new picture of somebody, or a counter-example."""
        if name is None:
            self.counter_examples += 1
            self.counter_example_ids.append(picture)
        else:
            self.added[name] = self.added.get(name, 0) + 1
            self.pictures.setdefault(name, []).append(picture)

    def to_json(self) -> dict[str, Any]:
        problems = {key: [item._asdict() for item in getattr(self, key)] for key in ("conflicts", "failures")}
        return vars(self) | problems
