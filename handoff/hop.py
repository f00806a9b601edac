"""The entry point of every jail: read one record, call a function, write one record, and again."""

import functools
import os
import pkgutil
import resource
import socket
import sys
from collections.abc import Callable
from typing import NoReturn, get_type_hints

from handoff.authority import CREDENTIAL
from handoff.channel import Channel, Gone
from handoff.errors import Broken, Stop
from handoff.reasons import Stopped, failure, reason
from handoff.record import MIB, R, Record

MAX_TASKS = 512
MAX_FILE_BYTES = 4096 * MIB


@functools.cache
def _channel() -> Channel:
    connection = socket.socket(fileno=os.dup(0))
    # Programs that the hop starts must not inherit the way to the conductor.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return Channel(connection)


def call(request: Record, reply: type[R]) -> R:
    """Ask the conductor for something in the middle of a job, and wait for it."""
    channel = _channel()
    asked = channel.send("call", type(request).__name__, request)
    return channel.reply(channel.header(), reply, asked)


def credential() -> str | None:
    """This jail's one credential, if the owner has set it."""
    return (CREDENTIAL.read_text("utf-8-sig").strip() or None) if CREDENTIAL.exists() else None


def serve(megabytes: str, functions: str, *preload: str) -> NoReturn:
    """`functions` are the jobs of this jail's row. It runs no other."""
    for limit, value in (
        (resource.RLIMIT_AS, int(megabytes) * MIB),
        (resource.RLIMIT_NPROC, MAX_TASKS),
        (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (value if hard == resource.RLIM_INFINITY else min(value, hard),) * 2)
    os.umask(0o077)
    channel = _channel()
    try:
        if "NIGHTDESK_TUNNEL" in os.environ:
            from handoff import tunnel  # Most jails have no way out.

            tunnel.start_proxy()
        for name in preload:
            _load(name)
        while True:
            header = channel.header()
            if header.verb != "job" or header.name not in functions.split():
                raise Broken("not a job of this row")
            function, kind = _load(header.name)
            request, request_hash = channel.body(header, kind)
            result = function(request)
            try:
                channel.send("reply", type(result).__name__, result, request_hash)
            except Broken:
                raise failure("hop.too_large", result.max_bytes // MIB) from None
            del request, result  # Or a large day would be held twice while the next is read.
    except Gone:
        pass
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        why = error.reason if isinstance(error, Stop) else None
        why = why or reason("hop.memory" if isinstance(error, MemoryError) else "hop.crashed")
        channel.send("stop", why.code, Stopped(numbers=why.numbers))
    os._exit(0)


@functools.cache
def _load(name: str) -> tuple[Callable[[Record], Record], type[Record]]:
    function = pkgutil.resolve_name(name)
    kind: type[Record] = next(iter(get_type_hints(function).values()))
    kind.model_rebuild()
    return function, kind
