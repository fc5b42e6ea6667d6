import pytest

from eigenfaces.errors import InputError
from eigenfaces.recognition.snapshot import Snapshot, StaleError
from eigenfaces.web import batching
from eigenfaces.web.uploads import Upload
from tests.web.serving import photo_of, saved


def upload(content):
    made = Upload(content)
    made.name = f"{len(content)}.png"
    return made


@pytest.fixture
def batcher(gallery, monkeypatch):
    monkeypatch.setattr(batching, "_BATCH_SECONDS", 600)
    return batching.Batcher(gallery)


def test_each_request_gets_what_it_would_get_alone(batcher, gallery, cast):
    group, nobody = saved(photo_of(cast["Ada"][0], cast["Ben"][0])), saved(photo_of())
    asked = [(group, 0), (nobody, 0), (cast["Cy"][4].read_bytes(), 0), (cast["Dee"][4].read_bytes(), 2)]
    bad, abandoned = batcher.add(upload(b"text"), 0), batcher.add(upload(group), 0)
    abandoned.cancel()
    replies = [batcher.add(upload(content), top) for content, top in asked]
    batcher.work()
    assert isinstance(bad.exception(0), InputError)
    for reply, (content, top) in zip(replies, asked, strict=True):
        for ours, alone in zip(reply.result(0), gallery.identify(upload(content), top=top), strict=True):
            assert (ours.file, ours.box, ours.name) == (alone.file, alone.box, alone.name)
            assert (ours.score or 0, len(ours.candidates)) == (pytest.approx(alone.score or 0, abs=1e-4), top)


def test_a_request_that_joins_a_batch_sees_the_changes_before_it(batcher, gallery, cast, monkeypatch):
    probe, late = upload(cast["Cy"][4].read_bytes()), []

    def overtaken(*arguments, find_faces=batching.find_faces):
        if not late:
            gallery.rename("Cy", "Cyrus")
            late.append(batcher.add(probe, 0))
        return find_faces(*arguments)

    monkeypatch.setattr(batching, "find_faces", overtaken)
    early = batcher.add(probe, 0)
    batcher.work()
    assert [reply.result(0)[0].name for reply in (early, *late)] == ["Cy", "Cyrus"]


def test_a_batch_that_fails_is_answered_one_by_one(batcher, cast, monkeypatch):
    def single_only(snapshot, faces, *options, matches=Snapshot.matches):
        if len(faces) > 1:
            raise StaleError("overtaken")
        return matches(snapshot, faces, *options)

    monkeypatch.setattr(Snapshot, "matches", single_only)
    replies = [batcher.add(upload(cast[name][0].read_bytes()), 0) for name in ("Ada", "Ben")]
    batcher.work()
    assert [reply.result(0)[0].name for reply in replies] == ["Ada", "Ben"]
