import os
from pathlib import Path

from tests.cli.running import invoke


def test_from_a_folder_to_names_copies_sidecars_and_attendance(roll, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no such folder" in invoke("scan", "new.gallery", "typo", status=1).stderr
    assert not Path("new.gallery").exists()
    assert invoke("scan", "new.gallery", "roll").stdout == "9 new photos; 9 faces found.\n"
    ada, bob = invoke("unnamed", "new.gallery", "--json").lines
    assert (ada["faces"], len(ada["photos"]), bob["faces"]) == (5, 5, 4)
    assert "Bob-3.jpg" in invoke("unnamed", "new.gallery", "--group", bob["group"]).stdout
    assert "Ada is in 5 photos" in invoke("name", "new.gallery", ada["group"], "Ada").stdout
    invoke("confirm", "new.gallery", "Bob", *bob["face_ids"])
    invoke("reject", "new.gallery", "Ada", "roll/2020/Ada-0.jpg")
    lines = invoke("find", "new.gallery", "Ada", "--json").lines
    assert sorted(line["file"] for line in lines) == sorted(
        set(ada["photos"]) - {str(roll.folder / "2020/Ada-0.jpg")}
    )
    assert lines[0].keys() >= {"file", "box", "name", "score"}
    assert invoke("tag", "new.gallery").stdout == "Wrote 8 sidecars.\n"
    table = invoke("attendance", "new.gallery", "roll/2021/Ada-1.jpg", "--csv", "list.csv").stdout
    assert table.endswith("1 present, 0 unsure, 1 absent; 0 visitors.\n")
    assert Path("list.csv").read_text().splitlines()[::2] == ["name,status,score,file,time", "Bob,absent,,,"]
    assert (
        "already exists" in invoke("attendance", "new.gallery", "roll", "--csv", "list.csv", status=1).stderr
    )
    assert "Sidecars" in invoke("forget", "new.gallery", "Ada", "--yes").stderr


def test_copies_and_links_keep_dates_and_overwrite_nothing(named, tmp_path):
    source, out = named.folder / "2020/Ada-0.jpg", tmp_path / "out"
    os.utime(source, (10**9, 10**9))
    out.mkdir()
    (out / "Ada-0.jpg").write_bytes(b"mine")
    for _ in range(2):
        invoke("find", named.gallery.path, "Ada", "--copy", out)
        invoke("find", named.gallery.path, "Ada", "--link", tmp_path / "links")
    assert (len(list(out.iterdir())), len(list((tmp_path / "links").iterdir()))) == (6, 5)
    assert (out / "Ada-0.jpg").read_bytes() == b"mine"
    assert ((out / "Ada-0-2.jpg").read_bytes(), (out / "Ada-0-2.jpg").stat().st_mtime) == (
        source.read_bytes(),
        10**9,
    )
    assert (tmp_path / "links/Ada-0.jpg").resolve() == source
    source.unlink()
    assert (
        str(source) in invoke("find", named.gallery.path, "Ada", "--copy", tmp_path / "less", status=1).stderr
    )
    assert len(list((tmp_path / "less").iterdir())) == 4
