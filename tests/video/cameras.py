"""Network cameras for tests, on the loopback interface."""

import base64
import re
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress
from io import BytesIO

import av
from PIL import Image

from tests.video.filming import FPS

PASSWORD = "hunter2"
_AUTHORIZATION = "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
_CHALLENGE = '401 Unauthorized\r\nWWW-Authenticate: Basic realm="camera"'
_DESCRIPTION = (
    "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\n"
    "m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
)


@contextmanager
def serving(answer):
    """Gives the server, with `host` and the `requests` that it got. `answer(connection)` serves a client."""

    class Connection(socketserver.StreamRequestHandler):
        def request_head(self):
            lines = []
            while line := self.rfile.readline().decode("latin-1").strip():
                lines.append(line)
            server.requests += lines[:1]
            return "\n".join(lines)

        def send(self, data):
            self.wfile.write(data.encode() if isinstance(data, str) else data)

        def handle(self):
            with suppress(ConnectionError):
                answer(self)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection) as server:
        server.host, server.requests = f"127.0.0.1:{server.server_address[1]}", []
        server.stopping = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()


def silent(connection):
    connection.request_head()
    connection.server.stopping.wait()


def motion_jpeg(frames, *, then_hangs=False):
    def answer(connection):
        if _AUTHORIZATION not in connection.request_head():
            connection.send(f"HTTP/1.0 {_CHALLENGE}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
            return
        connection.send("HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n")
        for frame in frames:
            Image.fromarray(frame).save(jpeg := BytesIO(), "JPEG", quality=92)
            connection.send(f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {jpeg.tell()}\r\n\r\n")
            connection.send(jpeg.getvalue() + b"\r\n")
        if then_hangs:
            connection.server.stopping.wait()

    return answer


def rtsp(raw_h264):
    """Plays a file without reordered frames, as RTP inside the RTSP connection (RFC 2326 and RFC 6184)."""

    def answer(connection):
        while head := connection.request_head():
            method, sequence = head.split()[0], re.search(r"CSeq: \d+", head)[0]
            status, body = "200 OK\r\nSession: 1" if _AUTHORIZATION in head else _CHALLENGE, ""
            if status != _CHALLENGE and method == "DESCRIBE":
                status, body = status + "\r\nContent-Type: application/sdp", _DESCRIPTION
            if method == "SETUP":
                status += "\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1"
            connection.send(f"RTSP/1.0 {status}\r\n{sequence}\r\nContent-Length: {len(body)}\r\n\r\n{body}")
            if method == "PLAY":
                for packet in _rtp_packets(raw_h264):
                    connection.send(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
                return

    return answer


def _rtp_packets(raw_h264):
    sequence = 0
    with av.open(str(raw_h264)) as container:
        for index, frame in enumerate(container.demux()):
            for unit in re.split(b"\0?\0\0\1", bytes(frame))[1:]:
                sequence += 1
                yield struct.pack(">BBHII", 0x80, 96, sequence, 1 + index * 90_000 // FPS, 1) + unit
