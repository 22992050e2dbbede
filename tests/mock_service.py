"""A service on loopback that answers as a test tells it to."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Asked:
    path: str
    fields: dict
    headers: dict


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict | None = None


class MockService(ThreadingHTTPServer):
    """`answer` takes what was asked, and gives a `Reply`, bytes, or a value to send as JSON."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = lambda asked: Reply(status=404)
        self.asked = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that gives up closes its connection."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers["content-length"] or 0)).decode()
        asked = Asked(url.path, dict(parse_qsl(url.query) + parse_qsl(form)), self.headers)
        self.server.asked.append(asked)
        reply = self.server.answer(asked)
        if not isinstance(reply, Reply):
            reply = Reply(reply if isinstance(reply, bytes) else json.dumps(reply).encode())
        self.send_response(reply.status)
        headers = {"content-type": "application/json", "content-length": len(reply.body)}
        for name, value in (headers | (reply.headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
