"""A real ntfy server on loopback, set up as docs/setup.md says, and the owner's phone.

with NtfyServer(tmp_path) as ntfy:
    desk = open_desk(ntfy=ntfy.settings(), secrets={"ntfy": ntfy.token})
    ntfy.tap(ntfy.pushes()[-1], "Send")
"""

import json
import secrets
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

TOOLS = Path(__file__).parents[2] / ".tools/ntfy/bin"
# The owner logs in by token alone, so this is a well-formed bcrypt hash of no known password.
NO_PASSWORD = "$2a$10$" + "x" * 53


class NtfyServer:
    """Topics that start with "open" can be read by anyone. `options` are those of ntfy's server.yml."""

    def __init__(self, folder, **options):
        self._program = shutil.which("ntfy") or shutil.which("ntfy", path=TOOLS)
        if not self._program:
            pytest.skip("the ntfy server is neither on PATH nor at .tools/ntfy/bin/ntfy")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.token = "tk_" + secrets.token_hex(15)[:29]
        self._folder = folder / f"ntfy-{port}"
        self._folder.mkdir()
        usual = {
            "base-url": self.url,
            "listen-http": f"127.0.0.1:{port}",
            "cache-file": str(self._folder / "cache.db"),
            "auth-file": str(self._folder / "auth.db"),
            "auth-default-access": "deny-all",
            "auth-users": [f"owner:{NO_PASSWORD}:user"],
            "auth-tokens": [f"owner:{self.token}"],
            "auth-access": ["owner:*:read-write", "*:taps*:write-only", "*:open*:read-write"],
            "visitor-request-limit-exempt-hosts": "127.0.0.1",
        }
        given = {name.replace("_", "-"): value for name, value in options.items()}
        (self._folder / "server.yml").write_text(json.dumps(usual | given))
        self.use("desk", "taps")

    def use(self, topic, taps):
        """Move to other topics, so that tests can share one server."""
        self.topic, self.taps = topic, taps

    def settings(self, **changes):
        """The [ntfy] section."""
        return {"server": self.url, "topic": self.topic, "taps": self.taps} | changes

    def let_anyone_read(self):
        command = [self._program, "access", "--config", self._folder / "server.yml"]
        subprocess.run([*command, "everyone", self.topic, "read"], env={}, check=True, capture_output=True)

    def pushes(self):
        """What the phone has received, oldest first."""
        login = {"Authorization": f"Bearer {self.token}"}
        response = self._client.get(f"/{self.topic}/json?poll=1", headers=login).raise_for_status()
        return [json.loads(line) for line in response.iter_lines()]

    def tap(self, push, label):
        """Do exactly what the button says, as the app would."""
        (button,) = (each for each in push["actions"] if each["label"] == label)
        assert button["url"].startswith(self.url + "/")
        self._client.request(
            button["method"], button["url"], headers=button.get("headers"), content=button["body"]
        ).raise_for_status()

    def post(self, text):
        """Write to the taps topic, as anyone can."""
        self._client.post(f"/{self.taps}", content=text).raise_for_status()

    def __enter__(self):
        self._client = httpx.Client(base_url=self.url, trust_env=False)
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                [self._program, "serve", "--config", self._folder / "server.yml"],
                env={},
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self._client.get("/v1/health")
                return self
            except httpx.TransportError:
                time.sleep(0.02)
        self.__exit__()
        raise RuntimeError(f"ntfy did not start: {(self._folder / 'log').read_text()}")

    def __exit__(self, *_):
        self._client.close()
        self._process.kill()
        self._process.wait()
