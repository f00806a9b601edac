"""Paths and hosts that surely belong to somebody's own machines. The screen doubts all other paths."""

import ipaddress
import re

from redact.patterns import Rule
from redact.rules.values import vocabulary, words

STAND_IN_NAMES = vocabulary(
    """
    user username users you your yourname yourusername youruser me my myuser myname name someone somebody
    example foo bar baz test testuser demo sample x xx xxx u path to project myproject myapp app repo dir
    folder file shared public default all guest runner runneradmin node linuxbrew vscode jovyan appuser
    nonroot circleci travis vagrant git www host hostname server myhost myserver share some domain
    """
)
"""Stand-ins, and the accounts of containers and build services."""
COMMON_FOLDERS = vocabulary(
    """
    c d data www html http app ftp git go tmp usb disk cdrom volume storage share nfs wsl lib bin src cache
    current releases images img static uploads assets logs output input files models backup backups db
    configs .cache .local .config .cargo .npm .bashrc work code dev repos projects workspace documents desktop
    downloads library applications pictures music videos sites temp build dist scripts tools opt etc env venv
    config include libexec man sbin mail maildir snap appdata shared public
    """
)
SOFTWARE = vocabulary(
    """
    homebrew local conda miniconda miniconda3 anaconda3 venv python java google microsoft aws bitnami rh
    hostedtoolcache intel cuda rocm ros nvidia containerd cni yarn maven gradle android spark kafka x11 ml
    csw
    """
)
"""What installs itself under /opt on anybody's machine."""
WINDOWS_FOLDERS = re.compile(
    r"(?i)windows|winnt|program|progra~|users|documents|python|msys|mingw|cygwin|inetpub|xampp|ruby|perl|vcpkg"
)
INSIDE_A_HOME = vocabulary("AppData Desktop Documents Downloads Library")
"""In `/Users/<you>/Desktop`, a view drops `<you>` as a tag, so the folder looks like a user."""
WEB_PAGE = re.compile(r"\.(html?|[jt]sx?|php|py|vue|md|png|svg|css|json)$")

PUBLIC_HOSTS = re.compile(
    r"(docker|containers|lima|minikube|google)\.internal$|^kubernetes\.default|\bexample\b"
)
CODE_PREFIXES = vocabulary("self this cls com org net io java jdk sun android kotlin env config settings")
SERVICES = vocabulary(
    """
    admin api auth bastion billing build ci confluence db gitlab grafana jenkins jira kafka kibana mail
    metrics nas postgres prod redis registry staging vault vpn wiki
    """
)
TEXTBOOK_ADDRESS = re.compile(r"(10\.0\.[01]|192\.168\.[01]|172\.1[67]\.0)\.([012]|100|25[45])|.*\.(0|255)")

BEFORE = r"(?:^|[^\w./~$%})\]-]|file:/*|(?:sqlite|s?ftp|ssh|vscode)://[\w.@-]*/?|\.\./\.\.|\\[nrt]|\s-[A-Za-z]|(?:^|\s)_+)"
"""What stands before an absolute path. After anything else, the path is part of a URL or a longer one."""
NAME = r"[\w\x80-\xf4][\w.@\x80-\xf4-]*"
REST = r"[\w./@-]*"


def is_somebody(name: str) -> bool:
    name = name.rstrip(".…")
    if not name or name.lower() in STAND_IN_NAMES:
        return False
    pieces = words(name)
    return not pieces or not (pieces[0] in ("your", "my", "example") or STAND_IN_NAMES.issuperset(pieces))


def _is_home(name: str) -> bool:
    """`/home/index.html` is a route of a web site."""
    return is_somebody(name) and not WEB_PAGE.search(name) and name not in INSIDE_A_HOME


def _is_private_folder(path: str) -> bool:
    """Whether the first folder that not every machine has is named after something."""
    *folders, last = path.rstrip(".").split("/")
    if "." not in last:
        folders.append(last)
    own = next((folder for folder in folders if folder.lower() not in COMMON_FOLDERS), "")
    if own.lower().partition("-")[0] in SOFTWARE or (
        folders and path[0] == "." and folders[0] in COMMON_FOLDERS
    ):
        return False
    return is_somebody(own)


def _is_private_file(path: str) -> bool:
    """In a home folder or on a drive, a file's name is as private as a folder's."""
    return _is_private_folder(re.sub(r"\.\w+\.?$", "", path.replace("\\", "/")))


def _is_private_in_home(path: str) -> bool:
    """Programs keep their own folders in these, under the same names for everybody."""
    of_programs = re.match(r"Library[\\/]|AppData|go/|snap/|bin/|Applications/", path)
    # To a bundler, ~ is the project.
    is_import = re.match(r"(?:components|hooks|routes|styles|utils)/", path)
    return not (of_programs or is_import) and _is_private_file(path)


def _is_internal_host(_whole: str, before: str, host: str, after: str) -> bool:
    first, *_, last = labels = host.lower().split(".")
    if (
        PUBLIC_HOSTS.search(host)
        or not any(map(is_somebody, labels[:-1]))
        or re.match(r"\.?[^\W_]|[(\[-]", after)
    ):
        return False
    if before in ("//", "@") or re.match(r":\d", after):
        return True
    # Without a scheme or a port, `threading.local` and `decl.internal` have the form of a host.
    if (
        before in (".", "/")
        or before.startswith("import")
        or after.startswith(" import")
        or first in CODE_PREFIXES
    ):
        return False
    if last not in ("local", "internal"):
        return True
    named_as_machine = re.search(r"\d|\.(corp|svc|ad)\.|macbook", host.lower()) or first in SERVICES
    return bool(named_as_machine or before or (last == "internal" and ("-" in host or len(labels) > 2)))


def _is_private_address(address: str, after: str) -> bool:
    if re.match(r"\.\d|-\.|/\d\d?\b", after) or TEXTBOOK_ADDRESS.fullmatch(address):
        return False
    try:
        return ipaddress.ip_address(address).is_private
    except ValueError:  # What stands before it makes it a version.
        return False


LABELS = r"(?:[A-Za-z0-9][A-Za-z0-9-]*\.)+"
INTERNAL_ENDING = r"internal|corp|lan|intranet|intra|local|localdomain|home\.arpa|ts\.net"
INTERNAL_MIDDLE = (
    r"(?:internal|corp|intranet|intra|int)\.[a-z0-9-]+\.(?:com|net|org|io|dev|co|cloud|ai|de|co\.uk)"
)

WORK_FOLDERS = "work|clients?|customers?|projects?|code|src|dev|repos|git|workspace"
MOUNTS = "root|Volumes|mnt|media|srv|opt|data|nfs|scratch|gpfs|lustre"
MOUNTS += "|(?:private/)?var/folders|run/media|workspaces?|nas|net|builds|backups?|storage"
MOUNTS += r"|export|volume\d|shared|tank|afs|corp|internal"
HOME = r"(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%|\$env:USERPROFILE)"
PRIVATE_NETWORKS = r"10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01])"

PATH, HOST = "internal path", "internal host"
ABOVE_HOMES = r"(?:/mnt/[a-z]|/cygdrive/[a-z]|/[a-z]|/export|/var|/usr|/System/Volumes/Data)?"

RULES = (
    Rule(PATH, r"/home\d?/|/Users/", rf"{BEFORE}{ABOVE_HOMES}/(?:home\d?|Users)/({NAME})", _is_home),
    Rule(
        PATH,
        r"(?i)[\\/](?:Users|Documents and Settings|home)\\|:/Users/",
        rf"(?i)(?:(?:\b[a-z]:[\\/]+|\s\\)(?:Users|Documents and Settings)|wsl[\w$.\\-]+\\home)[\\/]+({NAME})",
        _is_home,
    ),
    # The folder names under which coding agents keep a project's transcripts.
    Rule(PATH, "-home-|-Users-", r"(?:^|[\s/\\\"'`*>]|C-)-(?:home|Users)-([\w.]+)-\w", is_somebody),
    Rule(PATH, f"/(?:{MOUNTS})/", rf"{BEFORE}/(?:{MOUNTS})/(\.?{NAME}/{REST})", _is_private_folder),
    Rule(PATH, "/(?:srv|opt|Volumes)/", rf"{BEFORE}/(?:srv|opt|Volumes)/({NAME})", _is_private_folder),
    Rule(PATH, "/var/www/", rf"{BEFORE}/var/www/({NAME}/[\w.]{REST})", _is_private_folder),
    Rule(PATH, "/root/", rf"{BEFORE}/root/({NAME}{REST})", _is_private_file),
    Rule(PATH, rf"{HOME}[\\/]", rf"{HOME}[\\/]({NAME}[\\/]\w[\w./\\@-]*)", _is_private_in_home),
    Rule(PATH, r"~[a-z][\w.-]+/", r"(?:^|[\s\"'`(=>*])~([a-z][\w.-]{2,})/\w", is_somebody),
    Rule(PATH, r"\b[A-Za-z]:\\", rf"(?i)\b[a-z]:\\+(?:{WORK_FOLDERS})\\+(\w[\w.-]+)", is_somebody),
    # In a program, `\n`, `\r` and `\t` after a colon are escapes.
    Rule(
        PATH,
        r"\b[C-Z]:[\\/]",
        r"\b[C-Z]:[\\/]([A-Za-mo-qsu-z][\w.-]{2,}(?: \w+)?[\\/]\w[\w./\\-]*)",
        lambda path: not WINDOWS_FOLDERS.match(path) and _is_private_file(path),
    ),
    Rule(PATH, "(?:smb|afp|nfs|cifs)://", r"\b(?:smb|afp|nfs|cifs)://([\w.-]+)/\w", is_somebody),
    Rule(
        PATH,
        r"\\\\\w",
        r"(?:^|[\s\"'`(=*>\x80-\xbf])\\\\([A-Za-z][\w.-]{2,})\\[A-Za-z][\w$-]+",
        lambda host: is_somebody(host) and not re.fullmatch(r"[ux][0-9a-fA-F]+", host),  # Not an escape.
    ),
    Rule(
        HOST,
        rf"\.(?:{INTERNAL_ENDING})\b|{INTERNAL_MIDDLE}",
        r"((//|@|\.|/|\b(?:ssh|ping|curl|host|on|at|via|import) +)?"
        rf"\b((?:{LABELS})?{INTERNAL_MIDDLE}|{LABELS}(?:{INTERNAL_ENDING})))\b([^\xff]{{0,7}})",
        _is_internal_host,
    ),
    Rule(
        HOST,
        rf"\b(?:{PRIVATE_NETWORKS})\.\d+\.\d",
        rf"((?:\d\.|v|==|(?i:version)[ :=\"']*)?\b(?:{PRIVATE_NETWORKS})\.\d+\.\d+)\b([./-]\.?\d+)?",
        _is_private_address,
    ),
)
