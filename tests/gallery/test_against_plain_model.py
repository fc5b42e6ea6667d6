"""Random sequences of changes, held against a dictionary."""

import tempfile
from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from eigenfaces import EigenfacesError, Gallery
from tests.generated import CROP_METHODS, pictures_of

PICTURES = [pictures_of(number, 1)[0] for number in range(12)]
NAMES = st.sampled_from(["Ada", "ada", "Zoë", "李", "'; DROP TABLE people; --"])


def refused_if(condition):
    return pytest.raises(EigenfacesError) if condition else nullcontext()


class Changes(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.gallery = Gallery(Path(self.folder.name, "g"), method="eigenfaces")
        self.owners = {}

    def teardown(self):
        self.gallery.close()
        self.folder.cleanup()

    @rule(name=NAMES, numbers=st.lists(st.integers(0, 11), min_size=1, max_size=3))
    def enroll(self, name, numbers):
        report = self.gallery.enroll_all({name: [PICTURES[number] for number in numbers]})
        assert len(report.conflicts) == sum(
            self.owners.setdefault(number, name) != name for number in numbers
        )

    @rule(name=NAMES)
    def forget(self, name):
        with refused_if(name not in self.owners.values()):
            self.gallery.forget(name)
        self.owners = {number: owner for number, owner in self.owners.items() if owner != name}

    @rule(name=NAMES, new_name=NAMES, merge=st.booleans())
    def rename(self, name, new_name, merge):
        held = set(self.owners.values())
        with refused_if(name not in held or (new_name in held - {name} and not merge)):
            self.gallery.rename(name, new_name, merge=merge)
            self.owners = {
                number: new_name if owner == name else owner for number, owner in self.owners.items()
            }

    @rule(number=st.integers(0, 11), to=NAMES)
    def move(self, number, to):
        if name := self.owners.get(number):
            (held,) = (each for each in self.gallery.pictures(name) if (each.crop == PICTURES[number]).all())
            self.gallery.move_picture(name, held.id, to)
            self.owners[number] = to

    @rule(method=st.sampled_from(CROP_METHODS))
    def refit(self, method):
        self.gallery.refit(method=method)

    @rule()
    def reopen(self):
        self.gallery.close()
        self.gallery = Gallery(self.gallery.path)

    @invariant()
    def agrees(self):
        people = [person.name for person in self.gallery.people()]
        held = {picture.crop.tobytes(): name for name in people for picture in self.gallery.pictures(name)}
        assert held == {PICTURES[number].tobytes(): name for number, name in self.owners.items()}
        assert sorted(self.gallery.snapshot().names) == sorted(people)
        if self.gallery.snapshot().settings.method == "eigenfaces":
            for number, name in self.owners.items():
                assert self.gallery.identify(PICTURES[number])[0].nearest == name


TestChanges = Changes.TestCase
TestChanges.settings = settings(max_examples=15, stateful_step_count=20)
