"""What a mail client would make clickable."""

import re
import unicodedata

from text import suffixes, visible

# Clients differ, so this takes in whatever any of them might link. Each branch starts only at the start of a
# word, which keeps the search linear.
CLICKABLE = re.compile(
    r"""
      (?<![a-z]) (?P<address>
          (?: [a-z][a-z0-9+.-]{0,30}:// | (?:https?|mailto|tel|sms|callto|skype|facetime|xmpp|magnet):(?=\S)
            | (?:javascript|vbscript):(?=\S) | data:(?=[a-z]+/) ) [^\s<>"`]* )
    | (?<![\w\\]) (?P<share> \\\\[\w.-]+\\[^\s<>"`]* )
    | (?<![\w.+%-]) (?P<mailbox> [\w.+%-]+ @ [\w-]+ (?:\.[\w-]+)+ )
    | (?<![\w-]) (?<![\w-]\.) (?P<host> [\w-]+ (?:\.[\w-]+)+ ) (?::\d+)? (?:[/?\#][^\s<>"`]*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)
UNSPACED = "[\u0e00-\u0eff\u3040-\ud7ff]"
SCRIPT_CHANGE = re.compile(f"(?<=[A-Za-z0-9])(?={UNSPACED})|(?<={UNSPACED})(?=[A-Za-z0-9])")
"""In scripts without spaces, a link sits right against the words around it."""
IPV4 = re.compile(r"\d{1,3}(\.\d{1,3}){3}")
CLOSERS = ".,;:!?'*_~”’…"
BRACKETS = {")": "(", "]": "[", "}": "{"}


def clickable(text: str) -> list[str]:
    """Every address, mailbox, bare domain and IP address in plain text. `main.py` is one: .py is Paraguay."""
    # IDNA (RFC 3490, section 3.1) reads these as full stops, and drops invisible characters.
    folded = unicodedata.normalize("NFKC", text).replace("。", ".")
    folded = SCRIPT_CHANGE.sub(" ", visible.bare(folded))
    found, position = [], 0
    while match := CLICKABLE.search(folded, position):
        position = match.end()
        if not match["host"] or _is_host(match["host"]):
            found.append(_trim(match[0]))
        else:
            position = match.end("host")
    return found


def _is_host(name: str) -> bool:
    """A client ends a name wherever it can: "example.com.Next" and "_example.com_" both hold a link."""
    labels = [label.strip("_-") for label in name.lower().split(".")]
    if labels[0] == "www" or IPV4.fullmatch(".".join(labels)):
        return True
    return suffixes.is_top_level(labels[-1]) or any(label in ("com", "net", "org") for label in labels[1:])


def _trim(link: str) -> str:
    """Leave out the punctuation of the sentence around a link."""
    end = len(link)
    spare = {closer: link.count(closer) - link.count(opener) for closer, opener in BRACKETS.items()}
    while end and (link[end - 1] in CLOSERS or spare.get(link[end - 1], 0) > 0):
        end -= 1
        spare[link[end]] = spare.get(link[end], 0) - 1
    return link[:end]
