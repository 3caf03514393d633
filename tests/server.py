"""A web server on loopback that misbehaves on request."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        with server.guard:
            server.requests.append((self.path, time.monotonic()))
            server.open += 1
            server.most_open = max(server.most_open, server.open)
            fault = server.faults.pop(0) if server.faults else None
        time.sleep(1.0 if fault == "stall" else server.delay_s)
        with server.guard:
            server.open -= 1
        file = server.folder / self.path.lstrip("/")
        body = (
            b"<html>Down for maintenance</html>"
            if fault == "page"
            else file.read_bytes()
            if file.is_file()
            else b""
        )
        with suppress(OSError):
            self.send_response(fault if isinstance(fault, int) else 200 if body else 404)
            if fault == 429:
                self.send_header("Retry-After", "1")
            if fault != "cut without length":
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if str(fault).startswith("cut") else body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, faults=(), delay_s=0.0):
    """Each of `faults` spoils one answer: a status code, "cut", "cut without length", "page" or "stall"."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    vars(server).update(folder=folder, faults=list(faults), delay_s=delay_s, requests=[], open=0, most_open=0)
    server.guard, server.url = threading.Lock(), f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
