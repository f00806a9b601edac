"""Connections to the owner's SMTP server. They carry messages unread."""

import asyncio
import math
import ssl
from contextlib import suppress

import aiosmtplib
from aiosmtplib import SMTPException, SMTPResponseException, SMTPStatus

from gatesend.send import addressing, refusals
from gatesend.send.refusals import Step
from handoff import hop, tunnel
from handoff.errors import Stop
from handoff.reasons import Reason, failure, reason
from handoff.records.mail import Delivery, DeliveryReport, Outcome, Smtp

COMMAND_SECONDS = 60
MESSAGE_SECONDS = 600  # RFC 5321 §4.5.3.2.6
QUIT_SECONDS = 5
CLOSING = 421
MAX_LOCAL_PART = 64  # RFC 5321 §4.5.3.1.1
REFUSALS = range(400, 600)
"""aiosmtplib raises the same errors for a garbled reply, which says nothing about the message."""


class Connections:
    """As many as the settings, the server and the number of recipients allow."""

    def __init__(self, smtp: Smtp, sender: str, recipients: int) -> None:
        loop, tls = asyncio.new_event_loop(), ssl.create_default_context()
        asyncio.set_event_loop(loop)
        self.run = loop.run_until_complete
        # A round never holds more than one second's worth of mail.
        count = min(smtp.connections, recipients, math.floor(smtp.per_second or smtp.connections) or 1)
        first, *others = (Connection(smtp, sender, tls) for _ in range(count))
        self.run(first.open())  # Alone, so that a wrong password is tried only once.
        errors = self.run(asyncio.gather(*(other.open() for other in others), return_exceptions=True))
        self.opened = [first, *(other for other, error in zip(others, errors, strict=True) if error is None)]

    def send(self, messages: dict[Delivery, bytes]) -> list[DeliveryReport]:
        return self.run(asyncio.gather(*map(Connection.send, self.opened, messages, messages.values())))

    def pause(self, seconds: float) -> None:
        """The loop runs on, or an idle server's goodbye would be taken for its reply to the next command."""
        self.run(asyncio.sleep(seconds))

    def close(self) -> None:
        self.run(asyncio.gather(*map(Connection.close, self.opened)))


class Connection:
    """Whatever raises a `Stop` here has surely sent nothing."""

    def __init__(self, smtp: Smtp, sender: str, tls: ssl.SSLContext) -> None:
        self._credential = hop.credential() or ""
        if smtp.username and not self._credential:
            raise failure("send.no_credential")
        self._smtp = smtp
        self._sender = sender
        self._takes_tokens = True
        # Postmark's token is the user name too, and must stay out of the settings.
        self._username = smtp.username or (self._credential if smtp.is_postmark else None)
        self._client = aiosmtplib.SMTP(
            hostname=smtp.host,
            local_hostname=sender.split("@")[1],
            timeout=COMMAND_SECONDS,
            use_tls=smtp.tls == "implicit",
            start_tls=smtp.tls == "starttls",  # Its default would go on in clear if STARTTLS is not offered.
            tls_context=tls,
        )

    async def open(self) -> None:
        if self._client.is_connected:
            return
        self._client.close()
        try:
            await self._connect()
            await self._log_in()
        except Stop:
            self._client.close()
            raise

    async def send(self, delivery: Delivery, message: bytes) -> DeliveryReport:
        """With the token in the envelope sender, a bounce names its delivery even if it quotes nothing.

        A server that lets this login send only as the plain address gets that from then on.
        """
        tagged = addressing.with_token(self._sender, delivery)
        is_tagged = self._takes_tokens and tagged.index("@") <= MAX_LOCAL_PART
        try:
            outcome, why = await self._send(tagged if is_tagged else self._sender, delivery.to, message)
        except Stop as stop:
            outcome, why = "unsent", stop.reason
        if is_tagged and why and why.code == "send.sender":
            self._takes_tokens = False
            return await self.send(delivery, message)
        return DeliveryReport(delivery=delivery.delivery, outcome=outcome, reason=why)

    async def _send(self, sender: str, to: str, message: bytes) -> tuple[Outcome, Reason | None]:
        """`message` must have CRLF line ends, the last line included.

        aiosmtplib's own `data` is not used: it cannot say whether a connection was lost before the message
        left or after, and it spends more time on line ends than all else here takes.
        """
        if refusal := await self._begin(sender, to):
            return refusal
        protocol = self._client.protocol
        if protocol is None:
            return "deferred", reason("send.lost")
        with suppress(SMTPException, OSError):
            protocol.write(message.replace(b"\r\n.", b"\r\n..") + b".\r\n")  # RFC 5321 §4.5.2
            reply = await protocol.read_response(MESSAGE_SECONDS)
            if reply.code == SMTPStatus.completed:
                return "sent", None
            if reply.code in REFUSALS:
                return await self._refused("message", SMTPResponseException(reply.code, reply.message))
        self._client.close()
        return "unknown", reason("send.no_reply")

    async def try_sender(self) -> None:
        try:
            await self._client.mail(self._sender)
        except SMTPResponseException as error:
            await self._refused("sender", error)
        except (SMTPException, OSError):
            raise failure("send.no_answer") from None

    async def close(self) -> None:
        with suppress(SMTPException, OSError):
            await self._client.quit(timeout=QUIT_SECONDS)
        self._client.close()

    async def _begin(self, sender: str, to: str) -> tuple[Outcome, Reason] | None:
        """Go up to the message. Nothing has left yet, so a lost connection is tried again."""
        options, encoding = ([], "ascii") if to.isascii() else (["SMTPUTF8"], "utf-8")  # RFC 6531 §3.4
        for last_try in (False, True):
            await self.open()
            if options and not self._client.supports_extension("smtputf8"):
                return "failed", reason("send.not_ascii")
            step: Step = "sender"
            try:
                await self._client.mail(sender, options=options)
                step = "recipient"
                await self._client.rcpt(to, encoding=encoding)
                step = "message"
                reply = await self._client.execute_command(b"DATA")
                if reply.code != SMTPStatus.start_input:
                    raise SMTPResponseException(reply.code, reply.message)
                return None
            except ValueError:
                self._client.close()
                return "failed", reason("send.malformed")
            except SMTPResponseException as error:
                if error.code in REFUSALS and (last_try or error.code != CLOSING):
                    return await self._refused(step, error)
                self._client.close()
            except (SMTPException, OSError):
                self._client.close()
        return "deferred", reason("send.lost")

    async def _refused(self, step: Step, error: SMTPResponseException) -> tuple[Outcome, Reason]:
        try:
            await self._client.rset()
        except (SMTPException, OSError):
            self._client.close()
        return refusals.judge(step, error.code, error.message)

    async def _connect(self) -> None:
        try:
            stream = await asyncio.to_thread(tunnel.connect, self._smtp.host, self._smtp.port)
            await self._client.connect(sock=stream)
            await self._client.ehlo()
        except (SMTPException, OSError) as error:
            cause = error.__cause__ or error
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise failure("send.certificate") from None
            if isinstance(error, SMTPResponseException) and error.code in REFUSALS:
                raise failure("send.turned_away", error.code) from None
            if isinstance(cause, ssl.SSLError) or not isinstance(error, OSError):
                raise failure("send.no_tls") from None
            raise failure("send.no_answer") from None

    async def _log_in(self) -> None:
        if not self._username:
            return
        log_in = self._client.auth_xoauth2 if self._smtp.auth == "xoauth2" else self._client.login
        try:
            await log_in(self._username, self._credential)
        except SMTPResponseException as error:
            await self._refused("login", error)
        except OSError:
            raise failure("send.no_answer") from None
        except SMTPException:
            raise failure("send.no_password_login") from None
