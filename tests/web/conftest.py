"""Loopback servers, and a socket guard that lets a test connect only to those."""

import socket
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from pydantic_core import to_json


@dataclass
class Request:
    path: str
    params: dict[str, str]
    headers: Message
    time: float


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        params = dict(parse_qsl(url.query or form))
        request = Request(url.path, params, self.headers, time.monotonic())
        self.server.requests.append(request)
        status, headers, body = self.server.build_response(request)
        if status:  # without one, the body is the raw response
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
        body = to_json(body) if isinstance(body, dict) else body
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


Response = tuple[int, dict[str, str], bytes | dict | Iterable[bytes]]


class Server(ThreadingHTTPServer):
    """A route is a body, a response, a function of the request, or a list of those, in order."""

    request_queue_size = 64

    def __init__(self, host: str, port: int) -> None:
        super().__init__((host, port), Handler)
        self.routes: dict[str, bytes | Response | Callable | list] = {}
        self.requests: list[Request] = []
        self.url = f"http://{host}:{self.server_port}"

    def server_bind(self):
        self.socket.bind(self.server_address)  # without the base class's reverse look-up
        self.server_port = self.socket.getsockname()[1]

    def build_response(self, request: Request) -> Response:
        route = self.routes.get(request.path, (404, {}, b"Not found"))
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        response = route(request) if callable(route) else route
        return response if isinstance(response, tuple) else (200, {}, response)

    def get_requests(self, path: str) -> list[Request]:
        return [request for request in self.requests if request.path == path]

    def handle_error(self, *_):
        pass  # clients disconnect deliberately


@pytest.fixture
def dns(monkeypatch):
    """The only host names that resolve, each with a list of successive DNS responses."""
    names: dict[str, list[list[str]]] = {}

    def getaddrinfo(host, port, *_, **__):
        answers = names.get(host) or ([[host]] if host.startswith("127.0.0.") else None)
        if not answers:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        addresses = answers.pop(0) if len(answers) > 1 else answers[0]
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (ip, port)) for ip in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return names


@pytest.fixture(autouse=True)
def serve(monkeypatch, dns):
    """A function that starts a server. Any other connection is blocked and fails the test."""
    servers: dict[tuple[str, int], Server] = {}
    blocked_addresses = []
    connect = socket.socket.connect

    def connect_if_allowed(sock, address):
        if tuple(address[:2]) not in servers:
            blocked_addresses.append(address)
            raise ConnectionRefusedError
        return connect(sock, address)

    def start_server(host="127.0.0.1", port=0):
        server = Server(host, port)
        servers[host, server.server_port] = server
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    monkeypatch.setattr(socket.socket, "connect", connect_if_allowed)
    monkeypatch.setattr(socket.socket, "connect_ex", connect_if_allowed)
    monkeypatch.setenv("no_proxy", "*")
    for name in ("SCIGRAM_CONTACT", "OPENVERSE_CLIENT_ID", "OPENVERSE_CLIENT_SECRET"):
        monkeypatch.delenv(name, raising=False)
    yield start_server
    for server in servers.values():
        server.shutdown()
        server.server_close()
    assert not blocked_addresses


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(params=["body", "headers"])
def endless_route(request):
    """A route that sends a byte every 20 ms and never completes its response."""
    finished = threading.Event()

    def stream_bytes():
        yield b"HTTP/1.1 200 OK\r\n" + (b"\r\n" if request.param == "body" else b"Server: ")
        while not finished.wait(0.02):
            yield b"x"

    yield lambda _: (0, {}, stream_bytes())
    finished.set()


@pytest.fixture
def sleeps(monkeypatch):
    """The durations of the online sources' sleeps, which only advance a fake clock."""
    from scigram.services.search import online

    durations: list[float] = []

    class Clock:
        monotonic = staticmethod(lambda: sum(durations))
        sleep = staticmethod(lambda seconds: seconds > 0 and durations.append(seconds))

    monkeypatch.setattr(online, "time", Clock)
    return durations
