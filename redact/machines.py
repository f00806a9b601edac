"""Paths and hosts that say something about the owner's machines or network."""

import ipaddress
import re

from redact.patterns import Rule
from redact.values import words

NOBODY = frozenset(
    "user username users you your yourname yourusername youruser me my myuser myname name someone somebody example "
    "foo bar baz test testuser demo sample x xx xxx u path to project myproject myapp app repo dir folder file "
    "shared public default all guest runner runneradmin node linuxbrew vscode jovyan appuser nonroot "
    "circleci travis vagrant git www host hostname server myhost myserver share some domain".split()
)
"""Stand-ins, and the accounts of containers and build services."""
COMMON_FOLDERS = frozenset(
    "c d data www html http app ftp git tmp usb disk cdrom volume storage share nfs wsl lib bin src cache".split()
)
TELLING_FOLDERS = frozenset("internal private confidential client clients customer customers corp nda".split())
PUBLIC_HOSTS = re.compile(r"(docker|containers|lima|minikube|google|orb)\.internal$|^kubernetes\.default|(^|\.)example\b")
CODE_OWNERS = frozenset("self this cls com org net io java jdk sun android kotlin env config settings".split())
TEXTBOOK_ADDRESS = re.compile(r"(10\.0\.[01]|192\.168\.[01]|172\.1[67]\.0)\.([012]|100|25[45])|.*\.(0|255)|10\.1\.2\.3")

BEFORE = r"(?:^|[^\w./~$%})\]-]|file:/*|\\[nrt]|\s-[A-Za-z]|(?:^|\s)_+)"
"""What stands before an absolute path. After anything else, the path is part of a URL or a longer one."""
NAME = r"[\w\x80-\xf4][\w.@\x80-\xf4-]*"
REST = r"[\w./@-]*"


def _is_somebody(name: str) -> bool:
    name = name.rstrip(".…")
    pieces = words(name)
    return bool(name) and name.lower() not in NOBODY and not (pieces and (pieces[0] in ("your", "my", "example") or NOBODY.issuperset(pieces)))


def _is_home(name: str) -> bool:
    return _is_somebody(name) and not re.search(r"\.(html?|[jt]sx?|php|py|vue|md|png|svg|css|json)$", name)


def _is_private_folder(path: str) -> bool:
    folders = [folder for folder in path.rstrip(".").split("/") if folder]
    own = [folder for folder in folders if folder.lower() not in COMMON_FOLDERS]
    return len(folders) >= 2 and bool(own) and _is_somebody(own[0]) and "." not in own[0][:1] and own != folders[-1:] * ("." in folders[-1])


def _is_telling(path: str) -> bool:
    return not TELLING_FOLDERS.isdisjoint(words(path)) and not re.search(r"ssl|pki|python|node_modules|site-packages|/go/", path)


def _is_internal_host(before: str, host: str, after: str) -> bool:
    host = host.lower()
    labels = host.split(".")
    if PUBLIC_HOSTS.search(host) or not _is_somebody(labels[0]) or re.match(r"\.?\w|[(\[-]", after):
        return False
    if before in ("//", "@") or before.startswith("ssh") or re.match(r":\d", after):
        return True
    # Without a scheme or a port, `threading.local` and `torch.internal.ops` have the same form.
    if before in (".", "/") or before.startswith(("import", "from")) or labels[0] in CODE_OWNERS:
        return False
    if labels[-1] == "local":
        return bool(re.search(r"\d|\.(corp|svc|ad)\.|macbook|mini\b", host)) or (len(labels) > 2 and "-" in host)
    return labels[-1] != "internal" or len(labels) > 2 or bool(re.search(r"[\d-]", host)) or after[:1] != "="


def _is_private_address(before: str, address: str, after: str) -> bool:
    if before or re.match(r"\.\d|/\d\d?\b", after) or TEXTBOOK_ADDRESS.fullmatch(address):
        return False
    try:
        return ipaddress.ip_address(address).is_private
    except ValueError:
        return False


LABELS = r"(?:[a-z0-9][a-z0-9-]*\.)+"
INTERNAL_ENDING = r"internal|corp|lan|intranet|intra|local|localdomain|home\.arpa|ts\.net"
INTERNAL_MIDDLE = r"(?:internal|corp|intranet|intra|int)\.[a-z0-9-]+\.(?:com|net|org|io|dev|co|cloud|ai|de|co\.uk)"

RULES = (
    Rule("internal path", rf"{BEFORE}(?:/mnt/[a-z]|/[a-z]|/export|/var|/usr|/System/Volumes/Data)?/(?:home|Users)/({NAME})", _is_home),
    Rule("internal path", rf"(?i)\b[a-z]:[\\/]+(?:Users|Documents and Settings)[\\/]+({NAME})", _is_home),
    Rule("internal path", rf"(?i)wsl(?:\$|\.localhost)\\+[\w.-]+\\+home\\+({NAME})", _is_home),
    # The folder names under which coding agents keep a project's transcripts.
    Rule("internal path", r"(?:^|[\s/\\\"'`]|C-)-(?:home|Users)-(\w+)-\w", _is_somebody),
    Rule("internal path", rf"{BEFORE}/(?:root|Volumes|mnt|media|srv|nfs|scratch|gpfs|lustre|(?:private/)?var/folders)/({NAME}/{REST})", _is_private_folder),
    Rule("internal path", rf"(?:~|\$HOME)/(?i:work|clients?|customers?|projects?|code|src|dev|repos|git|workspace|Documents|Desktop|Dropbox)/({NAME}/{REST})", _is_private_folder),
    Rule("internal path", rf"(?:{BEFORE}/(?:opt|var|data|etc|srv|mnt)|~)(/[\w./-]*(?i:{'|'.join(sorted(TELLING_FOLDERS))})[\w.-]*/\w{REST})", _is_telling),
    Rule("internal path", r"(?i)\b[a-z]:\\+(?:work|clients?|customers?|projects?|code|src|dev|repos|git)\\+(\w[\w.-]+)", _is_somebody),
    Rule("internal path", r"(?:^|[\s\"'`(=])\\\\([A-Za-z][\w.-]{3,})\\[A-Za-z][\w$-]{2,}", lambda host: _is_somebody(host) and not re.fullmatch(r"[ux][0-9a-fA-F]+", host)),
    Rule("internal host", rf"(//|@|\.|/|\bssh +|\bimport +|\bfrom +)?\b((?:{LABELS}(?:{INTERNAL_ENDING})|(?:{LABELS})?{INTERNAL_MIDDLE}))\b([^\xff]?[^\xff]?)", _is_internal_host),
    Rule("internal host", r"([.v]|==|(?i:version)[ :=\"']*)?\b((?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+)\b([./]\d+)?", _is_private_address),
)
