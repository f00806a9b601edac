"""The obvious way to mail a list: one connection, and each message built in turn. It keeps no record."""

import asyncio
import json
import ssl
import sys
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path

import aiosmtplib


async def main(letter_file, count, port, ca_file):
    letter, trust = json.loads(Path(letter_file).read_text()), ssl.create_default_context(cafile=ca_file)
    async with aiosmtplib.SMTP(hostname="127.0.0.1", port=int(port), use_tls=True, tls_context=trust) as smtp:
        for number in range(int(count)):
            message = EmailMessage()
            message["From"], message["To"] = "Desk <desk@example.com>", f"reader{number}@example.org"
            message["Subject"], message["Date"] = letter["subject"], formatdate()
            message["Message-ID"] = make_msgid(domain="example.com")
            message["List-Unsubscribe"] = "<mailto:desk@example.com>"
            message.set_content(letter["text"])
            message.add_alternative(letter["html"], subtype="html")
            await smtp.send_message(message)


asyncio.run(main(*sys.argv[1:]))
