"""A loopback relay in front of a store, which notes its requests and can answer in its place."""

import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@contextmanager
def serving(answer):
    """Yields the URL of a server on which `answer(request)` gives each status, headers and body."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def reply(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = answer(self)
            self.send_response_only(status)
            named = {name.lower(): value for name, value in headers.items()}
            for name, value in ({"content-length": len(body)} | named).items():
                if name not in ("connection", "transfer-encoding"):
                    self.send_header(name, value)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = reply

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.block_on_close = False
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


class HttpRelay:
    """`refuses(request)` says which requests get a 403. `then(request)` runs before each reply."""

    def __init__(self, port, refuses=lambda request: False):
        self.port, self.refuses = port, refuses
        self.requests = []
        self.then = lambda request: None

    def __call__(self, request):
        self.requests.append(f"{request.command} {request.path}")
        if self.refuses(request):
            return 403, {}, b"<Error><Code>AccessDenied</Code><Message>No</Message></Error>"
        with closing(HTTPConnection("127.0.0.1", self.port)) as store:
            store.request(request.command, request.path, request.body, dict(request.headers))
            reply = store.getresponse()
            answer = reply.status, dict(reply.headers), reply.read()
        self.then(request)
        return answer

    @contextmanager
    def after_listing(self, directory, action):
        """Runs `action` once the store has first listed the directory, before that is known."""
        pending = [action]

        def then(request):
            if pending and parse_qs(urlsplit(request.path).query).get("prefix") == [directory]:
                pending.pop()()

        usual, self.then = self.then, then
        try:
            yield
        finally:
            self.then = usual
        assert not pending, f"{directory} was never listed"
