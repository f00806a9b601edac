"""The guard is tested with a fake resolver and a recording transport, which connect to nothing."""

import gzip
import socket
import time
from contextlib import suppress

import pytest

from handoff.addresses import Destination
from handoff.records.wire import MAX_DOWNLOAD_BYTES
from publish.probe import download as fetch
from publish.probe.download import HttpReply
from tests.support import tls
from tests.support.newsroom import FeedServer

PUBLIC, FEED = "93.184.216.34", "https://news.example.com/feed"


class Recording:
    def __init__(self, *answers):
        self.answers, self.targets = list(answers), []

    def __call__(self, target, _deadline):
        self.targets.append(target)
        return self.answers.pop(0)


def public(_host):
    return [PUBLIC]


def moved(location):
    return HttpReply(302, {"location": location})


NOT_PUBLIC = """
    127.0.0.1 127.9.9.9 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 239.1.1.1
    240.0.0.1 255.255.255.255 192.0.2.1 198.18.0.1 192.0.0.200 192.88.99.1
    :: ::1 fe80::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ff0e::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::a00:1
    2002:a00:1::1 2001::1 2001:db8::1 3fff::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_a_name_with_any_address_that_is_not_public_is_never_connected_to(address):
    transport = Recording()
    assert "not public" in fetch.get(FEED, lambda _: [PUBLIC, address], transport).failure
    assert not transport.targets


def test_it_connects_to_the_address_that_was_checked():
    answers = [[PUBLIC, "2606:2800:220:1::1"], ["10.0.0.1"]]
    transport = Recording(HttpReply(200, {}, b"hello"))
    assert (
        fetch.get("https://bücher.example.com/ä?q=1#x", lambda _: answers.pop(0), transport).data == b"hello"
    )
    assert transport.targets == [
        Destination("xn--bcher-kva.example.com", 443, "/%C3%A4?q=1", (PUBLIC, "2606:2800:220:1::1"))
    ]


@pytest.mark.parametrize(
    ("location", "reason"),
    [
        ("https://inside.example.com/", "not public"),
        ("//inside.example.com/", "not public"),
        ("http://news.example.com/", "not HTTPS"),
        ("file:///etc/passwd", "not HTTPS"),
        ("https://name:word@news.example.com/", "login"),
        ("https://news.example.com:99999/", "malformed"),
        ("https://[", "no usable answer"),
    ],
)
def test_each_redirect_is_checked(location, reason):
    transport = Recording(moved("/next"), moved(location))
    download = fetch.get(FEED, lambda host: ["10.0.0.1" if "inside" in host else PUBLIC], transport)
    assert reason in download.failure
    assert [target.path for target in transport.targets] == ["/feed", "/next"]


@pytest.mark.parametrize(
    "location", ["https://news.example.com:444/", "http://news.example.com/", "//other.example.com/"]
)
def test_a_private_source_opens_one_server_and_no_redirect_beyond_it(location):
    transport = Recording(moved("/next"), moved(location))
    download = fetch.get(FEED, lambda _: ["10.0.0.1"], transport, is_private=True)
    assert "another server" in download.failure
    assert [target.path for target in transport.targets] == ["/feed", "/next"]


def test_a_name_that_turns_private_between_redirects_is_refused():
    answers, transport = [[PUBLIC], ["127.0.0.1"]], Recording(moved("/again"))
    assert "not public" in fetch.get(FEED, lambda _: answers.pop(0), transport).failure


def test_redirects_are_bounded():
    transport = Recording(*[moved("/again")] * 50)
    assert "redirects more than" in fetch.get(FEED, public, transport).failure
    assert len(transport.targets) == fetch.MAX_REDIRECTS + 1


def test_bytes_are_bounded_after_decompression():
    def got(body, coding="gzip"):
        return fetch.get(FEED, public, Recording(HttpReply(200, {"content-encoding": coding}, body)))

    assert len(got(gzip.compress(bytes(MAX_DOWNLOAD_BYTES))).data) == MAX_DOWNLOAD_BYTES
    assert got(gzip.compress(bytes(MAX_DOWNLOAD_BYTES + 1))).failure == fetch.TOO_LARGE
    assert got(bytes(MAX_DOWNLOAD_BYTES + 1), "identity").failure == fetch.TOO_LARGE
    assert got(gzip.compress(b"hello")[:-9]).failure
    assert got(b"hello").failure
    assert got(b"hello", "br").failure


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(fetch, "_tls", tls.client_context)
    with FeedServer() as running:
        yield running


def from_server(server, page, host="news.example.com"):
    """The real transport, sent to the test's own server whatever the guard found."""
    url = f"https://{host}{server.port}/feed"
    server.pages[url] = page

    def transport(target, deadline):
        return fetch.exchange(Destination(target.host, target.port, target.path, ("127.0.0.1",)), deadline)

    return fetch.get(url, public, transport)


def test_the_transport_looks_no_name_up_and_checks_the_certificate_against_it(server, monkeypatch):
    real = socket.getaddrinfo

    def numeric_only(host, *rest):
        assert host == "127.0.0.1"
        return real(host, *rest)

    monkeypatch.setattr(socket, "getaddrinfo", numeric_only)
    assert from_server(server, b"hello").data == b"hello"
    assert not {"Authorization", "Cookie"} & set(server.headers[0])
    assert "certificate" in from_server(server, b"hello", host="news.example.org").failure


@pytest.mark.parametrize("opening", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_server_that_trickles_is_cut_off(server, monkeypatch, opening):
    def trickle(handler):
        with suppress(OSError):
            handler.wfile.write(opening)
            while True:
                handler.wfile.write(b"x")
                time.sleep(0.05)

    monkeypatch.setattr(fetch, "SECONDS", 0.5)
    assert from_server(server, trickle).failure == fetch.TOO_SLOW


def test_half_an_answer_and_an_endless_one_are_failures(server):
    def endless(handler):
        with suppress(OSError):
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            while True:
                handler.wfile.write(bytes(65536))

    def half(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf")

    assert from_server(server, half).failure
    assert from_server(server, endless).failure == fetch.TOO_LARGE
