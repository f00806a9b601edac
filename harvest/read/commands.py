"""What a command is called, and what its status and git's own output prove: commits, pushes and merges."""

import re

from handoff import forge
from handoff.records.dialogue import Reach
from handoff.records.publication import Project
from harvest.read.turns import Turn

MAY_SHIP = re.compile("push|merge|ommit|create")
"""Nothing here reads the output of a command without one of these."""
MOST_STEPS = 4
STEPS = re.compile(r"&&|\|\||;|\n")
QUOTED = re.compile(r"\"[^\"]*\"?|'[^']*'?|<<(?s:.*)")
NAME = re.compile(r"\s*(?:\w+=\S*\s+)*(?:\S*/)?([a-zA-Z][\w.-]{0,30}(?: [a-z][a-z:-]{1,19}(?!\S)){0,2})")

START = r"(?m)(?:^|[;&|]\s*)"
PUSHES = re.compile(
    START + r"git (?:-C \S+ )?push\b(?![^;&|\n]*(?:--dry-run|--delete|--help|--tags| -[nd]\b| :))"
)
MERGES = re.compile(START + r"(?:gh pr|glab mr|tea (?:pr|pulls?)) merge\b(?![^;&|\n]*--(?:auto|help))")
OPENS = re.compile(r"\b(?:gh pr|glab mr|tea (?:pr|pulls?)) create\b|create_(?:pull|merge)_request")
WENT_WRONG = re.compile(r"(?im)^\W*(?:error|fatal)\b|rejected\]|not mergeable|failed to|nothing to commit")
UPDATED = re.compile(r"(?m)(?:[0-9a-f]\.\.\.?[0-9a-f]+|\[new branch\]) +(\S+) -> (\S+)")
DEFAULT_BRANCHES = ("main", "master", "trunk")
COMMITTED = re.compile(
    r"(?m)^(?:\[([^\s\]]+)[^\]\n]{0,40} (?=\w+\] )|Commit )([0-9a-f]{7,40})\]? ([^\n]{1,300})\n(?!\.\.\.\n)"
)
ADDRESS = re.compile(r"https?://[^\s\"'<>)]+/(?:pulls?|merge_requests)/([0-9]{1,12})\b")
TITLE = re.compile(r"""(?:--title|\s-t)[ =](?:"([^"\n$\\]{1,200})"|'([^'\n]{1,200})')(?!\S)""")
SUBJECT = re.compile(
    r"""\bgit\ commit\b[^\n;&|]*?\ -a?m\ ?
    (?: "\$\(cat\ <<-?'?\w+'?\n([^\n]{1,200})\n
      | "([^"\n$\\]{1,200})(?:"(?!\S)|\n)
      | '([^'\n]{1,200})(?:'(?!\S)|\n) )""",
    re.VERBOSE,
)


def name(command: str) -> str:
    """Such as "npm run lint; git push". Arguments stay behind, since they hold paths and secrets."""
    steps = (NAME.match(step) for step in STEPS.split(QUOTED.sub("''", command.replace("\\\n", " "))))
    names = dict.fromkeys(step[1] for step in steps if step and step[1].split()[0] != "cd")
    return "; ".join(list(names)[:MOST_STEPS])


def reach(run: Turn) -> Reach | None:
    if run.failed or not ("push" in run.text or "merge" in run.text) or WENT_WRONG.search(run.output):
        return None
    command = QUOTED.sub("''", re.sub(r"(?s)<<-?'?(\w+).*?\n\1\b", "", run.text))
    if MERGES.search(command):
        return "merged"
    if PUSHES.search(command) and (updated := UPDATED.findall(run.output)):
        return "merged" if any(remote in DEFAULT_BRANCHES for _, remote in updated) else "pushed"
    return None


def carries(push: Turn, branch: str) -> bool:
    return any(refs[0] == branch or refs == ("HEAD", branch) for refs in UPDATED.findall(push.output))


def commits(run: Turn) -> list[tuple[str, ...]]:
    """The branch, hash and subject of each commit. Without git's own output, only the subject."""
    if "ommit" not in run.text:
        return []
    if reported := [found.groups("") for found in COMMITTED.finditer(f"{run.output}\n")]:
        return reported
    given = not (run.failed or WENT_WRONG.search(run.output)) and SUBJECT.search(run.text)
    return [("", "", "".join(given.groups("")))] if given else []


def pull_request(tool: Turn) -> tuple[str, str] | None:
    """The address and title of one that the call opened."""
    if "create" in tool.text and not tool.failed and OPENS.search(tool.text):
        title, address = TITLE.search(tool.text), ADDRESS.search(tool.output)
        if address and "already exists" not in tool.output:
            return address[0], (title[1] or title[2]) if title else ""
    return None


def pull_request_number(address: str, project: Project) -> str | None:
    """None for one in any repository but the project's listed one."""
    if project.repository:
        return forge.pull_request_number(project.repository, address)
    return found[1] if (found := ADDRESS.match(address)) else None
