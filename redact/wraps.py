"""Joins lines that were broken in the middle of a secret."""

import itertools
import re

from redact.patterns import either, over_bytes

PASSWORD_WORDS = ("password", "passwd", "passphrase", "passcode", "_pass", "login", "word is")
KEYWORDS = (*PASSWORD_WORDS, "bearer", "secret", "token", "internal", "local", "://", "/home/", "/users/")


def split_keywords(joint: str) -> str:
    """A pattern for the words that the rules go by, with `joint` anywhere inside one."""
    return "|".join(f"{word[:cut]}{joint}{word[cut:]}" for word in KEYWORDS for cut in range(1, len(word)))


BREAK = r"(?:\\|=|-|[ \t]*)[\r\n]+[ \t]*(?:(?:>[ \t]?)+|# |// |\* )?"
FLUSH_BREAK = r"[\\=-]?\r?[\r\n](?:> )?"
"""With no indent after it, which rules out most lines of a program."""
ONE_BREAK = r"\\?\r?[\r\n][ \t]*(?:> ?)*"
GLYPH = r"[\w+/=.:@%&#;$!~\\-]"
LAST_GLYPH = r"[\w+/=.@%&#$!\\-]"
NOT_A_WORD = either(
    r"""
    [0-9][A-Za-z] [A-Za-z][0-9]+[A-Za-z0-9] [a-z][A-Z]{2} [A-Z]{2}[a-z] [A-Z][0-9] [0-9]{5}
    /[A-Za-z]*/ /[hU] \.[0-9]+\.
    """
)
SCRAMBLED = either(r"[0-9][A-Za-z]+[0-9] [a-z][0-9]+[A-Z] \\[A-Za-z]+\\")

# Most breaks lie between plain words and hide nothing. These are the ones that may have split a secret.
SIGNS = (
    rf"(?:{NOT_A_WORD})(?:{GLYPH}*{LAST_GLYPH})?{BREAK}{GLYPH}",
    rf"{LAST_GLYPH}{BREAK}{GLYPH}*(?:{NOT_A_WORD})",
    rf"[\w:.]{FLUSH_BREAK}[^\s\xff][^\r\n\xff]*(?:{SCRAMBLED})",
    rf"\w{FLUSH_BREAK}\.\w|[\w!#$%&]{FLUSH_BREAK}\d|\d{FLUSH_BREAK}\w",
    rf"[a-z][.=-][a-z]*{FLUSH_BREAK}[a-z]*[.-][a-z]|[a-z]\.[a-z-]+\.[a-z]*{BREAK}[a-z]",  # A host.
    r"\\[\r\n]\w|[\w:][\r\n]\\\w",  # A continued line, or an escape.
    rf"_[A-Za-z]*{FLUSH_BREAK}[A-Za-z]+ ?=",  # The name of a setting.
    rf"[/\\][\w.-]*{BREAK}[\w.-]*[/\\]",  # A path.
    rf"[ :][0-9a-f]{{2}}[ :][0-9a-f]{{2}}[ :]?[0-9a-f]?{BREAK}",  # A hex dump.
    rf"(?i:{split_keywords(BREAK)}|password[a-z ]*{FLUSH_BREAK}[a-z ])",
    rf"(?:PASS[A-Z]*|_PWD?)=?[\w-]*{BREAK}[=\w]",  # A password in the environment, which may be any word,
    rf"(?i:\bpass(?:word|phrase|code),?[ :][\w '\"-]*{BREAK}[\w '\"-])",  # or in a sentence.
    rf"[a-z]{BREAK}[a-z ]* password",
    rf"[\w@-]{ONE_BREAK}[a-z_-]*(?:[a-z_-][0-9]{{2}}|[a-z][!@#$][0-9])",  # Words and a number.
    rf"(?i:passw|passp|pass\b|pwd?\b|secret\b|log ?in\b)[^\r\n\xff]*"  # A value, later in its line.
    rf"""(?:[=:] ?|["'`(]| is )[\w@!#$-]+{ONE_BREAK}[\w@!#$-]""",
)
SIGN = over_bytes("|".join(SIGNS))

WRAP = re.compile(rb"[\r\n]\s*+(?:(?:>[ \t]?)++|# |// |\* )?+")
SETTING = re.compile(rb"""[A-Z][A-Z0-9]+(?:=[\w"'/$]|_[A-Z0-9_]+=)""")
LIST_ITEM = re.compile(rb"(?:\d\d?[.)]|-) [A-Za-z]")
NEXT_SENTENCE = re.compile(rb"[A-Z][a-z']*+,? [a-z]")
ON_PASSWORDS = re.compile(rb"pass|secret|log ?in|sign ?in")
PLAIN_WORD = re.compile(rb"[A-Za-z][a-z]{0,11}[.,:]?")


def unwrap(text: bytes) -> set[bytes]:
    """The lines joined: directly, with spaces, and without the hyphen or backslash of a wrap."""
    lines = WRAP.split(text)
    tight, spaced, unmarked = [lines[0]], [lines[0]], [lines[0]]
    for (above, below), gap in zip(itertools.pairwise(lines), WRAP.findall(text), strict=True):
        # An empty setting does not take the next one for its value.
        if (b"=" in above and SETTING.match(below)) or LIST_ITEM.match(below):
            below = b" ; " + below
        tight.append(below)
        last, first = above[-14:].rpartition(b" ")[2], below[:14].partition(b" ")[0]
        spaced.append(b" " + below if PLAIN_WORD.fullmatch(last) or PLAIN_WORD.fullmatch(first) else below)
        own_space = b" " if gap.endswith((b"\n ", b"\r ", b">  ")) else b""  # Too little for an indent.
        if above.endswith((b"\\", b"-", b"=", b" ")):
            unmarked[-1] = unmarked[-1][:-1]
            unmarked.append(own_space + below)
        else:
            unmarked.append(own_space + below if own_space else spaced[-1])
    readings = {b"".join(reading) for reading in (tight, spaced, unmarked)}
    if ON_PASSWORDS.search(b"".join(tight).lower()):  # A password of plain words may end with its line.
        readings.add(b"".join(b"\r" + line if NEXT_SENTENCE.match(line) else line for line in tight))
    return readings
