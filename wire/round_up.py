"""The built-in writer: each story's own headline and opening, linked and credited. It adds no claim."""

from compose.issue_markup import inline
from handoff import quoting
from handoff.quoting import Piece
from handoff.wire import Digest, Story
from handoff.writing import Draft

LONGEST_OPENING = 200


def write(digest: Digest) -> Draft:
    headline = f"# Round-up: {_text(digest.stories[0].reports[0].headline)}"
    return Draft(markdown="\n\n".join([headline, *map(_paragraph, digest.stories)]) + "\n")


def _paragraph(story: Story) -> str:
    lead, *others = story.reports
    opening = quoting.plain(quoting.shortened([Piece(lead.excerpt)], LONGEST_OPENING))
    says_more = opening and not lead.headline.startswith(opening.rstrip(".…"))
    sentences = [
        f"{_text(lead.publisher)}: “{_text(opening)}”" if says_more else f"From {_text(lead.publisher)}."
    ]
    if also := dict.fromkeys(other.publisher for other in others if other.publisher != lead.publisher):
        sentences.append(f"Also reported by {_text(', '.join(also))}.")
    citations = "".join(f"[^{report.id}]" for report in story.reports)
    return f"[{_text(lead.headline)}]({lead.url})\\\n{' '.join(sentences)} {citations}"


def _text(words: str) -> str:
    return inline([Piece(words)])
