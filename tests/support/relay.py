"""A loopback relay that notes which methods a client calls."""

import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

CALL = re.compile(rb"\x80\x01\x00[\x01\x04]\x00\x00\x00(.)(\w+)", re.DOTALL)


def pump(source, target, on_bytes):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            on_bytes(data)
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def relay(server):
    """Yields an object with the relay's `uri` and the list of `calls` so far."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", server.port)) as upstream:
                for end in (upstream, self.request):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                back = threading.Thread(
                    target=pump, args=(upstream, self.request, len), daemon=True
                )
                back.start()
                pump(self.request, upstream, note_calls)
                back.join()

    def note_calls(data):
        listener.calls += [name[: size[0]].decode() for size, name in CALL.findall(data)]

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        listener.daemon_threads, listener.block_on_close = True, False
        listener.calls, listener.uri = [], f"thrift://127.0.0.1:{listener.server_address[1]}"
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        try:
            yield listener
        finally:
            listener.shutdown()
