"""An entry, or a week of them, as an email in plain text and HTML, small enough that Gmail shows it all."""

import binascii
import bisect
import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import css_inline
from markupsafe import Markup

from handoff.reasons import failure
from handoff.records.mail import Letter
from handoff.records.publication import Publication
from handoff.records.site import LetterRequest
from publish.render import templating
from publish.render.prose import Prose
from publish.render.story import ParsedEntry, citations
from text.linking import clickable

MAX_ENCODED_BYTES = 90_000
"""Both parts together. Gmail clips a message near 102 KB, which hides the footer on unsubscribing."""
WORD = re.compile(r"[^\s<>\"`()“”]+")


class Printed(NamedTuple):
    """As much of one entry as the email holds."""

    story: ParsedEntry
    headline: str
    page: str
    html: Markup
    text: str
    cut: bool
    cited: list[str]


def write(mailing: LetterRequest) -> Letter:
    """Each story whole if they fit. Otherwise as many blocks of each as do, and a link to the rest."""
    stories = [ParsedEntry(entry) for entry in (*mailing.earlier, mailing.entry)]
    most = max(len(story.blocks) for story in stories)
    with_blocks = partial(_with_blocks, mailing, stories)
    if _fits(letter := with_blocks(most)):
        return letter
    too_many = bisect.bisect_left(range(most), True, key=lambda count: not _fits(with_blocks(count)))
    if too_many == 0:
        raise failure("render.long_settings")
    return with_blocks(too_many - 1)


def defang(text: str, names: Collection[str] = ()) -> str:
    """Mail programs link any address, even one that is only quoted. `names` are the projects' own."""

    def broken(word: re.Match[str]) -> str:
        if word[0].rstrip(".,:;") in names or not clickable(word[0]):
            return word[0]
        return re.sub(r":(?=//)|\.(?=\w)", r"[\g<0>]", word[0])

    return WORD.sub(broken, text)


def _with_blocks(mailing: LetterRequest, stories: Sequence[ParsedEntry], count: int) -> Letter:
    publication = mailing.publication
    printed = [_printed(story, publication, count) for story in stories]
    subject = printed[-1].headline + f" (and {len(mailing.earlier)} more)" * bool(mailing.earlier)
    context = {
        "publication": publication,
        "subject": subject,
        "printed": printed,
        "is_digest": mailing.is_digest,
        "for_owner": mailing.for_owner,
        "corrections": [(each, defang(each.text)) for each in mailing.corrections],
        "counts": mailing.tally,
        "also": [(day, publication.link(str(day))) for day in mailing.also],
    }
    text = templating.render("review.txt" if mailing.for_owner else "letter.txt", **context)
    html = css_inline.inline(templating.render("letter.html", **context))
    return Letter(kind="issue", subject=subject, text=text, html=html)


def _printed(story: ParsedEntry, publication: Publication, count: int) -> Printed:
    blocks, page = story.blocks[:count], publication.link(story.entry.slug)
    cut = count < len(story.blocks)
    while cut and blocks and blocks[-1].type == "heading":
        blocks.pop()
    unlinked = partial(defang, names=[project.name for project in story.entry.projects])
    prose = Prose(story, publication, publication.url, page, unlinked)
    cited = [name for name in dict.fromkeys(citations(blocks)) if name in story.numbers]
    return Printed(story, unlinked(story.headline), page, prose.html(blocks), prose.text(blocks), cut, cited)


def _fits(letter: Letter) -> bool:
    return _encoded_size(letter.text) + _encoded_size(letter.html or "") <= MAX_ENCODED_BYTES


def _encoded_size(text: str) -> int:
    """The larger of quoted-printable and base64 (RFC 2045 §6.7, §6.8), with CRLF line ends."""
    data = text.replace("\n", "\r\n").encode()
    return max(len(binascii.b2a_qp(data)), (len(data) // 57 + 1) * 78)
