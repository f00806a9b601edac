"""How well a sentence states a goal, a finding, a reason, a choice or a loose end.

Wording only adds to a score that position gives, so text in any language is still quoted.
"""

import re

from harvest.facts.cue import Cue
from harvest.facts.passages import OFFER, is_filler, size
from harvest.facts.sentences import Sentence

ASKS = Cue(
    "(can|could|would) (you|we)|(i|we)('d| would)? (want|need|like)|let's|please|help me|should|how (do|can|would)",
    "^(add|fix|make|build|implement|create|write|refactor|remove|change|update|move|find|review|investigate)",
    "why|broken|fails?|failing|bug|goal|problem",
)
CHORE = Cue(
    "^((ok|okay|yes|yeah|now|please|and|then|great|cool|can you|can we|let's),? )*"
    "(commit|push|pull|rebase|merge|checkout|check out|switch to|continue|go ahead|proceed|retry|try again"
    "|run (it|the tests|tests|lint)|do it|lint|stash|(create|open|make) (a |the )?(new |draft )?(pr|branch|pull))",
    "^(hi|hello|hey|thanks|thank you)",
)
DIAGNOSES = Cue(
    "root cause|culprit|smoking gun|(the|likely|real|actual) (problem|issue|cause|bug|trigger|reason) (is|was)",
    "caused by|is (likely |probably )?the (cause|trigger|problem|bug)|turn(s|ed) out|most likely cause",
)
REPORTS = Cue(
    "now|no longer|instead of|fixed|fixes|added|replaced|removed|implemented|changed|moved|switched|rewrote",
    "updated|created|refactored|renamed|built|works|the fix|so that|the answer|bottom line|in short",
)
HOUSEKEEPING = Cue(
    "^(committed|pushed|branch|commit|logged|staged|working tree|verification|validation|verified|i ran|ran)",
    "(tests?|checks?|lint|build|ci|suite)( [a-z]+){0,3} (pass|passes|passed|passing|green|clean|succeeds)",
    "(committed|pushed) (as|to|and|it)|worktree is clean|untracked|uncommitted|here's (a |the )?summary|^here('s| is| are)",
)
EXPLAINS = Cue("because|since|so that|the reason|that's why|which means|otherwise|to avoid|avoids|that way")
WEIGHS = Cue(
    "trade-?offs?|downside|drawback|at the (cost|expense|price) of|the catch|in exchange|rather than|instead of",
    "(simpler|safer|cheaper|faster|slower|cleaner|better|easier|harder)…(but|than|because)|but (it )?(costs|requires|adds|means|loses|will)",  # noqa: E501
    "i('d| would)? (recommend|prefer|lean|suggest|chose|go with)|my recommendation|not worth|overkill",
)
CHOOSES = Cue(
    "let's (go with|use|keep|drop|stick|not|skip|leave|remove|just|do (option|that|the)|switch|stay|see if)",
    "(go|going|stick) with|i('d| would)? (prefer|rather)|(i|we)('ve| have)? decided|instead|rather than",
    "we('ll| will| should) (use|keep|drop|go|not|just|only)|i think we (should|can|need)|option [a-d1-4]",
)
DECLINES = Cue(
    "^(no|nope|nah)[,.]? (don't|do not|let's|keep|leave|just|we|i|use)|(i|we) (don't|do not) (want|need|like)",
    "^(don't|do not) [a-z]+|leave (it|that|them)|not (now|worth)|no need|too much|overkill|over-?engineer[a-z]*",
)
GIVES_UP = Cue(
    "never ?mind|forget (it|that|about)|(scrap|abandon|shelve|park|drop|revert|undo) (it|this|that|all|everything|the (whole|idea))",  # noqa: E501
    "give up|giving up|not worth (it|doing|pursuing)|let's not (do|bother)",
)
LOOSE_END = Cue(
    "open question|(still|remains?) (unclear|unknown|open|unexplained|fails|failing|broken|untested|needs)",
    "(i|we) (don't|do not|still don't) know|not (yet )?(sure|clear|known) (why|whether|if|what|how)",
    "i (couldn't|could not|haven't|have not|didn't|did not|wasn't able to) (yet )?(verif|reproduc|test|confirm|fix|find|run)[a-z]*",  # noqa: E501
    "(not|n't) (yet |been )+(fixed|tested|verified|implemented|handled)|unresolved|remaining (issue|gap|risk|problem)",
    "known (issue|limitation)|one caveat|needs? (more|further) investigation",
)
CODE = re.compile(r"`[^`]*`|\]\([^)]*\)|https?://\S+")


def substance(sentence: Sentence) -> float:
    """Up to 1 for a full sentence of plain words, and 0 for a fragment."""
    words = size(CODE.sub("", sentence.text))
    if words < 4:
        return 0
    plainness = words / max(words, size(sentence.text) + sentence.text.count("`") / 2)
    return min(words, 12) / 12 * plainness * (0.6 if len(sentence.text) > 400 else 1)


def _statement(sentence: Sentence) -> float:
    """The substance of something that the machine asserts."""
    if sentence.text.endswith(("?", "？")) or is_filler(sentence.text):
        return 0
    is_whole = sentence.text.rstrip('*_)"”').endswith((".", "!", "。", "！"))
    return substance(sentence) * (1 if is_whole else 0.5) * (0.7 if sentence.listed else 1)


def goal(sentence: Sentence) -> float:
    if CHORE.found_in(sentence.text) and size(sentence.text) < 14:
        return 0
    return substance(sentence) * (1 + ASKS.found_in(sentence.text)) / (1 + sentence.start / 400)


def finding(sentence: Sentence) -> float:
    text = sentence.text
    weight = 1 + 1.5 * DIAGNOSES.found_in(text) + 0.6 * REPORTS.found_in(text)
    if HOUSEKEEPING.found_in(text):
        weight *= 0.3
    return _statement(sentence) * weight / (1 + sentence.start / 1200)


def diagnosis(sentence: Sentence) -> float:
    announced = DIAGNOSES.found_in(sentence.text) or DIAGNOSES.found_in(sentence.heading)
    return _statement(sentence) if announced else 0


def reason(sentence: Sentence) -> float:
    weight = EXPLAINS.found_in(sentence.text) + 1.5 * WEIGHS.found_in(sentence.text)
    return weight and weight * _statement(sentence)


def owners_reason(sentence: Sentence) -> float:
    return substance(sentence) if EXPLAINS.found_in(sentence.text) else 0


def choice(sentence: Sentence) -> float:
    if sentence.text.endswith("?") or CHORE.found_in(sentence.text):
        return 0
    weight = CHOOSES.found_in(sentence.text) + 1.5 * DECLINES.found_in(sentence.text)
    return weight * substance(sentence) * (1 + EXPLAINS.found_in(sentence.text))


def loose_end(sentence: Sentence) -> float:
    return (
        substance(sentence) if LOOSE_END.found_in(sentence.text) and not OFFER.found_in(sentence.text) else 0
    )
