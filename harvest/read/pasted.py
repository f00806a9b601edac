"""Marks what the owner pasted, or may have, going by layout. The chooser judges what is in doubt."""

import re
from collections.abc import Sequence

from handoff.records.dialogue import Sentence

SHORT_PARAGRAPH = 200
POLISHED_FROM = 400
"""Below this many characters, careful formatting is no sign of a paste."""
ECHO_FROM = 30

# A paste has no reliable end, so whatever follows one of these is given up with it.
PASTE_BEGINS = re.compile(
    r"""
    ^[ \t]*(?:
        \#{1,6}\ \S | [-=_]{3,}\s*$ | \"\"\" | <[a-z][\w-]*> | [⏺●⎿]                      # Documents
      | diff\ --git | @@\  | Traceback\ \(                                              # Programs
      | (?:From|Subject)\s*: | On\ .{5,80}\ wrote: | @[\w-]+\ commented                 # Mail and chat
      | [A-Z][\w.]+(?:\ [A-Z]\w+)?[ \t]+\[?\d{1,2}:\d\d | \[\d{1,2}:\d\d[^\]\n]*\]\ \w
      | (?:[-*]\ |\d\.\ )?\W{0,3}(?:P\d\b\W|(?:Severity|High|Medium|Low|Critical|Major|Minor)\W{0,3}[:—–])
      | .{0,40}(?:\[bot\]|⚠️|🤖) | .{0,200}?\ around\ lines?\ \d                         # Reviews
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
LEAD_IN = re.compile(r"[:：](?=\s*\n|\s*[\"“][^\"”]{40}|\s[^\n]{150})")
"""A colon that introduces a block, a long quotation or a long passage."""
POLISH = (
    re.compile(r"\*\*[^*\n]+\*\*"),
    re.compile(r"—|→"),
    re.compile(r"(?:^ {0,8}(?:[-*•]|\d+\.) +[A-Z`*].*\n+){3}", re.MULTILINE),
    re.compile(r"(?:`[^`\n]+`[^`]{1,400}){4}"),
    re.compile(r"\w\.\w{1,4}:\d+|\blines? \d+"),
    re.compile(r"(?:[.:]\s+[A-Z][^.:]{30,300}){4}"),
    re.compile(r"^[A-Z][\w ]{2,30}:?\n", re.MULTILINE),
)


def marked(sentences: Sequence[Sentence], heard: str) -> list[Sentence]:
    """`heard` is what the machine last said, of which the owner may have copied a part."""
    text = "".join(each.gap + each.text for each in sentences)
    pasted_from = begins.start() if (begins := PASTE_BEGINS.search(text)) else len(text)
    typed_until = _surely_typed(text[:pasted_from])
    machine, end, found = _unformatted(heard), 0, []
    for sentence in sentences:
        end += len(sentence.gap) + len(sentence.text)
        is_echo = len(sentence.text) >= ECHO_FROM and _unformatted(sentence.text[-60:]) in machine
        # A question may be typed straight after a pasted row or error, on the same line.
        is_question = sentence.text.endswith(("?", "？")) and "\n" not in sentence.text and end <= pasted_from
        if sentence.kind == "other" and is_question:
            sentence = sentence._replace(kind="maybe_pasted")
        elif sentence.kind == "other" or (sentence.kind == "prose" and (end > pasted_from or is_echo)):
            sentence = sentence._replace(kind="pasted")
        elif sentence.kind == "prose" and end > typed_until:
            sentence = sentence._replace(kind="maybe_pasted")
        found.append(sentence)
    return found


def _surely_typed(text: str) -> int:
    """People also type lists after a colon, and some type with care, so the rest is only in doubt."""
    end = len(text)
    if lead_in := LEAD_IN.search(text, 0, end):
        end = lead_in.end()
    if end >= POLISHED_FROM and sum(bool(sign.search(text, 0, end)) for sign in POLISH) >= 2:
        opening = text.split("\n\n", 1)[0]
        return len(opening) if len(opening) < SHORT_PARAGRAPH and not opening[:1].isupper() else 0
    return end


def _unformatted(text: str) -> str:
    return " ".join(text.replace("`", "").replace("*", "").split())
