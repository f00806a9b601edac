"""A nightly that has only its mail left to send, beside a plain aiosmtplib loop. Both talk to smtp-sink."""

import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

from benchmarks.speed import desks
from benchmarks.speed.timing import TOOLS, Line, baseline, medians, tool
from nightdesk.steps import archive, live
from tests.support import tls

TRIALS = ((100, 3), (10_000, 1))
"""Readers, and how often their mailing is timed."""
SENT = "SELECT count(*) FROM deliveries WHERE state = 'sent' AND mailing LIKE 'issue:%'"


def lines(folder):
    with sink(folder) as port:
        ca_file = tls.ca_file(folder)
        smtp = {"host": "127.0.0.1", "port": port, "tls": "implicit", "per_second": 0}
        for count, rounds in TRIALS:
            office = desks.office(folder / str(count), review={"minutes": 60, "delays": "email"})
            office.nightly()  # It stops at the review window, with the page live.
            office.set(review={"minutes": 0}, mail={"outbox": None}, smtp=smtp, ca_file=ca_file)
            desks.subscribe(office, count)
            (folder / "letter.json").write_text(office.do(letter, office.slug).model_dump_json())
            plain = baseline("plain_send", folder / "letter.json", count, port, ca_file)
            ours, theirs = medians(desks.Night(office), plain, rounds=rounds)
            assert office.query(SENT) == [(count,)]
            yield Line(f"Send an issue to {count:,} readers", ours, "a plain aiosmtplib loop", theirs)


def letter(desk, slug):
    return archive.letter(desk, [live.expected(desk, slug)])


@contextmanager
def sink(folder):
    """smtp-sink has no TLS, and Nightdesk does not send without it, so socat stands in front."""
    inner, outer = free_port(), free_port()
    user = ["-u", "nobody"] if os.getuid() == 0 else []
    listen = f"OPENSSL-LISTEN:{outer},bind=127.0.0.1,fork,verify=0,nodelay,cert={tls.server_pem(folder)}"
    libraries = {"LD_LIBRARY_PATH": str(TOOLS / "sink/usr/lib/postfix")}
    with ExitStack() as stack:
        for port, command in (
            (inner, [tool("sink/usr/sbin/smtp-sink"), *user, f"127.0.0.1:{inner}", "100"]),
            (outer, [tool("sink/usr/bin/socat"), "-b65536", listen, f"TCP:127.0.0.1:{inner},nodelay"]),
        ):
            server = stack.enter_context(subprocess.Popen(command, env=libraries, stderr=subprocess.DEVNULL))
            stack.callback(server.kill)
            await_listening(server, port)
        yield outer


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as trial:
        return trial.getsockname()[1]


def await_listening(server, port):
    while server.poll() is None:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise RuntimeError(f"{server.args[0]} ended with status {server.returncode}")
