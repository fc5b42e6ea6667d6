import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from eigenfaces.errors import InputError
from eigenfaces.imaging import detector_files
from eigenfaces.imaging.detector_files import YUNET_NAME, best_detector

MODEL = b"stands in for the network's weights"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.may_answer.wait(10)
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.status, server.content, server.may_answer = [], 200, MODEL, threading.Event()
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.delenv("EIGENFACES_YUNET", raising=False)
        monkeypatch.setattr(detector_files, "YUNET_SHA256", hashlib.sha256(MODEL).hexdigest())
        yield server
        server.may_answer.set()
        server.shutdown()


def test_the_download_happens_once_and_again_if_the_cache_is_damaged(hub, tmp_path):
    assert best_detector(download=True) == best_detector(download=True) == ("yunet", MODEL)
    assert hub.asked == [f"/opencv/face_detection_yunet/resolve/main/{YUNET_NAME}"]
    (tmp_path / "eigenfaces" / YUNET_NAME).write_bytes(b"half")
    assert best_detector(download=True) == ("yunet", MODEL)
    assert (tmp_path / "eigenfaces" / YUNET_NAME).read_bytes() == MODEL


@pytest.mark.parametrize(("status", "content"), [(403, MODEL), (200, b"<html>sign in</html>")])
def test_a_bad_reply_leaves_the_cascade_and_no_file(hub, tmp_path, status, content):
    hub.status, hub.content = status, content
    assert best_detector(download=True)[0] == "cascade"
    assert hub.asked and not list(tmp_path.iterdir())


def test_a_silent_server_is_not_waited_for(hub, monkeypatch):
    hub.may_answer.clear()
    monkeypatch.setattr(detector_files, "_DOWNLOAD_SECONDS", 0.1)
    assert best_detector(download=True)[0] == "cascade"


def test_offline_asks_nobody(hub, monkeypatch):
    assert best_detector(download=False)[0] == "cascade"
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert best_detector(download=True)[0] == "cascade"
    assert hub.asked == []


def test_a_named_file_is_used_or_refused(hub, monkeypatch, tmp_path):
    monkeypatch.setenv("EIGENFACES_YUNET", str(tmp_path / "mine.onnx"))
    with pytest.raises(InputError, match=r"mine\.onnx.*cannot be read"):
        best_detector(download=True)
    (tmp_path / "mine.onnx").write_bytes(b"other")
    with pytest.raises(InputError, match="checksum"):
        best_detector(download=True)
    (tmp_path / "mine.onnx").write_bytes(MODEL)
    assert best_detector(download=True) == ("yunet", MODEL)
    assert hub.asked == []
