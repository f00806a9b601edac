"""The gates on what a draft says happened: who was right, how a thread ended, and what was withdrawn."""

import re
from collections.abc import Sequence
from itertools import takewhile

from gatesend.gates import quotes
from gatesend.gates.checks import Fault, Faults
from gatesend.gates.issue_draft import IssueBlock, IssueDraft
from handoff.records.facts import EndState, Fact
from text import labels, quoting

SUCCESSES: dict[str, set[EndState]] = {
    "merged": {"merged"},
    "shipped|released|deployed|went live": {"merged", "pushed"},
    "pushed(?! (?:back|for|on)\\b)": {"merged", "pushed", "pull_request_open"},
    "(?<!\\ba )fixed|solved|resolved": {"merged", "pushed", "pull_request_open", "finished"},
}
"""The words that claim success, and the end states that support each."""
LABELLED = re.compile(rf"outcome:\s*(?:committed|{'|'.join(labels.STATES.values())})\b", re.IGNORECASE)
HEDGE = re.compile(
    r"(?:\b(?:not|never|no|nothing|nor|neither|yet|until|before|once|if|whether|unless|without|be)|n['’]t)"
    r"(?:\s+\w+){0,3}\s+$",
    re.IGNORECASE,
)
JUDGED = (
    r"(?:\s+(?:was|were|is|are|proved|turned out(?: to be)?|had (?:been|it)|got it))(?:\s+(?:both|\w+ly))?"
    r"\s+(?P<negated>not\s+)?(?:(?P<right>right|correct)|wrong|mistaken|incorrect)\b"
)
NO_DISPUTE = "No cited fact is a dispute, so give no verdict."
WITHDRAWN = re.compile(
    r"wrong turn|withdr[ae]w|retract|supersed|false (?:lead|start)|dead end", re.IGNORECASE
)


def verdicts(draft: IssueDraft) -> Faults:
    names = quotes.speaker_pattern(draft.material.publication.owner)
    claim = re.compile(rf"(?:{names}|\b(?P<pair>both|neither)(?: of them)?){JUDGED}", re.IGNORECASE)
    called = (quoting.plain(quoting.pieces(labels.owner_name(draft.material.publication))), "the owner")
    for block in draft.blocks:
        disputes = [fact for fact in block.facts if fact.kind == "dispute"]
        lines = [labels.verdict(fact, name)[0] for fact in disputes for name in called]
        other_bases = set(labels.BASES.values()) - {labels.verdict(fact)[1] for fact in disputes}
        has_other_basis = any(each in block.text for each in other_bases)
        is_copied = block.text.startswith(tuple(lines)) and not has_other_basis
        all_agree = all(_agrees(match, block) for match in claim.finditer(block.own_words))
        if (block.is_verdict and not is_copied) or not all_agree:
            cure = f"The cited verdict is: {lines[0]}" if lines else NO_DISPUTE
            yield Fault("a verdict that no cited dispute gives", cure, block)


def end_states(draft: IssueDraft) -> Faults:
    for block in draft.blocks:
        states = {thread.state for thread in block.threads if thread.state}
        lines = sorted({line for thread in block.threads for line in labels.outcomes(thread)})
        cure = f"The cited facts give: {' '.join(lines) or 'no outcome.'}"
        is_bare = states <= set(labels.AT_LEAST) and not LABELLED.match(block.text)
        is_true = len(states) == 1 and (is_bare or block.text.startswith(tuple(lines)))
        if block.is_outcome and not is_true:
            cure += " Copy the line, and cite one thread."
            yield Fault("an outcome line that is not its thread's", cure, block)
            continue
        for words, supporting in SUCCESSES.items():
            for match in re.finditer(rf"\b(?:{words})\b", block.own_words, re.IGNORECASE):
                if not states & supporting and not HEDGE.search(block.own_words[: match.start()][-80:]):
                    drop = f'Drop "{match[0]}". {cure}'
                    yield Fault("a success that the facts do not give", drop, block)


def wrong_turns(draft: IssueDraft) -> Faults:
    lead_in: IssueBlock | None = None
    for position, block in enumerate(draft.blocks):
        if block.kind != "quote":
            lead_in = block
        for fact in (fact for fact in block.facts if fact.superseded):
            is_said = lead_in and WITHDRAWN.search(lead_in.text)
            is_shown = _is_answered(fact, draft.blocks[position:])
            if not lead_in or lead_in.is_outcome or not (is_said or is_shown):
                cure = f"[^{fact.id}] was later withdrawn. Go on to what undid it, before the outcome."
                yield Fault("a superseded conclusion is given as true", cure, block)
            elif fact.thread not in draft.told:
                cure = f"Add the outcome line of the thread of [^{fact.id}], or leave that fact out."
                yield Fault("a wrong turn is told without its outcome", cure, block)


def _is_answered(claim: Fact, following: Sequence[IssueBlock]) -> bool:
    """Whether the same section goes on to something that was said after the claim, and not withdrawn."""
    section = takewhile(lambda block: not (block.is_heading or block.is_outcome), following)
    return any(
        fact.thread == claim.thread and not fact.superseded and fact.quotes[-1].at > claim.quotes[-1].at
        for block in section
        for fact in block.facts
        if fact.quotes
    )


def _agrees(claim: re.Match[str], block: IssueBlock) -> bool:
    given = {fact.who_was_right for fact in block.facts}
    right = bool(claim["right"]) != bool(claim["negated"])
    if claim["pair"]:
        return ("both" if (claim["pair"].lower() == "both") == right else "neither") in given
    one, other = ("owner", "machine") if claim["owner"] else ("machine", "owner")
    if right:
        return bool(given & {one, "both"})
    return bool(given & {other, "neither"}) or (one == "machine" and any(f.superseded for f in block.facts))
