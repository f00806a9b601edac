"""Picks the span of a message that is worth quoting, and safe to."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from handoff.facts import Quote, Speaker
from harvest.facts import pasted
from harvest.facts.cue import Cue
from harvest.facts.sentences import Sentence, sentences
from harvest.turns import Turn

Score = Callable[[Sentence], float]
"""How well a sentence serves a purpose. One at zero or below is never the heart of a passage."""

MOST_SENTENCES = 3
COMFORTABLE = 300
LONGEST = 900
TOO_SHORT_ALONE = 70

MACHINE_PATH = re.compile(
    r"""
      (?<![\w.)\]}>*-])/(?:Users|home|root|tmp|var|private|etc|opt|usr|mnt|media|srv|Volumes|Library
          |Applications|workspaces?|nix|proc|run|scratch|data|cygdrive)(?:/|(?<=tmp)\b)
    | ~[\w.-]*[/\\][\w.] | \$\{?HOME\b | %(?:USERPROFILE|(?:LOCAL)?APPDATA)% | \bfile:/
    | (?<!\w)[A-Za-z]:(?:\\|/(?!/)) | \\\\[\w.$-]+\\ | (?<!\w)-(?:Users|home)-\w | \b(?:Users|home)[/\\]\w+[/\\]
    | (?<![\w.)\]}>*/:-])/(?:[\w.@-]+/){2,}[\w@-]+\.[A-Za-z]
    """,
    re.VERBOSE,
)
EMAIL_ADDRESS = re.compile(r"[\w.+-]@[\w-]+(?:\.[\w-]+)*\.[^\W\d]{2}")
ATTACHMENT = re.compile(r"\[(?:Image|Pasted text|Pasted Content)\b")
OFFER = Cue(
    "^(do you )?want me to|would you (like|prefer|rather)|should i|shall (i|we)|let me know|ready (to|for|when)",
    "^if you('d)? (want|like|prefer)|i can (also|now|do|add|make)|happy to|anything else|what would you like",
    "say the word|just let me know|next,? i can",
)
NARRATION = Cue(
    "let me|^((ok|okay|now|next|first|then|so|good|great|perfect),? )*(let's|i'll|i will|i need to|i'm going to)",
    "^((now|next|first),? )?i('m| am) (now |also |just )?[a-z]+ing",
    "^(now )?(checking|running|looking|reading|updating|trying|waiting)",
)
PRAISE = re.compile(
    r"(?i)\W*(?:(?:that['’]s |what )?(?:a |an )?(?:very |really )?(?:good|great|excellent|fair|nice)"
    r"(?: \w+)?|perfect|done|all done|ok(?:ay)?|sure|yes|yeah|yep|right|exactly|got it|understood|found it"
    r"|there it is|interesting|thanks?(?: you)?|(?:ah,? )?you(?:['’]re| are) (?:\w+ )?(?:right|correct))\W*"
)
LEANS_ON_EARLIER = re.compile(
    r"(?i)\W*(?:(?:and|but|so|also|then)\W+)?(?:it|its|they|their|them|these|those|that|which|both|the same"
    r"|otherwise|instead|however|therefore|this(?! (?:pr|branch|commit|repo|project|change|release|session)\b))\b"
)


def size(text: str) -> int:
    """Roughly how many words there are, in scripts with or without spaces."""
    unspaced = (
        0 if text.isascii() else sum("\u2e80" <= c <= "\u9fff" or "\u0e00" <= c <= "\u0eff" for c in text)
    )
    return len(text.split()) + unspaced // 2


def is_filler(text: str) -> bool:
    """Whether a sentence of the machine's only praises, narrates its tool use, or offers more."""
    return bool(PRAISE.fullmatch(text)) or NARRATION.found_in(text) or OFFER.found_in(text)


@dataclass(frozen=True, slots=True)
class Passage:
    quote: Quote
    score: float


class Quoter:
    """Quotes the turns of one conversation."""

    def __init__(self, roots: Sequence[str], is_private: Callable[[str], bool]) -> None:
        folders = sorted({root.rstrip("/\\") for root in roots} - {""}, key=len, reverse=True)
        spellings = "|".join(re.escape(folder) for folder in folders) or "(?!)"
        self._inside_project = re.compile(rf"(?<![\w/.-])(?:{spellings})[/\\](?=\w|\.\w)")
        self._is_private = is_private
        self._read: dict[int, list[Sentence]] = {}

    def sentences(self, turn: Turn) -> list[Sentence]:
        """The prose that the turn's speaker wrote."""
        if id(turn) not in self._read:
            text = pasted.own_words(turn.text) if turn.role == "owner" else turn.text
            self._read[id(turn)] = sentences(text) if turn.role in ("owner", "machine") else []
        return self._read[id(turn)]

    def printable(self, text: str) -> str | None:
        """The text with its project paths relative, or None if it may not be shown."""
        text = self._inside_project.sub("", text)
        barred = MACHINE_PATH.search(text) or EMAIL_ADDRESS.search(text) or self._is_private(text)
        return None if barred else text

    def best(self, turn: Turn, score: Score, answering: bool = False) -> Passage | None:
        """The passage around the best-scoring sentence that can be quoted.

        One that is `answering` is shown beside another quote, which may explain its opening pronoun.
        """
        found = self.sentences(turn)
        scores = [score(sentence) for sentence in found]
        for heart in sorted(range(len(found)), key=lambda index: -scores[index])[:8]:
            if scores[heart] <= 0:
                break
            for first, last in _spans(found, heart, turn.role == "owner", answering):
                text = self.printable(turn.text[found[first].start : found[last].end])
                if text and _reads_as_prose(text):
                    speaker: Speaker = "owner" if turn.role == "owner" else "machine"
                    return Passage(Quote(speaker=speaker, at=turn.at, text=text), scores[heart])
        return None

    def best_of(self, turns: Sequence[Turn], score: Score, answering: bool = False) -> Passage | None:
        passages = [passage for turn in turns if (passage := self.best(turn, score, answering))]
        return max(passages, key=lambda passage: passage.score, default=None)


def _spans(found: list[Sentence], heart: int, by_owner: bool, answering: bool) -> Iterator[tuple[int, int]]:
    """Runs of sentences around the heart that stand alone, the best first."""
    first = heart
    while LEANS_ON_EARLIER.match(found[first].text) and _joins(found, first - 1, first, by_owner):
        if heart - first == MOST_SENTENCES - 1:
            break
        first -= 1
    if LEANS_ON_EARLIER.match(found[first].text) and not answering and not (by_owner and first == 0):
        return
    last = heart
    while last - first < MOST_SENTENCES - 1 and _joins(found, last, last + 1, by_owner):
        so_far = found[last].end - found[first].start
        if so_far > TOO_SHORT_ALONE and found[last + 1].end - found[first].start > COMFORTABLE:
            break
        last += 1
    # The owner's sentences are few, and a short one seldom makes sense without those before it.
    while by_owner and last - first < MOST_SENTENCES - 1 and _joins(found, first - 1, first, by_owner):
        if found[last].end - found[first - 1].start > COMFORTABLE:
            break
        first -= 1
    for end in range(last, heart - 1, -1):
        if not _ends_in_colon(found[end].text):
            yield first, end
    if (end := _end_of_what_is_introduced(found, heart)) > heart:
        yield first, end
    if first < heart and (answering or not LEANS_ON_EARLIER.match(found[heart].text)):
        yield heart, heart


def _joins(found: list[Sentence], earlier: int, later: int, by_owner: bool) -> bool:
    if earlier < 0 or later >= len(found):
        return False
    one, other = found[earlier], found[later]
    same_block = one.block == other.block
    next_paragraph = other.block == one.block + 1 and not (one.listed or other.listed)
    if by_owner:
        return same_block or next_paragraph
    needs_more = len(one.text) < TOO_SHORT_ALONE
    return (same_block or (next_paragraph and needs_more)) and not is_filler(other.text)


def _end_of_what_is_introduced(found: list[Sentence], lead_in: int) -> int:
    """Where the sentence, or the whole short list, that follows a colon ends."""
    if not _ends_in_colon(found[lead_in].text):
        return lead_in
    end = lead_in
    while end + 1 < len(found) and found[end + 1].block <= found[end].block + 1:
        if not found[end + 1].listed:
            return end + 1 if end == lead_in else end
        end += 1
        if end - lead_in > MOST_SENTENCES:
            return lead_in
    return end


def _ends_in_colon(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def _reads_as_prose(text: str) -> bool:
    if len(text) > LONGEST or _ends_in_colon(text) or ATTACHMENT.search(text) or "```" in text:
        return False
    words = re.sub(r"`[^`]*`|https?://\S+|\]\([^)]*\)", "", text)
    return sum(character.isalpha() for character in words) >= max(2, len(text) // 5)
