"""The owner's phone, through ntfy."""

from typing import Annotated

from pydantic import StringConstraints

from handoff.publication import WebAddress
from handoff.record import Part

Topic = Annotated[str, StringConstraints(pattern=r"^[-_A-Za-z0-9]{1,64}$")]


class Ntfy(Part):
    server: WebAddress = "https://ntfy.sh"
    topic: Topic
    taps: Topic
    """The topic that buttons post to, and Nightdesk polls."""
