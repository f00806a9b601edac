"""What anyone can fetch from the listed repositories without a login."""

from handoff.publication import ProjectName, WebAddress
from handoff.record import Line, Part


class Repository(Part):
    project: ProjectName
    url: WebAddress
    head: Line
    """The default branch's commit."""
    files: tuple[str, ...] = ()
    """The regular files at `head`."""
    commits: tuple[Line, ...] = ()
    """Those of the commits asked about that are public, as full hashes."""
    pull_requests: tuple[Line, ...] = ()
    """Likewise, by number."""
