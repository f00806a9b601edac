"""The built-in writer: each story's own headline and opening, linked and credited. It adds no claim."""

import re

from compose.issue_markup import inline
from handoff import quoting
from handoff.quoting import Piece
from handoff.wire import Digest, Report, Story
from handoff.writing import Draft

LONGEST_OPENING = 200
BARE_VERSION = re.compile(r"(?i)((release|version) )?v?\d\S*")


def write(digest: Digest) -> Draft:
    headline = f"# Round-up: {_headline(digest.stories[0].reports[0])}"
    return Draft(markdown="\n\n".join([headline, *map(_paragraph, digest.stories)]) + "\n")


def _paragraph(story: Story) -> str:
    # One more source shows that it is corroborated, and keeps the round-up short enough for one push.
    lead, *others = story.reports[:2]
    opening = quoting.plain(quoting.shortened([Piece(lead.excerpt)], LONGEST_OPENING))
    says_more = opening and not lead.headline.startswith(opening.rstrip(".…"))
    sentences = [
        f"{_text(lead.publisher)}: “{_text(opening)}”" if says_more else f"From {_text(lead.publisher)}."
    ]
    sentences += [
        f"Also in {_text(other.publisher)}." for other in others if other.publisher != lead.publisher
    ]
    citations = "".join(f"[^{report.id}]" for report in (lead, *others))
    return f"[{_headline(lead)}]({lead.url})\\\n{' '.join(sentences)} {citations}"


def _headline(report: Report) -> str:
    """A feed of releases gives no more than "v2.1.0"."""
    is_bare = BARE_VERSION.fullmatch(report.headline)
    return _text(f"{report.publisher} {report.headline}" if is_bare else report.headline)


def _text(words: str) -> str:
    return inline([Piece(words)])
