"""What a git remote's address says about its place on the web."""

import re

REMOTE = re.compile(
    r"""(?: (?P<web>https?)://(?:.*@)?(?P<site>[\w.-]+(?::\d+)?)/
          | (?:ssh|git|git\+ssh)://(?:.*@)?(?P<ssh>[\w.-]+)(?::\d+)?/
          | (?:[^/]*@)?(?P<scp>[\w.-]+\.\w+):/?
        )(?P<path>[\w~][\w.~/%-]*?)(?P<suffix>\.git)?/?(?:[?\#].*)?""",
    re.VERBOSE,
)


def public_address(remote: str) -> str:
    """Where a stranger would clone it from, with no login. Empty for a remote that is not on the web."""
    if not (match := REMOTE.fullmatch(remote)):
        return ""
    if match["web"]:  # It is known to work as it is spelled.
        return f"{match['web']}://{match['site']}/{match['path']}{match['suffix'] or ''}"
    return f"https://{match['ssh'] or match['scp']}/{match['path']}"


def pages_address(remote: str) -> str:
    """Where GitHub Pages serves it. Empty for any other host."""
    if not (match := re.fullmatch(r"https://github\.com/([^/]+)/([^/]+?)(\.git)?", public_address(remote))):
        return ""
    site = f"{match[1].lower()}.github.io"
    return f"https://{site}/" + ("" if match[2].lower() == site else f"{match[2]}/")
