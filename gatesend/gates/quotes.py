"""Whether quoted words are verbatim, and whom a sentence credits with them."""

import re

from handoff.records.facts import Speaker
from text import sentences
from text.linking import UNSPACED

NEARBY = 200
EDGE_UNDERSCORES = re.compile(r"(?<!\w)_+|_+(?!\w)")
STRAIGHT = str.maketrans("‘’“”", "''\"\"")
CUT = r"\s*(?:…|\.\.\.)\s*"
LETTER = re.compile(rf"(?!{UNSPACED})[^\W_]")
"""Of a language that puts spaces between words. In the others, nothing shows where a word ends."""
WORD_GOES_ON = re.compile(rf"{LETTER.pattern}|'t\b", re.IGNORECASE)
IN_MARKS = re.compile(
    r"""
      (?!(?<=\d)"\s) "([^"]+)" | [“„]([^“”]+)[”“] | [«»‹]([^«»‹›]+)[«»›] | [「『]([^」』]+)[」』]
    | (?<![\w░])['‘](.+?)['’](?!\w)
    """,
    re.VERBOSE,
)
OPENING_STRAIGHT = re.compile(r'(?<![\w░])(?="([^\s",.;:)][^"]*)(?<!\s)")')
"""A straight mark right before a word. Tried everywhere, so that an unpaired one cannot hide a quote."""
UNPAIRED_MARK = re.compile(r"(?<![\d░])[\"“”„«»「」](?!░)")
"""An unpaired mark. Not one that means inches, or that may belong to a blanked title."""
MACHINE = "machine|agent|assistant|model|bot|ai|claude|codex|gemini|copilot"
SAYS = r"(?:said|says|wrote|writes|asked|asks|replied|replies|told|admitted|conceded|insisted|claimed)"


def is_excerpt(quote: str, source: str, whole_sentences: bool = False) -> bool:
    """Whether `quote` is one unbroken run of `source`, emphasis and the shape of quotation marks aside.

    It may start or stop in mid-word or, with `whole_sentences`, in mid-sentence, only behind an ellipsis.
    """
    wanted, text = _bare(quote), _bare(source)
    words = re.sub(f"^{CUT}|{CUT}$", "", wanted).split()
    if not words:
        return False
    run = r"\s+".join(map(re.escape, words))
    for match in re.finditer(f"(?=({run}))", text):
        start, end = match.span(1)
        if whole_sentences:
            starts, ends = sentences.may_start(text, start), sentences.may_end(text, end)
        else:
            starts, ends = not (start and LETTER.match(text, start - 1)), not WORD_GOES_ON.match(text, end)
        if (starts or re.match(CUT, wanted)) and (ends or re.search(f"{CUT}$", wanted)):
            return True
    return False


def in_marks(prose: str) -> list[tuple[int, int]]:
    """Where the words between quotation marks are."""
    matches = [*IN_MARKS.finditer(prose), *OPENING_STRAIGHT.finditer(prose)]
    return sorted({match.span(match.lastindex or 0) for match in matches})


def words_at(text: str, span: tuple[int, int]) -> str:
    """Without the sentence's own comma or full stop, which is often set inside the marks."""
    marked = text[slice(*span)]
    return marked if marked.endswith("...") else marked.rstrip(",.")


def has_unpaired_mark(prose: str) -> bool:
    return bool(UNPAIRED_MARK.search(IN_MARKS.sub("", prose)))


def speaker_pattern(owner: str) -> str:
    """How a writer names the two, for a pattern that ignores case. `owner` is the owner's name.

    Case does count in that name, so that Mark is not "the mark". A name that both go by means neither.
    """
    names = dict.fromkeys(map(re.escape, [" ".join(owner.split()), *owner.split()[:1]]))
    shared = [name for name in names if re.fullmatch(MACHINE, name, re.IGNORECASE)]
    own = "".join(f"|(?-i:{name})" for name in names if name and name not in shared)
    machine = "".join(f"(?!{name})" for name in shared) + f"(?:{MACHINE})"
    return rf"(?<!\w)(?:(?P<owner>owner{own})|(?P<machine>{machine}))(?!\w)"


def credited(text: str, span: tuple[int, int], owner: str) -> Speaker | None:
    """Who is said to have spoken the quote at `span`, if the grammar leaves no doubt.

    Being named near a quote proves nothing, so every other sentence is left to the model's check.
    """
    before, after = text[: span[0] - 1][-NEARBY:], text[span[1] + 1 :][:NEARBY]
    name = speaker_pattern(owner)
    listener = "(?: (?:the )?" + re.sub(r"\?P<\w+>", "?:", name) + ")?"
    opens_sentence = r"(?:^|[.!?][\"”]? )"
    opens_clause = r"(?:^|[.!?,;:\"”] | (?:and|but) )(?:\w+ )?"
    plain = [
        (rf"{opens_clause}(?:the )?{name}(?: (?:had|then|\w+ly))? {SAYS}{listener}(?: that)?[:,]? $", before),
        (rf"{opens_sentence}(?:the )?{name}: $", before),
        (rf"{name}['’]s $", before),
    ]
    if re.search(f"{opens_sentence}$", before):
        plain += [
            (rf"^,? (?-i:the )?{name} {SAYS}{listener}(?:[.,;]|$)", after),
            (rf"^,? (?-i:{SAYS}) (?:the )?{name}(?:[.,;]|$)", after),
        ]
    for pattern, side in plain:
        if match := re.search(pattern, side, re.IGNORECASE):
            return "owner" if match["owner"] else "machine"
    return None


def _bare(text: str) -> str:
    lines = EDGE_UNDERSCORES.sub("", re.sub("[*`]", "", text).translate(STRAIGHT)).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines).strip()
