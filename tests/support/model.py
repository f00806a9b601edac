"""A scripted model: an OpenAI-style endpoint on loopback, which real litellm talks to.

with ScriptedModel("a draft", Reply(status=429), {"kind": "answer"}) as model:
    desk = open_desk(writer=model.settings())
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Reply:
    text: str = ""
    status: int = 200
    finish_reason: str = "stop"
    usage: tuple[int, int] | None = (100, 10)
    headers: dict = field(default_factory=dict)
    trickles: bool = False
    """Sends a byte now and then and never ends, which no read timeout notices."""


class ScriptedModel:
    """Each call takes the next step of `script`, and after the last, `default`.

    A step is a Reply, a text, a dict to send as JSON, or a function from the request's body to one of these.
    """

    def __init__(self, *script, default=None):
        self.script = list(script)
        self.default = default or Reply("the script has run out", status=400)
        self.requests = []
        self.keys = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def settings(self, **changes):
        """The [writer] section."""
        writer = {"model": "openai/scripted", "api_base": self.url, "input_price": 1.0, "output_price": 2.0}
        return {name: value for name, value in (writer | changes).items() if value is not None}

    def prompt(self, number=-1):
        """All that the model was told in one call."""
        return "\n".join(message["content"] for message in self.requests[number]["messages"])

    def reply_to(self, body):
        self.requests.append(body)
        step = self.script.pop(0) if self.script else self.default
        step = step(body) if callable(step) else step
        return step if isinstance(step, Reply) else Reply(step if isinstance(step, str) else json.dumps(step))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        model.keys.append(self.headers.get("Authorization", "").removeprefix("Bearer "))
        reply = model.reply_to(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            while reply.trickles and not model.closing.wait(0.1):
                self.wfile.write(b" ")
            self.wfile.write(json.dumps(_body(reply)).encode())
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass


def _body(reply):
    if reply.status != 200:
        return {"error": {"message": reply.text, "type": "error"}}
    message = {"role": "assistant", "content": reply.text}
    body = {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
    }
    if reply.usage:
        read, written = reply.usage
        body["usage"] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return body
