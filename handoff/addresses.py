"""The address guard: a feed may point Nightdesk at the public internet, and at nothing else.

A source that the owner marks private may point at its own server too.
"""

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote, urlsplit

Resolver = Callable[[str], list[str]]

PORTS = {"http": 80, "https": 443}
GLOBAL_UNICAST = ip_network("2000::/3")  # RFC 4291 §2.4. Mapped and NAT64 forms of IPv4 lie outside it.
SPECIAL = tuple(
    map(
        ip_network,
        (
            # What `is_global` lets through in some releases of Python.
            "192.0.0.0/24",  # RFC 6890
            "192.88.99.0/24",  # RFC 7526
            "2002::/16",  # RFC 3056: holds an IPv4 address.
            "3fff::/20",  # RFC 9637
            "168.63.129.16/32",  # Public by the registry, but the host's own services on Azure.
        ),
    )
)


class Unfetched(Exception):
    """Why there is nothing, in our own words."""


@dataclass(frozen=True)
class Destination:
    """A URL that passed the guard. Connect to `addresses`, and never look `host` up again."""

    host: str
    port: int
    path: str
    addresses: tuple[str, ...]
    tls: bool = True


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if address.version == 6 and address not in GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in net for net in SPECIAL)


def origin(url: str) -> str:
    """The scheme, host and port, spelled one way (RFC 6454). Empty for a malformed address."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.hostname and parts.scheme in PORTS and "@" not in parts.netloc:
            host = parts.hostname.encode("idna").decode().removesuffix(".")
            return f"{parts.scheme} {host} {parts.port or PORTS[parts.scheme]}"
    return ""


def check(url: str, resolver: Resolver, private: str = "") -> Destination:
    """`private` is the origin of a private source. Given that, it is the only one that passes."""
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise Unfetched("the address is malformed") from None
    if private and origin(url) != private:
        raise Unfetched("a private source redirects to another server")
    if parts.scheme != "https" and not private:
        raise Unfetched("the address is not HTTPS")
    if not host or "@" in parts.netloc:
        raise Unfetched("the address has no host, or holds a login")
    try:
        addresses = tuple(dict.fromkeys(resolver(host)))
    except OSError:
        addresses = ()
    if not addresses:
        raise Unfetched("the host's name does not resolve")
    if not private and not all(is_public(ip_address(address)) for address in addresses):
        raise Unfetched(
            "the host's address is not public; for a feed that you host yourself, set private = true"
        )
    path = escaped((parts.path or "/") + (f"?{parts.query}" * bool(parts.query)))
    return Destination(host, port or PORTS[parts.scheme], path, addresses, tls=parts.scheme == "https")


def escaped(text: str) -> str:
    """Part of a URL, in the characters that mean nothing to HTTP or to a markdown link."""
    return quote(text, safe="%/?#:@!$&*+,;=", errors="replace")
