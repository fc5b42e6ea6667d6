import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest
from click.testing import CliRunner

from eigenfaces import Gallery, extras
from eigenfaces.cli import main


def refusal(*arguments):
    result = CliRunner().invoke(main, ["serve", *map(str, arguments)], env={"EIGENFACES_TOKEN": None})
    assert result.exit_code == 1 and len(result.output.splitlines()) == 1
    return result.output


def test_it_starts_on_a_new_gallery_and_stops_quietly(tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENFACES_TOKEN", "sixteen-characters")
    command = [
        sys.executable,
        "-m",
        "eigenfaces",
        "serve",
        tmp_path / "g",
        "--port",
        "0",
        "--method",
        "subspaces",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"\(new\) at (http://127\.0\.0\.1:\d+)", server.stderr.readline())[1]
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                assert client.get("/api/health").status_code == 401
                client.headers["Authorization"] = "Bearer sixteen-characters"
                assert client.get("/api/health").json()["method"] == "subspaces"
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.stderr.read(), server.wait()) == ("", 0)


def test_a_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal(tmp_path / "g", "--port", taken.getsockname()[1])
    assert not (tmp_path / "g").exists()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "192.0.2.1"])
def test_any_other_address_needs_a_token(tmp_path, monkeypatch, host):
    monkeypatch.setattr(socket, "create_server", None)  # whatever happens, nothing listens
    assert "needs a token" in refusal(tmp_path / "g", "--host", host)
    assert "at least 16" in refusal(tmp_path / "g", "--host", host, "--token", "1234")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: b"not a database" * 100, "not a gallery"),
        (lambda content: content[:-5000], "cut off"),
        (lambda content: content[:60] + (99).to_bytes(4) + content[64:], "newer"),
    ],
)
def test_a_bad_gallery_is_left_untouched(tmp_path, damage, cause):
    Gallery(tmp_path / "g").close()
    (tmp_path / "g").write_bytes(content := damage((tmp_path / "g").read_bytes()))
    assert cause in refusal(tmp_path / "g", "--port", 0)
    assert (tmp_path / "g").read_bytes() == content


def test_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "eigenfaces.web", raising=False)
    monkeypatch.setattr(extras, "installed", lambda extra: False)
    assert "[web]" in refusal(tmp_path / "g", "--port", 0)


def test_a_mistyped_folder_to_scan_leaves_no_gallery(tmp_path):
    assert "Pictrues" in refusal(tmp_path / "g", "--port", 0, "--scan", tmp_path / "Pictrues")
    assert not (tmp_path / "g").exists()
