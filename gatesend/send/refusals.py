"""What an SMTP server's refusal means: for this delivery, for this address, or for the whole run."""

import re
from typing import Literal

from handoff.reasons import Reason, failure, reason
from handoff.records.mail import Outcome

Step = Literal["login", "sender", "recipient", "message"]

STATUS = re.compile(r"[245]\.\d{1,3}\.\d{1,3}\b")  # RFC 3463 §2
NO_SUCH_ADDRESS = {"5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10"}  # RFC 3463 §3.2, RFC 7505 §4.1
BAD_SENDER = {"5.1.7", "5.1.8"}
OVER_QUOTA = {"5.4.5"}  # Gmail's daily limit.
MAILBOX_FULL = {"4.2.2", "5.2.2"}
NOT_ACCEPTING = "5.2.1"  # A closed account, but at Gmail also one that gets too much mail just now.
NEEDS_LOGIN = {530, 534, 535, 538}  # RFC 4954 §6

# Servers report our own faults at any step, often under a code that would blame the recipient.
QUOTA_WORDS = re.compile(r"quota|throttl|(rate|sending|daily|hourly) ?limit|too many (messages|e?mails)")
DAILY_WORDS = re.compile(r"daily|\bday\b|24.?h|^(?!.*(hour|minute|second|rate)).*quota", re.S)
SENDER_WORDS = re.compile(
    r"sender|send ?(as|from)|from (header|address)|header from|not verified|authenticat"
    r"|relay(ing)? (access )?(is )?(denied|not)|to relay"
)
MAILBOX_WORDS = re.compile(r"mailbox|over ?quota")
NO_SUCH_WORDS = re.compile(
    r"no such (user|recipient|mailbox|address)|(unknown|invalid) (user|recipient|mailbox)"
    r"|(user|recipient|mailbox|address|account) (unknown|not found|does not exist)"
    r"|(mailbox|account)[^.]{0,40} (disabled|inactive)"
)


def judge(step: Step, code: int, text: str) -> tuple[Outcome, Reason]:
    """Raises if the whole run must stop."""
    status = found[0] if (found := STATUS.match(text)) else ""
    codes = (code, *map(int, status.split("."))) if status else (code,)
    words = re.sub(r"\S+@\S+", "", text.lower())  # A reader's address must not steer the verdict.
    temporary = code < 500  # RFC 5321 §4.2.1

    says_full = step == "recipient" and "quota" in words and MAILBOX_WORDS.search(words)
    if says_full or (status in MAILBOX_FULL and step in ("recipient", "message")):
        return "deferred" if temporary else "failed", reason("send.mailbox_full", *codes)
    if status == NOT_ACCEPTING and step in ("recipient", "message") and not NO_SUCH_WORDS.search(words):
        return "deferred", reason(f"send.{step}_put_off", *codes)
    if status in OVER_QUOTA or QUOTA_WORDS.search(words):
        is_daily = status in OVER_QUOTA or DAILY_WORDS.search(words)
        raise failure("send.daily_limit" if is_daily else "send.limit", *codes)
    if temporary and step in ("login", "sender"):
        raise failure("send.busy", *codes)
    if temporary:
        return "deferred", reason(f"send.{step}_put_off", *codes)
    if step == "login" or code in NEEDS_LOGIN:
        raise failure("send.login", *codes)
    blames_sender = status not in NO_SUCH_ADDRESS and SENDER_WORDS.search(words)
    if step == "sender" or status in BAD_SENDER or blames_sender:
        raise failure("send.sender", *codes)
    if step == "recipient" and (status in NO_SUCH_ADDRESS or NO_SUCH_WORDS.search(words)):
        return "rejected", reason("send.no_such_address", *codes)
    return "failed", reason(f"send.{step}_refused", *codes)
