"""A real SMTP server on loopback, with TLS, logins and scripted faults.

with SmtpServer() as smtp:
    desk = open_desk(**smtp.home(tmp_path))
    smtp.fail("RCPT", "550 5.1.1 No such user", to="gone@example.org")
"""

import asyncio
import base64
import email
import email.policy
import threading
from dataclasses import dataclass

from aiosmtpd.smtp import SMTP, AuthResult

from tests.support import tls

USERNAME = "desk"
PASSWORD = "-".join(["smtp", "test", "login"])

DROP = "drop"
"""Hang up without a reply. At DATA the message is stored first, which is the case that cannot be known."""


@dataclass
class Received:
    sender: str
    recipients: list[str]
    data: bytes

    @property
    def message(self):
        return email.message_from_bytes(self.data, policy=email.policy.default)

    @property
    def text(self):
        return self.message.get_body(("plain",)).get_content().replace("\r\n", "\n")

    @property
    def token(self):
        return self.message["Reply-To"].split("@")[0].split("+")[-1]


class Session(SMTP):
    async def smtp_DATA(self, argument):
        if reply := self.event_handler.fault("354", self.envelope.rcpt_tos[0]):
            await self.push(self.event_handler.answer(self, reply))
        else:
            await super().smtp_DATA(argument)


@dataclass
class Fault:
    step: str
    reply: object
    to: str | None
    times: float


class SmtpServer:
    """`security` is "starttls", "implicit" or "none"."""

    def __init__(self, security="starttls", smtputf8=False, max_connections=None):
        self.security = security
        self.smtputf8 = smtputf8
        self.max_connections = max_connections
        self.received = []
        self.logins = []
        """The mechanism of each attempt."""
        self._faults = []
        self._sessions = []

    def settings(self, **changes):
        """The [smtp] section."""
        security = "implicit" if self.security == "implicit" else "starttls"
        usual = {"host": "127.0.0.1", "port": self.port, "tls": security, "username": USERNAME}
        return usual | {"per_second": 0} | changes

    def home(self, folder, **changes):
        """Arguments for `make_home` or `open_desk`."""
        return {
            "ca_file": tls.ca_file(folder),
            "smtp": self.settings(**changes),
            "secrets": {"smtp": PASSWORD},
        }

    def fail(self, step, reply, to=None, times=1):
        """At "MAIL", "RCPT" or "DATA", give `reply`: a reply line, DROP, or a function that returns either.

        A function that returns None lets the step succeed. Step "354" is DATA before the message has come.
        """
        self._faults.append(Fault(step, reply, to, times))

    def hang_up(self, farewell, seconds):
        """After so many seconds, say this unasked on each connection that is open now, and close it."""
        for session in self._sessions:
            if transport := session.transport:
                self._loop.call_later(seconds, transport.write, f"{farewell}\r\n".encode())
                self._loop.call_later(seconds + 0.01, transport.close)

    def recover(self):
        """Drop the faults that have not happened yet."""
        self._faults.clear()

    @property
    def recipients(self):
        return [address for each in self.received for address in each.recipients]

    def to(self, address):
        return [each for each in self.received if address in each.recipients]

    async def handle_EHLO(self, server, session, envelope, hostname, responses):
        session.host_name = hostname
        connected = sum(each.transport is not None for each in self._sessions)
        if self.max_connections and connected > self.max_connections:
            return ["421 4.7.0 Too many connections"]
        return responses

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.security != "none" and not session.authenticated:
            return "530 5.7.0 Authentication required"
        if reply := self.fault("MAIL", None):
            return self.answer(server, reply)
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if reply := self.fault("RCPT", address):
            return self.answer(server, reply)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        reply = self.fault("DATA", envelope.rcpt_tos[0])
        if reply in (None, DROP):
            self.received.append(Received(envelope.mail_from, envelope.rcpt_tos, envelope.original_content))
        return self.answer(server, reply or "250 OK")

    async def auth_XOAUTH2(self, _server, arguments):
        self.logins.append("XOAUTH2")
        expected = f"user={USERNAME}\x01auth=Bearer {PASSWORD}\x01\x01".encode()
        return AuthResult(success=base64.b64decode(arguments[1]) == expected, handled=False)

    def _authenticate(self, _server, _session, _envelope, mechanism, given):
        self.logins.append(mechanism)
        return AuthResult(success=tuple(given) == (USERNAME.encode(), PASSWORD.encode()), handled=False)

    def fault(self, step, address):
        for fault in self._faults:
            if fault.step == step and fault.to in (None, address) and fault.times > 0:
                fault.times -= 1
                return fault.reply() if callable(fault.reply) else fault.reply
        return None

    def answer(self, server, reply):
        if reply == DROP:
            server.transport.abort()
        return reply

    def _session(self):
        session = Session(
            self,
            hostname="localhost",
            tls_context=self._context if self.security == "starttls" else None,
            auth_require_tls=self.security == "starttls",
            authenticator=self._authenticate,
            enable_SMTPUTF8=self.smtputf8,
            loop=self._loop,
        )
        self._sessions.append(session)
        return session

    def __enter__(self):
        self._context = tls.server_context()
        self._loop = asyncio.new_event_loop()
        implicit = self._context if self.security == "implicit" else None
        self._server = self._loop.run_until_complete(
            self._loop.create_server(self._session, "127.0.0.1", 0, ssl=implicit)
        )
        self.port = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    async def _shut_down(self):
        self._server.close()
        for session in self._sessions:
            if session.transport:
                session.transport.abort()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def __exit__(self, *_):
        if self._loop.is_closed():
            return
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
