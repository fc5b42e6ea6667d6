import json

import pytest

from tests.web.serving import refused


def ask(client, paths, **fields):
    return client.post("/api/names", data=fields, files={"paths": ("paths.json", json.dumps(paths))})


@pytest.mark.parametrize(
    ("expected", "fields"),
    [
        ({"Ada/1.jpg": "Ada", "Ada/2.jpg": "Ada"}, {}),
        ({"Ada/front.jpg": "Ada", "Ben/front.jpg": "Ben"}, {}),
        ({"club/Ada/1.jpg": "Ada", "club/Ben/1.jpg": "Ben", "club/group.jpg": None}, {}),
        ({"all/club/P1/1.jpg": "P1", "all/club/P2/1.jpg": "P2", "all/docs/readme.txt": None}, {}),
        ({"club/Juniors/A/1.jpg": None, "club/Juniors/B/1.jpg": None, "club/Seniors/C/1.jpg": None}, {}),
        ({"club/Juniors/A/1.jpg": "A", "club/Seniors/C/1.jpg": "C"}, {"names_from": "folder"}),
        ({"staff/A_1.jpg": None, "staff/B_1.jpg": None}, {}),
        ({"staff/A_1.jpg": "A", "staff/B_1.jpg": "B"}, {"names_from": "file"}),
        ({"share/Ada/1.jpg": "Ada", "share/Ben/1.jpg": "Ben", "share/#snapshot/Ada/1.jpg": None}, {}),
    ],
)
def test_each_path_gets_a_name_or_a_cause(reader, expected, fields):
    reply = ask(reader, list(expected), **fields).json()
    assert [each["name"] for each in reply] == list(expected.values())
    assert all(sum(map(bool, each.values())) == 1 for each in reply)


@pytest.mark.parametrize("paths", [{"a": 1}, [1], [""], ["/etc/a.jpg"], ["a/" * 100 + "b.jpg"]])
def test_what_is_no_list_of_relative_paths(reader, paths):
    refused(ask(reader, paths), 422, "relative paths")
