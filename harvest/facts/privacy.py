"""What must stay out: work that is off the record, and vulnerabilities that are not fixed."""

import re
from collections.abc import Sequence

from harvest.facts.cue import Cue
from harvest.facts.threads import Work
from harvest.facts.topics import topic
from harvest.turns import Commit, Conversation

NEGATION = "(do not|don't|never|not|won't|can't|cannot|shouldn't|mustn't|no|avoid|rather not|nobody|no one)"
OUTLET = (
    "(the |my |our |any |today's |tonight's |tomorrow's )?(daily |nightly |public )?"
    "(newsletter|digest|nightdesk|write-?up|blog|dev ?log|archive|(daily|nightly|today's|tonight's) issue)"
)
AUDIENCE = "(anyone|anybody|the public|readers|subscribers|customers|the press|outsiders|the world)"
THIS = "(this|that|it|these|those|any of (this|that|it)|all of (this|that|it)|anything|everything)"
TELL = (
    "(share|shared|sharing|publish|published|publishing|mention|mentioned|post|tweet|reveal|revealed"
    "|talk about|write about|discuss|tell)"
)

OFF_THE_RECORD = Cue(
    "off(-| )(the(-| ))?record|not (for|on) the record|not for (publication|the public|sharing|attribution)",
    "embargo(ed)?|unannounced|under wraps|hush(-| )hush|top secret|in stealth|stealth mode",
    "on the down(-| )low",
    "(under|signed|covered by|have|there's) (an? |the |our )?nda|nda'd|in confidence",
    "for (your|my|our) eyes only",
    "between (us|ourselves|you and me)( only|[,.:;!] ?[a-z]+| for now)",
    "(stays?|just|strictly|keep…) between (us|you)",
    f"{NEGATION}…(announc[a-z]+|publici[sz][a-z]+|disclos(e|ed|ing)|go(ing)? public|made public)",
    "(before|until|till|once|when) (we|i|it's|it is|they|the) "
    "(official(ly)? |public(ly)? )?(announc[a-z]+|go public)",
    "(hasn't|haven't|isn't|aren't)…(announced|disclosed|made public)|yet to (be )?announced?",
    "(not|isn't|aren't) (yet )?public (yet|knowledge|info(rmation)?|until)|not yet public",
    f"{THIS}('s| is| are)( still)? ?(not|n't) (meant to be |for the )?public",
    f"{NEGATION} ([a-z]+ ){{0,4}}{TELL}…(publicly|in public|externally|outside (the|our|this) "
    "(team|company|room))",
    f"{NEGATION} ([a-z]+ ){{0,4}}{TELL} ([a-z-]+ ){{0,5}}(yet|anywhere|until|till|before (the )?launch)",
    f"{NEGATION} ([a-z]+ ){{0,3}}{TELL} ({THIS} )?((with|to) )?{AUDIENCE}",
    f"{NEGATION} (share|publish|write about|blog about|tweet|post about|talk about|report on) {THIS}",
    f"{NEGATION} write {THIS} up|not to be (shared|published|mentioned|repeated|quoted)|don't quote me",
    f"{NEGATION} ([a-z]+ ){{0,2}}(put|include|want|appear|go|end up|cover|belong|{TELL})…"
    f"(in|into|on) {OUTLET}",
    f"(out of|not for|(exclude|omit|hide|drop|strike)…from|skip…(in|for)) {OUTLET}",
    f"(keep|leave) {THIS}( one| all)? (out of|off) "
    "(the |any |today's )?(public|issue|log|summary|report|books)",
    "(leave|keep|skip|exclude|omit) this (whole )?(thread|session|conversation|chat|work)( out)?",
    "(can't|cannot|mustn't|must not|shouldn't|should not) (be|become|get) (public|known|leaked)|shh+",
    f"{NEGATION} (let|want) {THIS} (to )?(get out|leak|be(come)? (public|known)|public|published|out there)",
    "^(do not|don't) (publish|share)( please)?(\\z|[.!:,]+ ?[a-z]*)|private(:| -| note)( [a-z]+)",
    "(is|it's|are|remains?|stays?) (still )?(a )?(secret|private|internal|surprise) (until|till|for now)",
    "(secret|stealth) (project|feature|launch)|(nobody|no one) (outside|else)…knows?",
    f"keep {THIS}( [a-z-]+){{0,3}} (quiet|confidential|secret|a secret|to "
    "(yourself|ourselves)|under your hat)",
    f"keep {THIS}( one| all| work| thread| session| conversation)? (private|internal)",
    "keep (quiet|a lid) (about|on)",
    "keep…(quiet|private|internal|secret) (for now|until|till)",
    "(is|are|it's|that's|stays?|remains?|strictly|highly) (still |all )?confidential",
    "^confidential|^internal only",
    "^(this|it|that)('s| is) (still )?(a secret|a surprise|internal only|private for now)",
    "this (conversation|session|thread|chat|work|one) (is|stays) (private|secret|internal)",
    "(nobody|no one)…(should|can|must|may|to) (know|hear|find out)",
    f"{NEGATION} want {AUDIENCE}…(know|hear|find out)",
    "(not|n't) (get out|leave this (room|chat|conversation))",
    "hold off (on )?(announcing|sharing|publishing|telling)",
    "not ready to (be )?(share|talk about|go public|tell|reveal)[a-z]*|say nothing about|not a word",
    "vertraulich|inoffiziell|unter uns|nicht…(veröffentlichen|ankündigen|öffentlich)|confidentiel(le)?",
    "entre nous",
    "(ne|n') ?pas (annoncer|publier|divulguer)|confidencial|extraoficial",
    "no (lo )?(anuncies|publiques|anunciar)",
    unspaced="オフレコ|未発表|社外秘|内緒|公開しないで|不要公开|不要公開|暂不公开|保密|비공개"
    "|не для (публикации|печати)|конфиденциальн|не анонсир|não (divulg|anunci|publi)",
)
VULNERABILITY = Cue(
    "vulnerab(le|ility|ilities)|exploit(able|ed)|zero(-| )day|0(-| )?day|cve-[0-9]+|ghsa-[a-z0-9]+",
    "security (hole|flaw|bug|issue|problem|risk|gap|finding|incident|advisory|weakness)s?",
    "(sql|command|shell|code|header|template|ldap|prompt) injection|sqli|xss|csrf|ssrf|xxe|rce|idor",
    "(remote|arbitrary) (code|command) execution|(path|directory) traversal|privilege escalation",
    "account takeover",
    "(auth|authentication|authori[sz]ation|login|sandbox|permission) (bypass|escape)",
    "bypass(es)? (the )?(auth[a-z]*|login)",
    "an? (attacker|malicious [a-z]+|unauthenticated [a-z]+) (can|could|may|is able)",
    "(lets|allows) (an )?attackers?",
    "(anyone|any user|anybody) (can|could)…(other (user|people|customer|tenant)|another "
    "(user|customer|tenant)|without (auth|logg|a password))[a-z]*",
    "(leaks?|leaking|exposes?|exposing)…(passwords|password hashes|credentials|session tokens|other users')",
    "(reachable|accessible|readable|callable) without (any )?(auth[a-z]*|logging in|a login)",
    "unauthenticated access",
    "sicherheitslücke|vulnerabilidade?",
    unspaced="脆弱性|漏洞|취약점|уязвимост|vulnérabilit|faille de sécurité",
)
ONLY_GUARDS = Cue(
    "(no|not|isn't|aren't|zero|0|without|never) "
    "([a-z]+ ){0,2}(vulnerab|security|exploit|xss|sql|injection)[a-z]*",
    "(prevents?|preventing|avoids?|guards? against|protects? against|protection|safe from|to stop|mitigates)",
    "(check|checks|look|scan|review|audit|test)(ing)?…for",
    "(csrf|xss) (token|middleware|cookie|header|filter)s?",
)
LACKS_A_GUARD = Cue(
    "(no|missing|lacks?|without)…(protection|token|check|escaping|saniti[sz][a-z]+)|(i|we|and) found "
    "(an?|one|two)"
)
STILL_OPEN = Cue(
    "unfixed|unpatched|(not|n't) (yet |been |fully )*(fix|patch|address)(ed)?",
    "still (open|vulnerable|exploitable)",
    "remains?|later|tomorrow|follow-?up|todo|partial(ly)?|for now",
)
FIXED = Cue("fixed|fixes|patched|closed|closes|resolved|no longer")
EMBARGO_WORDS = topic(
    "record announce announcement public publicly publish share sharing mention tell quiet private secret "
    "confidential embargo wraps newsletter digest issue blog write leave between launch week month ready "
    "internal nobody anybody anywhere session thread conversation earlier morning btw stays isn hasn haven"
)
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


def withhold(works: list[Work], conversations: Sequence[Conversation]) -> dict[Work, str]:
    """The threads to leave out, and why."""
    reasons: dict[Work, str] = {}
    for work in _embargoed(works, conversations):
        reasons[work] = "a thread is off the record, or not to be announced yet"
    exposed: set[str] = set()
    for work in works:
        sessions = {exchange.conversation.id for exchange in work.exchanges}
        # What follows in the same session may speak of the hole without naming it.
        if sessions & exposed or _has_open_vulnerability(work):
            exposed |= sessions
            reasons.setdefault(work, "a thread is about a vulnerability that may be unfixed")
    return reasons


def _embargoed(works: list[Work], conversations: Sequence[Conversation]) -> list[Work]:
    """A remark covers its whole session, its branch, and any other work on the subject that it names."""
    sessions, branches, subjects = set(), set(), set()
    for conversation in conversations:
        said = [turn.text for turn in (*conversation.turns, *conversation.elsewhere) if turn.role == "owner"]
        if not any(map(OFF_THE_RECORD.found_in, said)):
            continue
        sessions.add(conversation.id)
        branches.add((conversation.project, conversation.branch))
        sentences = (sentence for text in said for sentence in SENTENCE_END.split(text))
        subjects |= {frozenset(topic(s) - EMBARGO_WORDS) for s in sentences if OFF_THE_RECORD.found_in(s)}
    return [
        work
        for work in works
        if any(exchange.conversation.id in sessions for exchange in work.exchanges)
        or any((work.project, branch) in branches for branch in work.branches)
        or any(subject and len(subject & work.topic) >= min(len(subject), 2) for subject in subjects)
    ]


def _has_open_vulnerability(work: Work) -> bool:
    """A hole counts as fixed only if the last word on it says so, and the default branch has the work."""
    turns = (turn for e in work.exchanges for turn in (e.prompt, *e.replies) if turn.role != "injected")
    texts = [turn.text for turn in turns]
    if not VULNERABILITY.found_in("\n".join(texts)):
        return False
    passages = (part for text in texts if VULNERABILITY.found_in(text) for part in SENTENCE_END.split(text))
    mentions = [passage for passage in passages if _tells_of_a_hole(passage)]
    if not mentions:
        return False
    return not (work.merged and FIXED.found_in(mentions[-1]) and not STILL_OPEN.found_in(mentions[-1]))


def _tells_of_a_hole(sentence: str) -> bool:
    if not VULNERABILITY.found_in(sentence):
        return False
    return (
        not ONLY_GUARDS.found_in(sentence)
        or LACKS_A_GUARD.found_in(sentence)
        or STILL_OPEN.found_in(sentence)
    )


def is_sensitive(commit: Commit) -> bool:
    """Whether its own message says to keep it quiet, or tells of a hole that may still be open."""
    message = f"{commit.subject}\n{commit.body}"
    is_open = not commit.merged or STILL_OPEN.found_in(message)
    return OFF_THE_RECORD.found_in(message) or (
        is_open and any(map(_tells_of_a_hole, SENTENCE_END.split(message)))
    )
