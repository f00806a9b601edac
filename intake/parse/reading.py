"""One message's body: who or what wrote it, and what they want."""

import re
from collections.abc import Sequence
from email.message import Message

from handoff import cores
from handoff.records import inbox
from handoff.records.inbox import STOPPING, MailReading, Messages, Order, Readings
from intake.parse import automatic, body, intents, orders
from intake.parse.body import Text, Unreadable
from intake.parse.headers import Headers
from intake.parse.signatures import ASKS, is_silent
from intake.parse.words import Words, own_words

MESSAGES_A_CORE = 200
CUT = "\n[…]\n"
SIGNS_OF_MAIL = ("from", "to", "subject", "date", "received", "content-type")
REMARK_CHARACTERS = 40
ASKING = re.compile(r"[?？؟]|\b(?:why|how|what|which|where|explain|tell me|show me)\b", re.I)
# Outlook marks a reaction only by its one line. In plain text that starts with the picture's name.
OUTLOOK_REACTION = re.compile(r"\[\w{1,12}\]\s\s[^?\n]{1,150}:|[^?]{1,100}\sreacted to your message:")
GMAIL_REACTION = "text/vnd.google.email-reaction+json"


def readings(request: Messages) -> Readings:
    worth = len(request.messages) // MESSAGES_A_CORE
    found = cores.map_in_order(lambda data: read(data, request.headlines), request.messages, worth)
    return Readings(readings=found)


def read(data: bytes, headlines: Sequence[str] = ()) -> MailReading:
    block = inbox.header_block(data.lstrip())
    headers = Headers(block)
    if len(block) > inbox.MAX_HEADER_BYTES or not any(name in headers for name in SIGNS_OF_MAIL):
        return MailReading(kind="unreadable")
    subject = headers.subject
    is_our_subject = bool(automatic.REPLY_PREFIX.match(subject.lower()))
    by_headers = automatic.by_headers(headers)
    try:
        message = body.parse(data)
        words, with_white = _words(message, is_reply=is_our_subject or "in-reply-to" in headers)
        parts = list(body.own_parts(message))
    except Unreadable:
        return MailReading(kind="unreadable" if by_headers == "human" else by_headers)

    kind = automatic.by_content(headers, {part.get_content_type() for part in parts}, words.own)
    intent = intents.of_subject(subject, kind)
    if intent == "none" and by_headers == "human":
        intent = intents.of_words(with_white.own)  # Also from someone who only sounds like an out-of-office.
    order = None if words.starts_in_quote else orders.parse(words.own)
    if subject.lower().strip(" .!") == "hold":
        order = Order(verb="hold")
    if kind != "human":
        # "Kill it, I am away until Monday" only sounds like an out-of-office. None of these sends anything.
        is_typed = by_headers == "human" and order and order.verb in (*STOPPING, "answer")
        is_typed = is_typed or (order and order.verb == "hold" and not automatic.is_marked(headers))
        intent = intent if intent == "unsubscribe" else "none"
        return MailReading(kind=kind, intent=intent, order=order if is_typed else None)
    if _is_reaction(parts, words):
        return MailReading(kind=kind)
    if not body.shown(message, "text/html"):
        return MailReading(kind="unreadable", intent=intent)
    # Some people put the whole question in the subject.
    question = words.question or (subject if subject.endswith(("?", "？")) and not is_our_subject else "")
    headline = next((at for at, each in enumerate(headlines) if each in subject), None)
    typed_subject = subject if headline is None else subject.replace(headlines[headline], "")
    return MailReading(
        kind=kind,
        question=_bounded(question),
        is_remark=len(question) < REMARK_CHARACTERS and not ASKING.search(question),
        headline=headline,
        intent=intent,
        mentions_leaving=intents.mentions_leaving(f"{typed_subject}\n{with_white.own}"),
        order=order,
    )


def _words(message: Message, is_reply: bool) -> tuple[Words, Words]:
    """The sender's words, and the same with any white text.

    HTML comes first: it is what the sender saw, and a plain copy shows what it hides.
    """
    rich, plain = body.shown(message, "text/html"), body.shown(message, "text/plain")
    try:
        words, with_white, hides_text = _words_in(rich, is_reply)
    except Unreadable:
        if plain == rich:
            raise
        return _words_in(plain, is_reply)[:2]
    if plain != rich and not hides_text and (not words.own or words.own.endswith(":")):
        copy = _words_in(plain, is_reply)[0]
        if not words.own or OUTLOOK_REACTION.fullmatch(copy.own):
            return copy, copy
    return words, with_white


def _words_in(parts: list[Message], is_reply: bool) -> tuple[Words, Words, bool]:
    texts = [_text(part) for part in parts]
    words = own_words("\n".join(text.shown for text in texts), is_reply)
    if all(text.with_white == text.shown for text in texts):
        return words, words, any(text.hides_some for text in texts)
    with_white = own_words("\n".join(text.with_white for text in texts), is_reply)
    # If only the white text says anything, it was typed in a dark theme and not hidden.
    return with_white if is_silent(words.own) else words, with_white, True


def _text(part: Message) -> Text:
    text = body.text(part)
    if part.get_content_type() != "text/html":
        return Text(text, text, hides_some=False)
    from intake.parse import markup  # Plain mail starts sooner without it.

    return markup.render(text)


def _is_reaction(parts: list[Message], words: Words) -> bool:
    is_marked = any(
        part.get_content_type() == GMAIL_REACTION or part.get_content_disposition() == "reaction"  # RFC 9078
        for part in parts
    )
    only_emoji = words.own and not any(map(str.isalnum, words.question)) and not ASKS.search(words.own)
    return bool(is_marked or only_emoji or OUTLOOK_REACTION.fullmatch(words.own))


def _bounded(question: str) -> str:
    """Keep both ends of an overlong message: the question comes before what was pasted, or after it."""
    if len(question) <= inbox.MAX_QUESTION_CHARACTERS:
        return question
    half = (inbox.MAX_QUESTION_CHARACTERS - len(CUT)) // 2
    return question[:half] + CUT + question[-half:]
