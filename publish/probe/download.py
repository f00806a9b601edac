"""Downloads feeds and pages through the address guard, within bounds, and reads none of it."""

import functools
import http.client
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import NamedTuple
from urllib.parse import urljoin

from handoff import addresses
from handoff.addresses import Destination, Resolver, Unfetched
from handoff.record import MIB
from handoff.records.wire import DOWNLOADS_AT_ONCE, MAX_DOWNLOAD_BYTES, Addresses, Download, Downloads

SECONDS = 20
"""For one URL, with all its redirects."""
CONNECT_SECONDS = 5
MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
HEADERS = {"User-Agent": "Nightdesk", "Accept": "*/*", "Accept-Encoding": "gzip", "Connection": "close"}
TOO_SLOW = "it took too long"
TOO_LARGE = f"it is over {MAX_DOWNLOAD_BYTES // MIB} MB"


class HttpReply(NamedTuple):
    status: int
    headers: dict[str, str]
    """By lower-case name."""
    body: bytes = b""


Transport = Callable[[Destination, float], HttpReply]
_tls = functools.cache(ssl.create_default_context)


def download(request: Addresses) -> Downloads:
    _tls()
    pool = ThreadPoolExecutor(DOWNLOADS_AT_ONCE)
    resolve, private = addresses.resolve, request.private
    started = [pool.submit(get, url, resolve, exchange, url in private) for url in request.urls]
    wait(started, SECONDS + 1)  # Nothing can interrupt a name server that stalls.
    pool.shutdown(wait=False)
    downloads = (each.result() if each.done() else Download(failure=TOO_SLOW) for each in started)
    return Downloads(downloads=tuple(downloads))


def get(url: str, resolver: Resolver, transport: Transport, is_private: bool = False) -> Download:
    private = addresses.origin(url) if is_private else ""
    deadline = time.monotonic() + SECONDS
    try:
        for _ in range(MAX_REDIRECTS + 1):
            answer = transport(addresses.check(url, resolver, private), deadline)
            if answer.status not in REDIRECTS or "location" not in answer.headers:
                return _content(answer)
            url = urljoin(url, answer.headers["location"])
        raise Unfetched(f"it redirects more than {MAX_REDIRECTS} times")
    except Unfetched as error:
        return Download(failure=str(error))
    except ssl.SSLCertVerificationError:
        return Download(failure="its certificate is not trusted")
    except (OSError, ValueError, http.client.HTTPException, zlib.error):
        is_late = time.monotonic() >= deadline
        return Download(failure=TOO_SLOW if is_late else "it gave no usable answer")


def exchange(target: Destination, deadline: float) -> HttpReply:
    """One GET, on a socket of our own: an HTTP client would look the name up a second time."""
    with (
        _connect(target, deadline) as plain,
        _cut_at(deadline, plain),
        _tls().wrap_socket(plain, server_hostname=target.host) if target.tls else plain as stream,
    ):
        stream.settimeout(SECONDS)
        connection = http.client.HTTPConnection(target.host, target.port)
        connection.default_port = 443 if target.tls else 80  # The Host header leaves this one out.
        connection.sock = stream
        connection.request("GET", target.path, headers=HEADERS)
        with connection.getresponse() as response:
            body = response.read(MAX_DOWNLOAD_BYTES + 1) if response.status == 200 else b""
            if response.status == 200 and response.length and len(body) <= MAX_DOWNLOAD_BYTES:
                raise http.client.IncompleteRead(b"")
            headers = {name.lower(): value for name, value in response.getheaders()}
            return HttpReply(response.status, headers, body)


def _connect(target: Destination, deadline: float) -> socket.socket:
    for address in target.addresses:
        if (seconds := min(CONNECT_SECONDS, deadline - time.monotonic())) > 0:
            with suppress(OSError):
                return socket.create_connection((address, target.port), seconds)
    raise ConnectionError


@contextmanager
def _cut_at(deadline: float, connection: socket.socket) -> Iterator[None]:
    """A timeout on each read never notices a server that sends a byte now and then."""
    with connection.dup() as handle:

        def cut() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
    if time.monotonic() >= deadline:
        raise Unfetched(TOO_SLOW)


def _content(answer: HttpReply) -> Download:
    if answer.status != 200:
        raise Unfetched(f"the server answered {answer.status}")
    data, coding = answer.body, answer.headers.get("content-encoding", "identity").lower()
    if coding in ("gzip", "x-gzip") and len(data) <= MAX_DOWNLOAD_BYTES:
        inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
        data = inflater.decompress(data, MAX_DOWNLOAD_BYTES + 1)
        if not inflater.eof and len(data) <= MAX_DOWNLOAD_BYTES:
            raise Unfetched("it was cut short")
    if len(data) > MAX_DOWNLOAD_BYTES:
        raise Unfetched(TOO_LARGE)
    if coding not in ("gzip", "x-gzip", "identity"):
        raise Unfetched("it is compressed in a way that was not asked for")
    content_type = "".join(filter(str.isprintable, answer.headers.get("content-type", "")))
    return Download(data=data, content_type=content_type[:200])
