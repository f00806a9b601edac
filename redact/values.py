"""Tells a secret value from a placeholder, a name in a program or an ordinary word."""

import re

PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
UNSAYABLE = re.compile(r"[^aeiouy]{5}|[aeiou]{4}|q[^ul]|[jvx][^aeiouytpcm]|^[^aeiouy]+$")

STAND_IN = re.compile(
    r"""
      (?i: x{4} | ^x+$ | example | placeholder | redacted | change[-_]?(me|this|it) | replace[-_]?(me|with|this)
         | dummy | not[-_]?a?[-_]?real | goes[-_]?here | \*{3} | \.{3} | … | •• | \#{4} | 0{10} )
    | ^<.*> | ^<[A-Za-z_-]+$ | ^\[.*\]$ | \{\{ | [$\#]\{ | \$\( | \{[\w.\[\]'"()]*\} | ^\{[A-Za-z_]
    | ^\$(\d|[A-Z_][A-Z\d_]*|[a-z_]+([A-Z][a-z]+)*|env:\w+)$ | ^%\w+%$ | ^%(\(\w+\))?[sdvqr]$ | ^__\w+__$
    | ^(op|vault|env|file|arn|ssm):
    """,
    re.VERBOSE,
)
STAND_IN_WORDS = frozenset(
    "your yours here fake mock sample insert todo tbd fixme removed hidden masked omitted xxx "
    "invalid wrong bogus foo bar baz foobar".split()
)
GENERIC_WORDS = STAND_IN_WORDS | frozenset(
    "a abc abcd abcdef access account admin an and any api app auth bad bearer client code confirm correct current "
    "database db def default demo dev development empty enter env false field id incorrect input is jwt key keys "
    "local long me my mysql name new nil no none not null of old only optional or other pass passphrase "
    "passwd password passwords postgres private proxy pw pwd random real redis refresh required root same secret "
    "secrets secure session set some string str strong super test testing text the this to token true "
    "undefined unset user username valid value very with yes guest mypassword mysecret mytoken mypass testpass "
    "testpassword yourpassword newpassword apikey mysecretpassword supersecret".split()
)
COUNTING = re.compile(r"\d{1,2}|0?12?3?4?5?6?7?8?9?0?|456|789")
DIGEST = re.compile(r"(?i)[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
ADDRESS = re.compile(r"\w+://|(~|\.{0,2})/[a-z_.]+(/|$)|[\w./-]+\.[a-z]{2,5}$|\d{4}-\d\d-\d\d|v?\d+(\.\d+)+")
EXPRESSION = re.compile(r"[&*@$!]?[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)*(?P<call>!?[(\[<].*)?[?!]?")
IDENTIFIER = re.compile(r"[a-z]+(_[a-z\d]+)+|[A-Z][A-Z\d]*(_[A-Z\d]+)+|_\w+|[a-z]+([A-Z][a-z]+)+\d?")
TECHNICAL = re.compile(
    r"(?i)(sha|md|aes|rsa|base|utf|argon|pbkdf|oauth|[hre]s|ed|x|v|pkcs|[uif]|u?int|float|bytes|ipv|tls|http|rfc|iso|"
    r"python|scram-sha|hmac-sha)[-_#]?\d+(id|[id]|url)?([-_/][a-z\d]+)*|\d+([-+][a-z]+)*\+?|\d+[a-z]{1,5}|1password"
)


def words(value: str) -> list[str]:
    return [piece.lower() for piece in PIECES.findall(value)]


def is_spoken(value: str) -> bool:
    """Whether it is made of words, as names and phrases are and generated secrets are not."""
    pieces = words(value)
    sayable = sum(len(piece) for piece in pieces if 2 < len(piece) < 15 and not UNSAYABLE.search(piece))
    length = sum(map(len, pieces))
    return sayable >= 0.7 * length or (sayable >= 0.5 * length and length >= 3.5 * len(pieces) and "_" in value)


def is_placeholder(value: str) -> bool:
    if STAND_IN.search(value) or len(set(value)) < min(4, len(value)):
        return True
    pieces = words(value)
    if not STAND_IN_WORDS.isdisjoint(pieces) and is_spoken(value):
        return True
    # "P@ssword1!" is somebody's password. "test-password-123" is nobody's.
    plain = re.fullmatch(r"[\w .:/-]*", value)
    return bool(plain) and all(piece in GENERIC_WORDS or COUNTING.fullmatch(piece) for piece in pieces)


def is_generated(value: str, shortest: int = 16) -> bool:
    """Whether it looks like the output of a random generator."""
    if len(value) < shortest or ADDRESS.match(value) or is_spoken(value) or is_placeholder(value):
        return False
    pieces = PIECES.findall(value)
    return len(pieces) >= 4 or len(value) >= 20


def is_code(value: str) -> bool:
    """Whether, without quotes around it, it reads as a variable, a call or a type."""
    expression = EXPRESSION.fullmatch(value)
    if not expression:
        return value[0] in "([{"
    name = value[: expression.start("call")] if expression["call"] else value
    if expression["call"] or re.search(r"\.|->|::", name):
        return is_spoken(name) or not re.search(r"\d", name)
    return bool(IDENTIFIER.fullmatch(name)) and is_spoken(name) and not re.search(r"\d\d", name)


def is_password(value: str) -> bool:
    """Whether, where a password is announced, this is one: more than letters, or letters that say nothing."""
    if len(value) < 6 or is_placeholder(value) or TECHNICAL.fullmatch(value) or ADDRESS.match(value):
        return False
    if not re.search(r"[A-Za-z]", value) or value.startswith("--"):
        return False
    return bool(re.search(r"\d|\w[!@#$%^&*+=?~]+\w|[@#$%^&]$", value)) or is_generated(value, 10)
