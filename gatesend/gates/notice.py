"""A notice as the owner sees it: text in which nothing quoted can act or pass for our own words."""

import html
import re
import textwrap

from gatesend.gates import mime
from handoff.records.mail import Action, Letter, Sender
from handoff.records.notice import FormattedNotice, Inset, Notice, NoticeRequest
from text import visible
from text.linking import clickable

MAX_PUSH_BYTES = 4000
"""ntfy turns a message of 4,096 bytes into an attachment."""
MAX_PUSHES = 5
"""For one notice: enough for the longest issue, with its links."""
MAX_TITLE = 150
CUT = "\n\n[Too long to show whole. Read it in the email or the terminal.]"

MARGIN = "| "
"""Not ">", which mail clients fold away as history."""
WIDTH = 72

HOW_TO_ANSWER: dict[Action, str] = {
    "send": "send - send this draft as it stands",
    "reject": "reject - send nothing",
    "redo": "redo YOUR NOTE - write a new draft with that note in mind",
    "answer": "answer - then your own words on the lines below; you see them once more before they go",
    "vet": "vet - vet this reader; you then get a draft, or the message to answer yourself",
    "release": "release - let this issue go out now",
    "kill": "kill - stop this issue, or withdraw it",
    "strike": "strike FACT - drop the fact with that id, and all that is said of it",
    "hold": "hold - publish and send nothing until you resume",
    "resume": "resume - end the hold",
}

DOT = "[.。．｡․﹒︒]"  # With the forms that IDNA reads as one (RFC 3490 §3.1).
LINK_MARK = re.compile(
    rf"""
      (?<=[^\W\d])[:：](?=\S) | [:：](?=[/／])             # a scheme's colon
    | (?<=\S){DOT}(?!\d+\b)(?=[\w-]{{2}}) | (?<=www){DOT}  # a dot in a name, but not in "3.11" or "e.g."
    | (?<=\S)[@＠](?=\S)
    | \\(?=\\)                                            # a network path
    """,
    re.VERBOSE | re.IGNORECASE,
)
NUMERIC_HOST = re.compile(rf"\d{DOT}\d{{1,3}}{DOT}\d{{1,3}}(?:{DOT}\d{{1,3}})+")
MARKDOWN_PIECE = re.compile(r"(`+).+?(?<!`)\1(?!`)|(?P<target>\]\([^\s()]+\))|(?:\\.|[^`\]])+", re.DOTALL)
"""A code span, a link's target, or a run of other text."""
EMAIL_PARTS = re.compile(r"(?P<head>.*?<body[^>]*>)(?P<body>.*)</body>", re.DOTALL)
OUR_STYLE = (
    "max-width:600px;margin:0 auto;padding:20px;background:rgba(128,150,180,.18);color:#211e1a;"
    "font:15px/1.5 system-ui,sans-serif;white-space:pre-wrap;word-break:break-word"
)
PLAIN_SUBJECT = re.compile(r"(answer|issue):[\d-]+(wire)?")


def formatted(notice: Notice, sender: Sender | None) -> FormattedNotice:
    title = _shown(notice.title)[:MAX_TITLE]
    plain = show(notice, WIDTH) + _how_to_answer(notice.actions)
    letter = Letter(kind="notice", subject=title, text=plain, html=as_html(notice))
    text = show(notice)
    parts = _pushes(text)
    whole = len(parts) <= MAX_PUSHES and all(len(part.encode()) <= MAX_PUSH_BYTES for part in parts)
    if not whole:
        parts = [text.encode()[: MAX_PUSH_BYTES - len(CUT)].decode(errors="ignore") + CUT]
    sealed = mime.build(letter, sender) if sender else None
    return FormattedNotice(sealed=sealed, title=title, before=tuple(parts[:-1]), text=parts[-1], whole=whole)


def _pushes(text: str) -> list[str]:
    """Split only between lines, so that no quoted words lose their margin."""
    parts: list[str] = []
    for line in text.split("\n"):
        if parts and len(f"{parts[-1]}\n{line}".encode()) <= MAX_PUSH_BYTES:
            parts[-1] += f"\n{line}"
        elif line:
            parts.append(line)
    return parts or [""]


def format_withheld(request: NoticeRequest) -> FormattedNotice:
    """Fixed text in place of a notice that did not pass redaction. It needs no working gate."""
    subject = request.notice.subject
    about = f" about {subject.replace(':', ' ')}" if PLAIN_SUBJECT.fullmatch(subject) else ""
    fixed = Notice(
        key=request.notice.key,
        title=f"Nightdesk needs you at the terminal{about}",
        body=f"A notice{about} was withheld: the redaction gate refused it, or is not working.\n\n"
        "Run `nightdesk status` to see what waits, and `nightdesk doctor` to check the gate.",
        actions=request.notice.actions,
    )
    return formatted(fixed, request.sender)


def show(notice: Notice, width: int | None = None) -> str:
    """A push is not wrapped, since a phone is narrower than any width that could be chosen here."""
    parts = [_shown(notice.body).strip(), *(_quote(quoted, width) for quoted in notice.quoted)]
    return "\n\n".join(filter(None, parts)) or _shown(notice.title)


def as_html(notice: Notice) -> str | None:
    """Our words and the orders, and below them the rendered issues. None if there are none, or too many."""
    pages = [page for quoted in notice.quoted if (page := EMAIL_PARTS.match(quoted.html))]
    rest = notice.model_copy(update={"quoted": tuple(each for each in notice.quoted if not each.html)})
    if not pages or len(pages) + len(rest.quoted) != len(notice.quoted):
        return None
    words = html.escape(show(rest) + _how_to_answer(notice.actions))
    words += "\nLinks to an issue’s page work once it is live."
    ours = f'<div class="page" style="{OUR_STYLE}">{words}</div>'
    whole = f"{pages[0]['head']}{ours}{''.join(page['body'] for page in pages)}</body></html>"
    return whole if mime.encoded_size(whole) <= mime.MAX_HTML_BYTES else None


def _shown(text: str) -> str:
    return visible.spelled_out(text.replace("\r\n", "\n").expandtabs(4))


def defang(text: str) -> str:
    text = NUMERIC_HOST.sub(lambda host: re.sub(DOT, "[.]", host[0]), text)
    return LINK_MARK.sub(r"[\g<0>]", text)


def _defang_all_but_targets(markdown: str) -> str:
    def defanged(words: str) -> str:
        return re.sub(r"\S+", lambda word: defang(word[0]) if clickable(word[0]) else word[0], words)

    return MARKDOWN_PIECE.sub(lambda piece: piece["target"] or defanged(piece[0]), markdown)


def _quote(quoted: Inset, width: int | None) -> str:
    text = _shown(quoted.text).strip("\n")
    # A long run of spaces would push the words after it to the start of a line on the screen.
    text = re.sub(r"[^\S\n]{17,}", lambda run: f" [{len(run[0])} spaces] ", text)
    if quoted.links and quoted.markdown:
        text = _defang_all_but_targets(text)
    lines = (text if quoted.links else defang(text)).split("\n")
    if width:
        wrapper = textwrap.TextWrapper(width, break_long_words=not quoted.links, break_on_hyphens=False)
        lines = [piece for line in lines for piece in wrapper.wrap(line) or [""]]
    return "\n".join([f"{_shown(quoted.label)}:", *((MARGIN + line).rstrip() for line in lines)])


def _how_to_answer(actions: tuple[Action, ...]) -> str:
    choices = "".join(f"  {HOW_TO_ANSWER[action]}\n" for action in actions)
    how = f"\nTo answer, reply with one of these as your first line:\n\n{choices}\nOnly one answer counts.\n"
    return "\n" + (how if actions else "")
