import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from eigenfaces.errors import InputError
from eigenfaces.imaging import networks
from eigenfaces.imaging.finder import best_finder
from eigenfaces.imaging.networks import NETWORKS, network_file

MODEL = b"stands in for the network's weights" * 20_000


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append((self.command, self.path, self.headers["User-Agent"]))
        if self.server.hangs_at == self.command:
            self.server.closing.wait(60)
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(self.server.content).hexdigest()}"')
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        for start in range(0, len(self.server.content), 2**15):
            self.wfile.write(self.server.content[start : start + 2**15])
            time.sleep(self.server.pause)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.status, server.content = [], 200, MODEL
        server.hangs_at, server.pause, server.closing = None, 0, threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        for variable in ("HF_HUB_OFFLINE", "HF_TOKEN", "EIGENFACES_YUNET", "EIGENFACES_SFACE"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setitem(
            NETWORKS, "sface", NETWORKS["sface"]._replace(sha256=hashlib.sha256(MODEL).hexdigest())
        )
        yield server
        server.closing.set()
        server.shutdown()


def downloads(hub):
    return [path for command, path, _ in hub.asked if command == "GET"]


def test_the_download_happens_once_and_again_if_the_cache_is_damaged(hub, tmp_path, capfd):
    assert network_file("sface", True) == network_file("sface", True) == network_file("sface", False) == MODEL
    assert downloads(hub) == [f"/opencv/face_recognition_sface/resolve/main/{NETWORKS['sface'].file_name}"]
    next(tmp_path.rglob("*.onnx")).write_bytes(b"half")
    assert network_file("sface", False) is None
    assert network_file("sface", True) == network_file("sface", False) == MODEL
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("status", "content"), [(403, MODEL), (200, b"<html>sign in</html>")], ids=["refused", "portal"]
)
def test_a_bad_reply_gives_no_file(hub, status, content):
    hub.status, hub.content = status, content
    assert network_file("sface", True) is None
    assert hub.asked


@pytest.mark.parametrize("command", ["HEAD", "GET"])
def test_a_silent_server_is_not_waited_for(hub, monkeypatch, command):
    hub.hangs_at = command
    monkeypatch.setattr(networks, "_PATIENCE_SECONDS", 0.5)
    assert network_file("sface", True) is None


def test_a_slow_download_is_finished_even_where_no_cache_can_be_made(hub, tmp_path):
    hub.pause = 1.2 * networks._PATIENCE_SECONDS / (len(MODEL) // 2**15)
    (tmp_path / "cache").write_text("a file is in the way")
    assert network_file("sface", True) == MODEL


def test_offline_asks_nobody(hub, monkeypatch):
    assert best_finder(download=False).name == "cascade"
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert best_finder(download=True).name == "cascade"
    assert hub.asked == []


def test_a_named_file_is_used_or_refused(hub, monkeypatch, tmp_path):
    monkeypatch.setenv("EIGENFACES_SFACE", str(tmp_path / "mine.onnx"))
    with pytest.raises(InputError, match=r"mine\.onnx: named by EIGENFACES_SFACE, cannot be read"):
        network_file("sface", True)
    (tmp_path / "mine.onnx").write_bytes(b"other")
    with pytest.raises(InputError, match="checksum"):
        network_file("sface", True)
    (tmp_path / "mine.onnx").write_bytes(MODEL)
    assert network_file("sface", True) == MODEL
    assert hub.asked == []
