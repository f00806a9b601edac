"""Paths, hosts and cloud accounts that may be the owner's own."""

import functools
import ipaddress
import re

from redact.patterns import Rule, RuleInContext, either
from redact.rules.machines import CODE_PREFIXES, MOUNTS, PUBLIC_HOSTS, TEXTBOOK_ADDRESS, is_somebody
from redact.rules.values import frequency, is_placeholder, is_talk, words
from text import suffixes
from text.trade_words import TRADE_WORDS

PATH, HOST, CLOUD = "path", "host", "cloud account"

TOP_FOLDERS = f"{MOUNTS}|Users|home|tmp|var|private|etc|usr|Library|Applications|nix|proc|run|cygdrive"
ABSOLUTE = either(
    rf"""
    (?:^|[^\w.)\]}}>*/!~@-])/(?:{TOP_FOLDERS})/\S ~[a-z]*[/\\][\w.] \$\{{?HOME\}}?/
    \bfile:/+\w \B-(?:Users|home)-\w
    %(?:USERPROFILE|(?:LOCAL)?APPDATA)% \b[A-Za-z]:(?:\\\w|/\w+/) \\\\[\w.$-]+\\\w (?:\bcd\s|\w@[\w.-]+:)/\w+/
    """
)
DEEP_FILE = r"""(?:^|[\s"'`(=])/([\w.@-]+)/(?:[\w.@-]+/)+[\w@-]+\.[A-Za-z]"""
ROUTES = ("api", "assets", "static", "src", "docs", "images", "img", "posts", "blog", "_next", ".well-known")

IP_ADDRESS = r"(?i)\b(\d{1,3}(?:\.\d{1,3}){3}\b|[2f][\da-f]{3}(?::[\da-f]{0,4}){2,7})"
EVERYBODYS_ADDRESS = re.compile(
    r"\d\.\d\d?\.\d\.\d|169\.254\.169\.254|(192\.0\.2|198\.51\.100|203\.0\.113|2001:db8)\b.*"
)
"""Public name servers and versions, the clouds' metadata address, and the ranges kept for manuals."""
HARDWARE_ADDRESS = r"(?i)\b((?:[\da-f]{2}[:-]){5}[\da-f]{2})\b"

ENDING = either(
    """
    com net org io dev app co me ai cloud xyz tech info site link host us uk de fr nl eu ch at se no dk fi es
    it pl cz ru cn jp kr in br au ca nz local lan home box
    """
)
ALSO_ATTRIBUTES = (".app", ".info", ".host", ".link", ".site", ".at", ".in", ".it", ".no")
PUBLISHING = re.compile(r"(github|gitlab|readthedocs)\.io$|(githubusercontent|googleapis|blogspot)\.com$")
"""These give out subdomains, but for pages that are meant to be read."""
TENANTS = re.compile(r"\.(atlassian|windows|azurecr|slack|sharepoint|onmicrosoft|okta|auth0|amazonaws)\.\w+$")
"""These give each customer a subdomain, and are not on the public suffix list."""
FOR_THE_PUBLIC = re.compile(
    r"(www|api|docs?|developers?|help|support|status|blog|news|cdn|fonts|static|registry|pkg|proxy|hub|console"
    r"|platform|accounts|login|hooks|smtp|imap|s3|raw|en)\.[^.]+\.[a-z.]{2,6}$"
    r"|(git|gitlab|wiki|test|dev)\.\w+\.org$|(.*\.)?(google|github|gitlab|microsoft|apple|amazon)\.com$"
)
MACHINE_LABEL = re.compile(
    r"\b(nas|home|vpn|vps|db|prod|staging|stage|dev|test|uat|qa|internal|corp|lab|office|admin|bastion|box|srv"
    r"|server|pi|git|gitlab|ci|jenkins|grafana|vault|cloud|backup|mail|wiki)\b|[a-z]-?\d"
)
MACHINE = either(
    "server serveur servidor box vps nas machine host instance laptop desktop computer pc pi router"
)
OWNED = re.compile(
    r"(?i)\b(ssh|scp|rsync|sftp|ping|rdp|my|our|mein\w*|unser\w*|mi|mon|notre|meu)\b[^.\n]{0,40}$"
)
COMMON = TRADE_WORDS | {"desktop", "remote", "latest", "beta"}
BARE_HOSTS = (
    r"\b(?:ssh|scp|rsync|mosh) (?:[^\n\xff@]{0,40}\w@|(?:[\w/.-]+ )?(?:in|on)?to )([\w-]+)",
    r"\bssh ([a-z][\w-]+)(?:$|[\n`,]| (?:and|then)\b)",
    r"(?:\w@|https?://)([A-Za-z][\w-]+):(?:\d{2,5}\b|[~/])",
    r"\b(?:on|to|into|as) `?[a-z]+@([a-z][\w-]{3,})(?:$|[\s`,]|\.\B)",
    rf"""(?i)\b(?:(?:{MACHINE}) (?:is )?(?:called|named)|hostname(?: is|:)) ["'`]?([\w-]+)""",
    rf"\b(?i:{MACHINE})\b(?:,|:| is)? `?([A-Za-z]\w*(?:-\w+)*-[A-Za-z]*\d\d?)(?:$|[^\w.-]|\.\B)",
    r"\b([a-z]+-(?:desktop|laptop|pc|nas|vps|(?:box|server|host)-?\d+))\b",
)
COMPUTER_NAME = r"((?i:\w-(?:macbook|mbp|imac))|\b(?:DESK|LAP)TOP-\w{7}|\bip(?:-\d+){4}|\bprod-[a-z-]+\d)"

RESOURCE = (
    r"(?i:\bbucket|\bproject[ _-]id|--project|resource group"
    r"|\b(?:gcp|gcloud|google|firebase|supabase|azure|aws|storage)\b[\w ]{0,20}? (?:project|account|tenant))"
)
NAMED_RESOURCE = rf"""{RESOURCE}(?: name| id)?((?: is)?(?: called| named|:|))[ =]["'`]?([a-z\d][\w.-]+\w)"""
ACCOUNT = r"\b(\d{12}(?::|\.dkr)|acct_\w{14,}|org-\w{20,}|[a-z]{3,}-[a-z]{3,}-\d{5,6}\b|paypal\.me/\w)"
SHARED_FILE = (
    r"((?:(?:docs|drive|meet)\.google\.com/|zoom\.us/j/|dropbox\.com/s|notion\.so/|figma\.com/)\S{10})"
)


def _is_own_address(before: str, written: str, after: str) -> bool:
    if re.search(r"(?i)(\d\.|\bv|version\W*|=[=~]|[a-z]/)$", before[-12:]) or re.match(r"\.\d", after):
        return False
    try:
        address = ipaddress.ip_address(re.sub(r"\.0(?=\d)", ".", written))
    except ValueError:
        return False
    is_range = re.match(r"/\d", after) and written.endswith((".0", "::"))
    is_common = EVERYBODYS_ADDRESS.fullmatch(written) or TEXTBOOK_ADDRESS.fullmatch(written)
    return not (is_range or is_common or address.is_loopback)


def _is_own_host(before: str, written: str, after: str) -> bool:
    host, first = written.lower(), written.lower().split(".")[0]
    is_address = before.endswith(("//", "@")) or re.match(r":\d", after)
    is_code = before.endswith((".", "/")) or first in CODE_PREFIXES or re.search("[a-z][A-Z]", written)
    if re.match(r"\.?\w|[(-]", after) or (is_code and not is_address) or PUBLIC_HOSTS.search(host):
        return False
    if host.endswith((".local", ".lan", ".home", ".box")):
        return first != "threading" and first not in TRADE_WORDS
    domain = suffixes.registered(host, with_services=False) or host
    if host != domain and suffixes.registered(host, with_services=True) != domain:
        return not PUBLISHING.search(host) and is_somebody(first)
    if FOR_THE_PUBLIC.match(host) or not is_somebody(domain.split(".")[0]):
        return False
    if OWNED.search(before[-80:]) or TENANTS.search(host) or re.match(r":(?!443)\d{3}", after):
        return True
    # People give a web page with its scheme, and a machine without.
    is_bare = host != domain and not is_address and not host.endswith(ALSO_ATTRIBUTES)
    return is_bare or bool(MACHINE_LABEL.search(host.removesuffix(domain)))


def _is_a_name(name: str) -> bool:
    """Rather than a stand-in, a service in a container, or the next word of the sentence."""
    pieces = words(name)
    is_common = "prod" not in pieces and all(is_talk(piece) or piece in COMMON for piece in pieces)
    return is_somebody(name) and not (is_common or is_placeholder(name) or name.startswith("bucket"))


def _is_resource(called: str, name: str) -> bool:
    """Unless the sentence says that a name follows, one or two plain words are not one."""
    pieces = words(name)
    is_plain = len(pieces) <= 2 and "prod" not in pieces and all(map(frequency, pieces))
    return _is_a_name(name) and (not is_plain or (bool(called) and (called != " is" or len(pieces) > 1)))


RULES = (
    Rule.anywhere(PATH, f"({ABSOLUTE})"),
    Rule.anywhere(PATH, DEEP_FILE, lambda top: top not in ROUTES),
    RuleInContext.anywhere(HOST, IP_ADDRESS, _is_own_address),
    Rule.anywhere(HOST, HARDWARE_ADDRESS, lambda mac: not re.match("(?i)00.(00|11)|aa.bb|ff.ff", mac)),
    RuleInContext.anywhere(HOST, rf"\b((?:[A-Za-z\d-]+\.)+(?:{ENDING}))\b", _is_own_host),
    *(Rule.anywhere(HOST, form, _is_a_name) for form in BARE_HOSTS),
    Rule.anywhere(HOST, COMPUTER_NAME),
    Rule.anywhere(CLOUD, r"\b(?:s3a?|gs|r2|b2|az|abfss?)://([\w.-]+)", _is_a_name),
    Rule.anywhere(CLOUD, NAMED_RESOURCE, _is_resource),
    Rule.anywhere(CLOUD, r"\b([a-z]{3,}(?:-[a-z\d]+)+)`? bucket\b", functools.partial(_is_resource, "")),
    Rule.anywhere(CLOUD, ACCOUNT, lambda account: not account.startswith(("1234567", "1111", "0000"))),
    Rule.anywhere(CLOUD, SHARED_FILE),
)
