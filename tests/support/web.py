"""A real web server on loopback that, like many hosts, answers 200 for pages that it does not have."""

import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

SOFT_404 = b"<!doctype html><title>Welcome</title><h1>Sorry, we could not find that page.</h1>"


class WebServer:
    """`with WebServer(folder) as web:` serves `folder` at `web.url`.

    `web.answers[path] = (status, headers, body)` overrides a path, as a cache in front of it would: a
    request with a query string goes past that. `web.requests` holds each request's target and headers.
    """

    def __init__(self, folder, soft_404=True, tls=None):
        self.answers = {}
        self.requests = []
        web = self

        class Handler(SimpleHTTPRequestHandler):
            def __init__(self, *arguments):
                super().__init__(*arguments, directory=folder)

            def do_GET(self):
                web.requests.append((self.path, self.headers))
                if self.path in web.answers:
                    self.answer(*web.answers[self.path])
                elif soft_404 and not (folder / urlsplit(self.path).path.lstrip("/")).exists():
                    self.answer(200, {"Content-Type": "text/html"}, SOFT_404)
                else:
                    super().do_GET()

            def answer(self, status, headers, body):
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # A client may hang up on a long answer.
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
