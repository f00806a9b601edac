"""Tells a secret value from a placeholder, a name in a program or an ordinary word."""

import functools
import gzip
import re
from importlib.resources import files

import msgspec

remembered = functools.lru_cache(maxsize=4096)
"""A day's talk and a program repeat their names, and several rules and views ask about each."""


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
UNSAYABLE = re.compile(r"[^aeiouy]{5}|[aeiou]{4}|q[^ul]|[jvx][^aeiouytpcm]|^[^aeiouy]+$")

STAND_IN_WORD = re.compile(
    r"(?i)example|placeholder|redacted|dummy|change[-_]?(me|this|it)|replace[-_]?(me|with|this)"
    r"|not[-_]?a?[-_]?real|goes[-_]?here"
)
STAND_IN = re.compile(
    r"""
      EXAMPLE | x{4} | X{4} | \*{3} | \.{3} | … | •• | \#{4} | 0{10}       # Blanked out.
    | ^<.*> | ^<[A-Za-z_-]+$ | ^\[.*\]$ | ^__\w+__$ | ^[A-Z_]+_(KEY|TOKEN)$ # To be filled in by hand,
    | ^[A-Z]{3,8}=[A-Z]{3,8}$                                              # as a manual shows it,
    | ^&(quot|apos|lt|\#x?\d+);                                            # (judged once unescaped)
    | \{\{ | [$\#]\{ | \$\( | \{[a-z_.\[\]'"()]*\} | ^\{[A-Za-z_]          # or by a template,
    | ^\$(\d|[A-Z_][A-Z\d_]*|[a-z_]+([A-Z][a-z]+)*|env:\w+)$ | ^%\w+%$     # a shell,
    | ^%(\(\w+\))?[sdvqr]$ | ^(op|vault|env|file|arn|ssm):                 # a format or a secret store.
    """,
    re.VERBOSE,
)
STAND_IN_WORDS = vocabulary(
    """
    your yours here fake mock sample insert todo tbd fixme removed hidden masked omitted xxx invalid wrong
    bogus foo bar baz foobar
    """
)
GENERIC_WORDS = STAND_IN_WORDS | vocabulary(
    """
    a abc abcd abcdef access account admin an and any api apikey app auth bad bearer client code confirm
    current database db def default demo dev development empty enter env false field guest id incorrect
    input is jwt key keys local long me my mypass mypassword mysecret mysecretpassword mysql mytoken name
    new newpassword nil no none not null of old only optional or other pass passphrase passwd password
    passwords postgres private proxy pw pwd random real redis refresh required root same secret secrets
    secure session set some str string strong super supersecret test testing testpass testpassword text the
    this to token true undefined unset user username valid value very with yes yourpassword
    boolean varchar object number integer unicode plain raw get create check blank weak short
    """
)
SURELY_SECRET = vocabulary(
    "access admin api app auth client credentials creds deploy encryption master private secret signing token"
)
"""They leave no doubt about what kind of key is meant."""
NOT_SECRET = vocabulary(
    """
    public pub pubkey publishable site cache primary foreign sort partition idempotency row object page next
    continuation sync cursor host gpg fingerprint storage dedupe dedup hash lookup map
    """
)
IDENTIFIERS = vocabulary(
    """
    blob checksum cid commit cursor digest etag fingerprint guid hash id identifier integrity md nanoid nonce
    request rev revision sha sid slug tag thumbprint trace uid ulid uuid
    """
)
ID_PREFIXES = vocabulary(
    "call chatcmpl cs file id md msg pk pub public publishable req resp run sha srvtoolu ssh thread toolu"
)
"""Of ids, digests and public keys."""
COUNTING = re.compile(r"\d|0?12?3?4?5?6?7?8?9?0?|456|789")
WEAK_PASSWORD = re.compile(r"(?i)(?!.*(test|abc|demo))[a-z]{4,}\d{2,}")
PREDICATE = re.compile(
    r".*(ed|ing|[^f]ly|[ai]ble|ive|al|[ae]nt|less|[ao]ry|ful|ion|ity|where|text|case|correct|valid|secure|safe|crypt)"
)
"""Words that say something about a password, as in "the password is *hashed*"."""
EVERYDAY = 200_000
"""The frequency of about the 700th most common word."""

DIGEST = re.compile(r"(?i)[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
ADDRESS = re.compile(
    r"\w+://|(~|\.{0,2})/[a-z_.]+(/|$)|[a-z_./-]+\d*\.[a-z]{2,5}$|\d{4}-\d\d-\d\d|v?\d+(\.\d+)+(\W|$)"
)
"""URLs, paths, file names, dates and versions."""
TECHNICAL = re.compile(
    r"""(?ix)
      (sha|md|aes|rsa|base|utf|argon|pbkdf|x?oauth|[hre]s|ed|pkcs|[uifv]|u?int|float|bytes|ipv|tls|http|rfc|iso
        |python|scram-sha|hmac-sha) [-_\#]? \d+ (id|[id]|url)? ([-_/][a-z]{0,9}\d{0,3})* (?-i:[A-Z][a-z]+)?
    | \d+([-+][a-z]+)*\+? | \d+[a-z]{1,5} | 1password | 2fa-.*
    """
)

EXPRESSION = re.compile(
    r"[&*@$!:]?(?P<name>[A-Za-z_$]\w*)(?:[(\[<]|(?:\??\.|->|::)[A-Za-z_$#]|(?:&&|\|\||\?\?|,)[\w(])"
)
PROGRAM_NAME = re.compile(
    r"_*[a-z]+\d*[a-z]*(_[a-z\d]+|[A-Z]+[a-z]{2,})*|([A-Z]+[a-z]{2,})+|[A-Z]{2,}(_[A-Z\d]+)*|[A-Z$_]\w?"
)
ERRATIC_CASE = re.compile(r"[a-z][A-Z]{2}.*[a-z][A-Z]|[a-z][A-Z].*[a-z][A-Z]{2}")
DOTTED_WORDS = re.compile(r"(?P<first>[A-Za-z]{3,})\.(?P<last>[A-Za-z]{3,}\d+)[!?]*")
"""People make passwords so, and programs seldom end an attribute with a number."""
OBJECT_NAMES = GENERIC_WORDS | vocabulary(
    "self cls args opts options config settings form data body req request"
)
WORDS_AND_NUMBER = re.compile(r"(?:[A-Z]?[a-z]{3,}+[-_.]?){2,}+\d{2,4}!?|[A-Z]?[a-z]{4,}_?\d{3,4}!?")
NOTATION = re.compile(
    r"""
      @[\w-]+\.[a-z] | ^@ | [/=(<{\[|] | \w\.[a-z]+$                          # An address, a call, a file,
    | ^( [a-z-]+\#\d+ | [A-Z]+\#\d+ | [\w-]+@v?\d\d?(\.[\w.-]+)?              # a ticket, a release,
       | .*\d{4}-\d\d-\d\d.* | [A-Z_]{8,}\W\w+ | [a-z_]+[*^&][a-z_]+          # a date, a sum,
       | [a-z\d_-]+@[a-z-]+ | (?i:error|user|port|issue|build|chrome)\d+ )$   # an account, a numbered thing.
    """,
    re.VERBOSE,
)
LEET = str.maketrans("013457@$", "oieastas")
COMPOUND_NAME = re.compile(r"[a-z\d]+(_[a-z\d]+)+|[A-Z\d]+(_[A-Z\d]+)+|_\w+|[a-z]+([A-Z][a-z]+)+\d?")


@functools.cache
def _english() -> dict[str, int]:
    # Importing the spell checker itself, and letting it load the list, takes several times as long.
    packed = files("spellchecker").joinpath("resources/en.json.gz").read_bytes()
    return msgspec.json.decode(gzip.decompress(packed), type=dict[str, int])


def frequency(word: str) -> int:
    """How often it occurs in the 1.6 billion words of English behind pyspellchecker's list."""
    return _english().get(word.lower(), 0)


def is_talk(word: str) -> bool:
    """Whether it says something about a password, and so is not the password."""
    word = word.lower()
    return word in GENERIC_WORDS or bool(PREDICATE.fullmatch(word)) or frequency(word) > EVERYDAY


def words(value: str) -> list[str]:
    return [piece.lower() for piece in PIECES.findall(value)]


def longest_stretch(value: str) -> int:
    """Names are broken up by separators. Generated secrets seldom are."""
    return max(map(len, re.split(r"[_./-]", value)))


def is_pronounceable(value: str) -> bool:
    """Whether it is made of words, as names and phrases are and generated secrets are not."""
    pieces = words(value)
    if value.isalnum() and (sum(map(str.isdigit, pieces)) >= 3 or (value.isupper() and len(value) >= 18)):
        return False
    sayable = sum(len(piece) for piece in pieces if 2 < len(piece) < 15 and not UNSAYABLE.search(piece))
    length = sum(map(len, pieces))
    is_snake_case = "_" in value and length >= 3.5 * len(pieces)
    return sayable >= (0.5 if is_snake_case else 0.7) * length


@remembered
def is_placeholder(value: str) -> bool:
    if STAND_IN.search(value) or len(set(value)) < min(4, len(value)):
        return True
    if (rest := STAND_IN_WORD.sub("-", value)) != value:  # A random string may hold such a word by chance.
        return len(rest) < 10 or is_pronounceable(rest) or bool(re.search(r"(?i)1234|abcd|://", rest))
    pieces = words(value)
    if not STAND_IN_WORDS.isdisjoint(pieces) and is_pronounceable(value):
        return True
    # "Admin123" and "Secret!" are somebody's passwords. "test-password-123" is nobody's.
    if WEAK_PASSWORD.fullmatch(value) or not re.fullmatch(r"[\w .:/-]*", value):
        return False
    return all(piece in GENERIC_WORDS or COUNTING.fullmatch(piece) for piece in pieces)


def is_generated(value: str, shortest: int = 16) -> bool:
    """Whether it looks like the output of a random generator."""
    if len(value) < shortest or ADDRESS.match(value) or is_pronounceable(value) or is_placeholder(value):
        return False
    return len(value) >= 20 or len(PIECES.findall(value)) >= 4


def is_noise(value: str) -> bool:
    """Generated from capitals and small letters, which a hash in hex is not."""
    has_both_cases = value not in (value.lower(), value.upper())
    return has_both_cases and not DIGEST.search(value) and is_generated(value)


def is_code(value: str) -> bool:
    """Whether, without quotes around it, it reads as a variable, a call or a type."""
    if (dotted := DOTTED_WORDS.fullmatch(value)) and not TECHNICAL.fullmatch(dotted["last"]):
        return dotted["first"].lower() in OBJECT_NAMES
    if expression := EXPRESSION.match(value):
        name = expression["name"]
        return bool(PROGRAM_NAME.fullmatch(name)) and (len(name) > 5 or not _is_scrambled(value))
    if value[0] in "([{":
        return not _is_scrambled(value)
    if not COMPOUND_NAME.fullmatch(value) or re.search(r"[_a-z]\d{3,}$|^[a-z]+_\d\d$", value):
        return False
    return is_pronounceable(value) or (
        value.islower() and value.count("_") >= 2 and longest_stretch(value) < 12
    )


def _is_scrambled(value: str) -> bool:
    """Like `k9(Lm]2x!Q`, which only by chance begins as a call does."""
    return not is_pronounceable(value) and bool(re.search(r"[A-Z].*\d[A-Za-z]|\d[A-Za-z].*[A-Z]", value[:24]))


@remembered
def is_password(value: str) -> bool:
    """Whether, where a password is announced, this is one: more than letters, or letters that say nothing."""
    if len(value) < 6 or is_placeholder(value) or TECHNICAL.fullmatch(value) or ADDRESS.match(value):
        return False
    if not re.search(r"[A-Za-z]", value) or value.startswith("--"):
        return False
    if ERRATIC_CASE.search(value) and len(value) <= 3.4 * len(words(value)):
        return True
    return bool(re.search(r"\d|\w[!@#$%^&*+=?~]+\w|[@#$%^&]$", value)) or is_generated(value, 10)


def is_unmistakable(value: str) -> bool:
    """Whether it could hardly be anything else: marks among letters, noise, or words with a number."""
    if not is_password(value) or NOTATION.search(value):
        return False
    if re.search(r"[A-Za-z\d][!@#$%^&*]+[A-Za-z\d]|\d[!@#$%^&*]|[@#$%^&]$", value) or _is_leet(value):
        return True
    if value.isalnum() and value != value.lower() and is_generated(value, 10):
        is_name = re.fullmatch(r"[a-z]+([A-Z][a-z]+)+\d?", value)
        return not is_name and bool(re.search(r"\d", value) or ERRATIC_CASE.search(value))
    return bool(WORDS_AND_NUMBER.fullmatch(value))


def _is_leet(value: str) -> bool:
    """Words with digits for letters, as in `m4rm4lade`."""
    digits_inside = len(re.findall(r"(?<=[A-Za-z])[013457]+(?=[a-z])", value))
    word = value.translate(LEET).removesuffix("!")
    return len(word) >= 8 and digits_inside >= 2 and word.isalpha() and not UNSAYABLE.search(word.lower())


def is_passphrase(value: str) -> bool:
    parts = re.split(r"[\s._-]|(?<=[a-z])(?=[A-Z])", value.rstrip("!"))
    all_words = len(parts) >= 3 and all(len(part) >= 3 and part.isalpha() for part in parts)
    return all_words and GENERIC_WORDS.isdisjoint(words(value)) and 2 * sum(map(is_talk, parts)) < len(parts)


def is_word_pair(value: str) -> bool:
    """Such as `calmMeadow`. A variable that holds a password says so, as `storedHash` and `userPw` do."""
    if not re.fullmatch(r"[A-Z]?[a-z]{3,}[A-Z][a-z]{2,}!?", value):
        return False
    pair = words(value)
    is_name = pair[0].endswith("ed") or not (GENERIC_WORDS | IDENTIFIERS).isdisjoint(pair)
    return not is_name and all(map(frequency, pair))


def is_lone_word(value: str) -> bool:
    """A number, or one word such as "swordfish", that stands by itself where a password goes."""
    is_word = re.fullmatch(r"[A-Z]?[a-z]{6,}", value) and not is_talk(value)
    return bool(is_word or re.fullmatch(r"\d{6,}", value)) and not is_placeholder(value)


MARKS = r"""["'`*_~\\]*"""
"""The quotes and emphasis that may stand around a name."""
VALUE = r"""(?:\*\*|\\)?(?:"[^"\n\xff]+"|'[^'\n\xff]+'|`[^`\n\xff]+`|["'`]?[^\s"'`\xff]+)"""
MORE_THAN_LETTERS = r"(?-i:[0-9]|[a-z][!#$%&][A-Za-z]|[a-z][A-Z]{2,}[a-z]+[A-Z])"
MIXED = rf"""["'`*(]*[^\s"'`\xff]*{MORE_THAN_LETTERS}[^\s"'`\xff]*["'`]?"""
"""A value that is no plain word."""


END_OF_VALUE = re.compile(r"\\[nrt]|[&;,]\w+=|,\w+:|</|[^\w!-~…•€£§]")
BRACKETED = re.compile(r"[(\[](\w[\w!@#$%^&-]*[\d!][\w!@#$%^&-]*)[)\]][.,;]?")
CUT_SHORT = re.compile(r"([a-z]{2,4}[-_]|eyJ|abc|AKIA|AIza)[\w-]{0,14}(\.{3}|…)\W*")
"""The first letters of a key, as a manual shows them. After anything else, dots are only punctuation."""


def bare(written: str) -> tuple[str, bool]:
    """A match of VALUE without its quotes or what follows it, and whether it had quotes."""
    value = written.removeprefix("\\").removeprefix("**").split("**")[0] or written
    if len(value) > 2 and value[0] in "\"'`" and value[-1] == value[0]:
        return value[1:-1].removesuffix("\\") or value, True
    if bracketed := BRACKETED.fullmatch(value):
        return bracketed[1], False
    value = END_OF_VALUE.split(value.lstrip("\"'`"))[0]
    if CUT_SHORT.fullmatch(value):
        return value, False
    return value.rstrip(".,;:?)]}\\…") or written, False
