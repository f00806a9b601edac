"""What the owner has said to keep quiet, and which work that covers.

Only unmistakable wording is matched here, before any model sees the session. The chooser judges the rest.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from handoff.records.harvest import Embargo
from harvest.read.topics import topic
from harvest.read.turns import Conversation, key_of

TRUNKS = frozenset({"", "HEAD", "main", "master", "trunk", "develop", "dev"})
# In lower case, and each branch opens with a letter: that is several times as fast as IGNORECASE.
ASKS_FOR_SILENCE = re.compile(
    r"""
    \b(?:
        off[\s-]+(?:the[\s-]+)?record\b(?!\s+(?:type|struct|object|class))
      | otr: | under\s+embargo | nda\b | not\s+for\s+publication
      | (?:is|stays|it['’]s|this|as|strictly)\s+confidential\b
      | keep\s+(?:this|that|it)\s+(?:quiet|secret|between\s+us|under\s+wraps)
      | (?:out\s+of|off)\s+(?:the|my|to\w+['’]?s)\s+(?:newsletter|digest)
    )
    | n(?:['’]?t|(?<!\wn)(?:ot|ever))(?:                                          # Not, never or n't
        \s+(?:publish|share|announce|mention|write\s+about)\s+(?:any\s+of\s+)?(?:this|that|it)
          (?=\s*(?:[^\w\s]|$|yet|publicly|until|anywhere))
      | \s+(?:yet\s+)?(?:ready\s+to\s+announce|(?:to\s+be|been)\s+announced|public\s+yet|tell\s+anyone)
      | \b[^.\n]{0,30}\bin\s+(?:the|my|to\w+['’]?s)\s+(?:newsletter|digest)
    )
    | vertraulich | confiden(?:tiel|cial) | オフレコ | 不要公[开開] | не\s+для\s+публикации
    """,
    re.VERBOSE,
)
NOT_A_SUBJECT = topic(
    "record announce public publish share mention tell quiet secret confidential embargo wraps newsletter "
    "digest write leave between launch week month ready nightdesk tomorrow tonight stays isn hasn dont"
)
SENTENCE = re.compile(r"[^.!?\n]+")


def asks_for_silence(text: str) -> bool:
    return bool(ASKS_FOR_SILENCE.search(text.casefold()))


def declared_in(conversation: Conversation, lifted: Mapping[str, datetime]) -> Embargo | None:
    """`lifted` gives, by session, the time of the last remark that the owner has taken back."""
    said = [turn for turn in (*conversation.turns, *conversation.elsewhere) if turn.role == "owner"]
    since = lifted.get(conversation.key)
    remarks = [turn for turn in said if not (since and turn.at <= since) and asks_for_silence(turn.text)]
    if not remarks:
        return None
    sentences = (each for remark in remarks for each in SENTENCE.findall(remark.text))
    subjects = (topic(each) - NOT_A_SUBJECT for each in sentences if asks_for_silence(each))
    return Embargo(
        conversation=conversation.key,
        project=conversation.project,
        branch=conversation.branch,
        subjects=tuple(dict.fromkeys(map(frozenset, subjects))),
        request=frozenset(_request(conversation)),
        at=max(remark.at for remark in remarks),
    )


def covers_session(embargoes: Iterable[Embargo], conversation: Conversation) -> bool:
    """Whether one was declared in it, in a session whose plan it carries out, or on its feature branch."""
    on_branch = (conversation.project, conversation.branch) if conversation.branch not in TRUNKS else None
    keys = conversation.key, *(key_of(turn.planned_in) for turn in conversation.turns if turn.planned_in)
    return any(each.conversation in keys or (each.project, each.branch) == on_branch for each in embargoes)


def first_mention(embargoes: Sequence[Embargo], conversation: Conversation) -> datetime | None:
    """When the owner first took up what one of them names, or the request that its session began with."""
    if not embargoes:
        return None
    request = _request(conversation)
    for each in embargoes:
        shared, shorter = len(each.request & request), min(len(each.request), len(request))
        if each.project == conversation.project and shared >= max(2, shorter / 2):
            return conversation.turns[0].at
    subjects = [subject for each in embargoes for subject in each.subjects if subject]
    every_stem = set().union(*subjects)
    for turn in conversation.turns:
        stems = (turn.role == "owner" or turn.planned_in is not None) and topic(turn.text) & every_stem
        if stems and any(len(subject & stems) >= min(len(subject), 2) for subject in subjects):
            return turn.at
    return None


def _request(conversation: Conversation) -> set[str]:
    requests = (topic(turn.text[:300]) - NOT_A_SUBJECT for turn in conversation.turns if turn.role == "owner")
    return next((request for request in requests if len(request) > 1), set())
