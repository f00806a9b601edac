"""Incoming mail: where it is fetched from."""

from typing import Literal

from pydantic import Field

from handoff.record import Line, Part


class Imap(Part):
    host: Line
    port: int = Field(default=993, ge=1, le=65535)
    tls: Literal["starttls", "implicit"] = "implicit"
    username: Line
    auth: Literal["password", "xoauth2"] = "password"
    folder: Line = "INBOX"
