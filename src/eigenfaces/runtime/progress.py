"""How long work reports its progress."""

from collections.abc import Callable

# Called with what is being done, how many items are finished, and how many there are.
Progress = Callable[[str, int, int], None]
