"""A git server on loopback: `git http-backend` behind a small HTTP server.

with Forge(folder) as forge:
    repository = forge.create("lantern")
    commit = repository.push({"README.md": "Hello"})
    projects = [repository.listed()]
"""

import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")


class Hosted:
    """A repository on the forge, and its owner's working copy."""

    def __init__(self, forge, name):
        self.name = name
        self.url = f"{forge.url}/{name}.git"
        self.path = forge.folder / "work" / name
        self.path.mkdir(parents=True)
        self.bare = forge.folder / "served" / f"{name}.git"
        self.git("init", "--bare", "--initial-branch=main", self.bare)
        self.git("init", "--initial-branch=main")
        self.git("remote", "add", "origin", self.bare)

    def git(self, *arguments):
        command = ["git", *IDENTITY, "-C", self.path, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, files, message="Change things"):
        """Commit without pushing. A content of None deletes the file."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def push(self, files, message="Change things", to="refs/heads/main"):
        commit = self.commit(files, message)
        self.git("push", "--force", "origin", f"HEAD:{to}")
        return commit

    def listed(self):
        """Its entry under `projects` in the settings."""
        return {"name": self.name, "path": str(self.path), "repository": self.url}


class Forge:
    def __init__(self, folder):
        self.folder = folder
        self.status = None
        """Set it, to 401 or 503 say, and every request gets that."""
        self.requests = []
        """The headers of each request."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.forge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def create(self, name):
        return Hosted(self, name)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        forge = self.server.forge
        forge.requests.append(self.headers)
        if forge.status:
            self._respond(forge.status, {"WWW-Authenticate": 'Basic realm="forge"'}, b"")
            return
        path, _, query = self.path.partition("?")
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(forge.folder / "served"),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        backend = subprocess.run(["git", "http-backend"], input=request, env=environment, capture_output=True)
        head, _, body = backend.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self._respond(int(headers.pop("Status", "200")[:3]), headers, body)

    do_POST = do_GET

    def _respond(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
