import itertools
import threading
from types import SimpleNamespace

import pytest

from eigenfaces.runtime import parallel
from eigenfaces.runtime.parallel import ordered_map


@pytest.fixture(autouse=True)
def all_work_is_slow(monkeypatch):
    """Every item seems to take 1.7 ms, so two go by before the threads start, and two make a batch."""
    monkeypatch.setattr(
        parallel, "time", SimpleNamespace(perf_counter=itertools.count(0, 2**-10 * 1.75).__next__)
    )
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)


def test_items_overlap_and_keep_their_order():
    later_done = threading.Event()

    def work(item):
        if item == 2:
            assert later_done.wait(10)
        if item == 4:
            later_done.set()
        return item * item

    assert list(ordered_map(work, range(50))) == [item * item for item in range(50)]


def test_an_endless_source_is_read_only_a_little_ahead():
    source = itertools.count()
    assert list(itertools.islice(ordered_map(str, source), 20))[-1] == "19"
    assert next(source) < 40


def test_an_error_comes_in_its_turn():
    results = ordered_map(lambda item: 6 // item, [1, 2, 3, 0, 6, 6])
    assert list(itertools.islice(results, 3)) == [6, 3, 2]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_one_item_or_quick_work_stays_on_the_callers_thread(monkeypatch):
    assert set(ordered_map(lambda _: threading.get_ident(), [0])) == {threading.get_ident()}
    monkeypatch.setattr(parallel, "_WORTH_A_THREAD", 60)
    assert set(ordered_map(lambda _: threading.get_ident(), range(99))) == {threading.get_ident()}


@pytest.mark.parametrize("count", range(8))
def test_a_given_number_of_threads_keeps_the_order(count):
    assert list(ordered_map(str, iter(range(count)), threads=3)) == list(map(str, range(count)))


def test_a_given_number_of_threads_starts_at_once_and_reads_one_item_more():
    source, together = itertools.count(), threading.Barrier(3, timeout=10)
    next(ordered_map(lambda item: item < 3 and together.wait(), source, threads=3))
    assert next(source) == 4


def test_work_on_a_thread_starts_no_more_threads():
    def inner_threads(_):
        return set(ordered_map(lambda _: threading.get_ident(), range(9), threads=2)) - {
            threading.get_ident()
        }

    assert list(ordered_map(inner_threads, range(3), threads=2)) == [set()] * 3
