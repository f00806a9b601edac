"""Keys that their form gives away. These rules add to Kingfisher's.

Kingfisher wants a key's exact length and often its vendor's name nearby. Here a known prefix and a random
tail are enough, so a key that is cut short, or that has marks pushed into it, is still found.
"""

import re

from redact.patterns import Rule, either
from redact.rules.values import (
    DIGEST,
    ID_PREFIXES,
    is_generated,
    is_noise,
    is_placeholder,
    longest_stretch,
    vocabulary,
    words,
)

DISTINCT_PREFIXES = either(
    r"""
    gh[pousr]_ github_pat_ gl(?:pat|dt|rt|ptt|ft|cbt|soat|oas|agent|imt)- gl(?:sa|c)_ xox[a-z][-.] xapp-\d-
    sk-(?:ant|proj|svcacct|admin|or|lf)- [sr]k_(?:live|test|prod)_ whsec_ GOCSPX- ya29\. dckr_(?:pat|oat)_
    do[opr]_v1_ shp(?:at|ca|pa|ss)_ sq0(?:atp|csp)- pypi-Ag rubygems_ lin_(?:api|oauth)_ pplx- nvapi-
    sntry[su]_ lsv2_(?:pt|sk)_ pscale_(?:tkn|pw|oauth)_ tskey- sb_secret_ xkeysib- xsmtpsib- PMAK- NRAK-
    NRII- ATATT3 ATCTT3 AGE-SECRET-KEY-1 dp\.(?:pt|st|sa|ct)\. ops_eyJ CFPAT- CCIPAT_ hch-at- tvly-
    :APA91b HRKU- FLWSECK- cmVmdGtuOjAx waka_
    pat-(?:na|eu)\d- AccountKey= SharedAccessKey=
    """
)
"""Found even when glued to the word before."""
SHORT_PREFIXES = either(
    r"""
    sk- sk_ hf_ npm_ gsk_ xai- r8_ hv[sbr]\. sbp_ ntn_ secret_ figd_ nf[pcoub]_ rnd_ re_ pcsk_ phx_ pul-
    dapi fo1_ fm[12][ar]?_ key- fc- csk- fw_ jina_ sgp_ squ_ sqp_ bkua_ napi_ vc[pkiar]_ tk_ sl\.(?:u\.)? 1//0
    SG\. AIza AKCp ATBB EAA[A-Z] LTAI ABSK
    """
)
"""Found at the start of a word."""

WHOLE_FORMS = {
    "A[KSB]IA|ACCA": r"(?:AKIA|\bA[SB]IA|\bACCA)[A-Z0-9]{16}",  # AWS
    r"\d:AA|bot\d": r"\d{8}:AA[\w-]{30}|bot\d{8,10}:[\w-]{30}",  # Telegram
    r"\.[\w-]{6}\.[\w-]{16}": r"\b[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27}",  # Discord
    "SK[0-9a-f]": r"\bSK[0-9a-f]{32}\b",  # Twilio
    r"-us\d": r"\b[0-9a-f]{32}-us\d\d?\b",  # Mailchimp
    "key-[0-9a-f]{4}": r"(?:^|[^\w-])key-[0-9a-f]{32}\b",  # Mailgun
    r"\.[0-9a-f]{12}": r"\bpat[A-Za-z0-9]{14}\.[0-9a-f]{64}",  # Airtable
    "atlasv1": r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40}",  # Terraform
    r"\dQ~": r"[\w~.]{3}\dQ~[\w~.-]{31}",  # Microsoft Entra
    r"sk\.eyJ": r"\bsk\.eyJ[\w-]{20,}\.[\w-]{16}",  # Mapbox
    r"token\$production": r"access_token\$production\$\w{16}\$[0-9a-f]{32}",  # Braintree
    "npg_": r"\bnpg_[A-Za-z0-9]{12}\b",  # Neon
    r"/v\d/[\w-]{12}": r"\.(?:com|io|net)/v\d/[\w-]{32}\b",  # Where a resource's name would stand.
    r"\boy2": r"\boy2[a-z0-9]{43}\b",  # NuGet
    r"\bcio\w{12}": r"\bcio[a-z]*[A-Z0-9][A-Za-z0-9]{24,31}\b",  # crates.io
}
"""Each key's whole pattern, under its clue."""

WEBHOOKS = either(
    r"""
    hooks\.slack\.com/(?:services|workflows|triggers)/\w+/\w+/ discord(?:app)?\.com/api/webhooks/\d+/
    hooks\.zapier\.com/hooks/catch/\d+/ office\.com/webhook(?:b2)?/[\w@-]+/IncomingWebhook/
    """
)

ANY_PREFIX = r"""(?:^|[\s"'`(=:*>])((?:[A-Za-z][A-Za-z0-9]{1,11}[_-]){1,3})"""
KEY_WORDS = vocabulary("ak api apikey live pat sk tkn sdk tok token")

KEY_BODY = r"[A-Za-z0-9+/=]"
KEY_OPENINGS = (
    # The first bytes of PKCS #1 and PKCS #8 (RSA), SEC 1 and PKCS #8 (EC), Ed25519 and OpenSSH keys.
    rf"MII{KEY_BODY}{{3}}IBA(?:AK[BC]|DANBgkq)|MHcCAQEEI|MIG[HT]AgEAMBMG|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE"
)
KEY_LINE = re.compile(r"[A-Za-z0-9+/]{16,}")


def _has_random_tail(_prefix: str, tail: str) -> bool:
    return is_generated(tail.strip(".-"), 14)


def _is_short_key(prefix: str, tail: str) -> bool:
    """Such prefixes also begin variables and file names, so more is asked of the tail."""
    if prefix in ("key-", "secret_", "re_", "tk_") and DIGEST.fullmatch(tail):
        return False
    varied = re.search(r"\d", tail) or re.search(r"[a-z][A-Z]{2}", tail)
    unbroken = longest_stretch(tail) >= 11
    return bool(varied) and unbroken and is_generated(tail.rstrip("."), 18)


def _is_unlisted_key(prefix: str, tail: str, extension: str) -> bool:
    """Most vendors' keys have this form. A tail of hex is a hash unless the prefix says otherwise."""
    named = words(prefix)
    if extension or not ID_PREFIXES.isdisjoint(named):
        return False
    return is_noise(tail) if KEY_WORDS.isdisjoint(named) else is_generated(tail)


def _is_no_sample(key: str) -> bool:
    return not is_placeholder(key)


def _is_whole_key(key: str) -> bool:
    return _is_no_sample(key) and ("." not in key or is_generated(key))


def _holds_key(_header: str, body: str) -> bool:
    """A header with nothing behind it is talk about keys, or a program that reads them."""
    return any(is_generated(line) for line in KEY_LINE.findall(body[:400]))


SHORT = rf"(?:\b|_)({SHORT_PREFIXES})"

RULES = (
    Rule(
        "vendor key",
        DISTINCT_PREFIXES,
        rf"({DISTINCT_PREFIXES})([\w+/=.-]{{14,}}|\w{{2,13}} \w{{20,}})",
        _has_random_tail,
    ),
    Rule("vendor key", SHORT, rf"{SHORT}([\w-][\w.-]{{17,}})", _is_short_key),
    Rule(
        "vendor key",
        "[_-][A-Za-z0-9]{28}|[a-z][_-][0-9a-f]{8}-",
        rf"{ANY_PREFIX}([A-Za-z0-9]{{28,}}|[0-9a-f]{{8}}-[0-9a-f-]{{27}})(\.[a-z]{{2,4}}\b)?",
        _is_unlisted_key,
    ),
    *(Rule("vendor key", clue, f"({form})", _is_whole_key) for clue, form in WHOLE_FORMS.items()),
    Rule(
        "vendor key",
        r"hooks[./]|IncomingWebhook",
        rf"({WEBHOOKS})([\w/-]{{6,}})",
        lambda _address, tail: is_generated(tail, 6),
    ),
    Rule(
        "private key",
        r"(?i)PRIVATE[\s+]+KEY",
        r"(?i)(BEGIN[A-Z0-9\s+]*PRIVATE[\s+]+KEY)((?:[ +]BLOCK)?[^-\xff]*(?:-+[^-\xff]+){0,5})",
        _holds_key,
    ),
    Rule(
        "private key", "PRIVATE KEY", rf"({KEY_BODY}{{20}})[\s=]*-+\s*END[A-Z0-9 ]*PRIVATE KEY", is_generated
    ),
    Rule("private key", KEY_OPENINGS, rf"((?:{KEY_OPENINGS}){KEY_BODY}{{20}})", _is_no_sample),
    Rule("private key", "Private-Lines", rf"(Private-Lines: \d+\s+{KEY_BODY}{{20}})"),
    Rule("JWT", "eyJ", r"eyJ[\w-]{8,}=*\.(?:e[wy][\w-]{8,}|e30)=*\.([\w-]{10,})", _is_no_sample),
    Rule("JWT", "eyJ", r"(eyJ[\w-]{8,}\.eyJ[\w-]{600})"),
    Rule("JWT", "eyJ", r"(eyJ[\w-]{8,}\.eyJ[\w-]{16,})\.\.?(?:[^.\w-]|$)", _is_no_sample),  # RFC 7519, 6.
)
