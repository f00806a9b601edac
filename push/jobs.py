"""The few requests that Nightdesk makes of an ntfy server. No error names a topic's address."""

import base64
import functools
import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from pydantic import BaseModel, ValidationError

from handoff import hop
from handoff.reasons import failure
from handoff.record import Done
from handoff.records import push
from handoff.records.push import Button, Ntfy, Phone, Privacy, Published, Push, Stream, TapPoll

SECONDS = 15
DENIED = (401, 403)
NOT_TAKEN = (400, 413)


class _Echo(BaseModel):
    """The server's answer to a message of ours."""

    id: str
    message: str = ""


def privacy(phone: Phone) -> Privacy:
    """Try to read the topic as a stranger would. Only a plain refusal shows that it is private."""
    with _request("GET", _url(phone.ntfy, f"{phone.ntfy.topic}/json?poll=1&since=none"), {}) as response:
        if response.status_code in DENIED:
            return Privacy(topic="private")
        return Privacy(topic="readable" if response.is_success else "unknown")


def publish(notice: Push) -> Published:
    """A text that is too long is refused, or made an attachment."""
    # ntfy decodes RFC 2047 in headers, so a title is always encoded and then stays what it is.
    headers = _login() | {"Title": f"=?UTF-8?B?{base64.b64encode(notice.title.encode()).decode()}?="}
    if notice.buttons:
        headers["Actions"] = json.dumps([_action(notice.ntfy, button) for button in notice.buttons])
    with _request("POST", _url(notice.ntfy, notice.ntfy.topic), headers, notice.text) as response:
        if response.status_code in NOT_TAKEN:
            return Published(shown=False)
        _expect(response, "ntfy.topic_denied")
        try:
            return Published(shown=_Echo.model_validate_json(response.read()).message == notice.text.strip())
        except ValidationError:
            raise failure("ntfy.not_ntfy") from None


def poll(request: TapPoll) -> Stream:
    """The taps topic's lines, up to the bounds on size and time."""
    url = _url(request.ntfy, f"{request.ntfy.taps}/json?poll=1&since={request.cursor or 'all'}")
    data, more, deadline = bytearray(), False, time.monotonic() + SECONDS
    with _request("GET", url, _login()) as response:
        _expect(response, "ntfy.poll_denied")
        for chunk in response.iter_bytes():
            data += chunk
            if more := len(data) > push.MAX_POLL_BYTES or time.monotonic() > deadline:
                break
    lines = bytes(data[: push.MAX_POLL_BYTES]).splitlines()
    return Stream(lines=tuple(lines[: push.MAX_POLL_LINES]), more=more or len(lines) > push.MAX_POLL_LINES)


def try_phone(phone: Phone) -> Done:
    ntfy, marker = phone.ntfy, f"doctor {secrets.token_hex(8)}"
    if not publish(Push(ntfy=ntfy, title="Nightdesk", text="This is a test from `nightdesk doctor`.")).shown:
        raise failure("ntfy.test_refused")
    if privacy(phone).topic != "private":
        raise failure("ntfy.topic_open")
    with _request("POST", _url(ntfy, ntfy.taps), {}, marker) as response:  # As a button does.
        _expect(response, "ntfy.tap_denied")
    for pause in (0, 1, 3):  # A busy server stores messages in batches.
        time.sleep(pause)
        if any(marker.encode() in line for line in poll(TapPoll(ntfy=ntfy, cursor="5m")).lines):
            return Done()
    raise failure("ntfy.tap_lost")


def _action(ntfy: Ntfy, button: Button) -> dict[str, str | bool]:
    """It holds no login: a message is stored on the server and on every subscribed device."""
    return {
        "action": "http",
        "label": button.label,
        "url": _url(ntfy, ntfy.taps),
        "method": "POST",
        "body": f"{button.tap.token} {button.tap.action} {button.tap.argument}".strip(),
        "clear": True,
    }


def _url(ntfy: Ntfy, path: str) -> str:
    return f"{ntfy.server.rstrip('/')}/{path}"


def _login() -> dict[str, str]:
    token = hop.credential()
    if token and not (token.isascii() and token.isprintable()):
        raise failure("ntfy.bad_token")
    return {"Authorization": f"Bearer {token}"} if token else {}


@functools.cache
def _client() -> httpx.Client:
    """It follows no redirect, and is anonymous unless a request has `_login` among its headers."""
    return httpx.Client(timeout=SECONDS)


@contextmanager
def _request(
    method: str, url: str, headers: dict[str, str], text: str | None = None
) -> Iterator[httpx.Response]:
    try:
        with _client().stream(method, url, headers=headers, content=text) as response:
            yield response
    except (httpx.HTTPError, httpx.InvalidURL):
        raise failure("ntfy.no_answer") from None


def _expect(response: httpx.Response, denied: str) -> None:
    status = response.status_code
    if status in DENIED:
        raise failure(denied, status)
    if status != httpx.codes.OK:
        raise failure("ntfy.limit" if status == httpx.codes.TOO_MANY_REQUESTS else "ntfy.status", status)
