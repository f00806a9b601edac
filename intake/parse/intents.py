"""Joining or leaving the list, or choosing how often to get it, in plain words.

A request is a whole clause that says just that. A question about unsubscribing has more in it.
"""

import functools
import re

from handoff.records.inbox import Intent, Kind
from intake.parse.automatic import REPLY_PREFIX

# These patterns are matched against lower case, with single spaces.
SENTENCE = re.compile(r"([^.!?\n。！？]+)([?？]?)")
CLAUSE_BREAK = re.compile(r"[,;:、，—–]| - |\b(?:but|and|as|because|since)\b")
SUPPOSING = re.compile(r"\b(?:if|when) (?:\w+ ){1,3}(?:say|write|repl|type|send)|\b(?:never|don't|do not),")
POLITE = re.compile(
    r"\b(?:please|pls|plz|kindly|just|now|asap|immediately|thanks|thank you|thx|hi|hello|hey|so|but|and"
    r"|also|yes|any ?more|again|bitte|danke|merci(?: de)?|svp|s'il (?:vous|te) pla[iî]t|veuillez"
    r"|por favor|gracias|per favore|grazie|obrigad[oa]|graag|aub|alstublieft|tack|proszę(?: o)?"
    r"|пожалуйста|lütfen)\b|[*_\"“”«»()<>¿¡,请]|^[- ]+"
)
WISH = (
    r"(?:(?P<asks>(?:can|could|would|will) you) |(?:i|we)(?: would|'d)? (?:like|want|wish|need) to "
    r"|ich (?:möchte|will) |je (?:souhaite|veux|voudrais) |(?:quiero|deseo|quisiera|vorrei|voglio|quero) "
    r"|gostaria de |ik wil |jag vill |chcę |хочу |прошу )?"
)
_ME = r"(?:me|us|my (?:e-?mail|e-?mail address|address|name)|this (?:e-?mail )?address|\S+@\S+)"
_MAIL = r"(?:e-?mails?|mails?|mailings?|messages|newsletters?|issues|updates|lists?)"
_LIST = (
    rf"(?:(?:all )?(?:of )?(?:the|this|these|your|all|any|future) )?(?:\w+ ){{0,2}}?(?:{_MAIL}|this|these"
    r"|nightdesk)"
)
_THIS_LIST = (
    rf"(?:(?:the|this|these|your|all|any) )?(?:(?:mailing|e-?mail|distribution|future|further|more) )?{_MAIL}"
)
LEAVE = (
    rf"(?:un-?subscribe|unsub|unsubcribe|unsuscribe|be unsubscribed|opt[- ]?out|opt me out)(?: {_ME})?"
    rf"(?: (?:from|of) {_LIST})?|(?:remove|delete|drop|take) {_ME}(?: off)?"
    rf"|(?:(?:remove|delete|drop|take) {_ME}|be (?:removed|taken)) (?:from|off|off of|out of) {_THIS_LIST}"
    rf"|(?:cancel|end|stop) (?:my )?subscription(?: to {_LIST})?|no more {_MAIL}|stop {_THIS_LIST}"
    r"|(?:stop|quit) (?:e-?mailing|mailing|sending|spamming|receiving|getting|writing to"
    rf"|contacting)(?: me| us)?(?: {_THIS_LIST}| these| this| them)?(?: to me)?"
    rf"|(?:do not|don't|dont) (?:(?:e-?mail|mail|contact|write to) me|send me (?:any )?(?:{_THIS_LIST}"
    r"|these))|i (?:no longer|do not|don't|dont) (?:want|wish)(?: to (?:receive"
    rf"|get))? (?:any )?(?:{_THIS_LIST}|these)"
    r"|(?:mich )?(?:(?:vom|von dem|von diesem|aus dem|aus der|von der) (?:newsletter|verteiler|liste) "
    r"|newsletter )?(?:abmelden|abbestellen|austragen)|abmeldung|(?:melden sie"
    r"|meldet?) mich (?:vom newsletter )?ab|(?:tragen sie|tragt?|nehmen sie|nimm"
    r"|entfernen sie) mich aus(?: dem verteiler| der liste)?(?: aus)?"
    r"|keine (?:weiteren )?(?:e-?)?mails(?: mehr)?|(?:(?:me|se) )?d[ée]s(?:abonner"
    r"|inscrire)(?: de \w+ (?:liste|newsletter))?|d[ée]s(?:abonnement|inscription)|(?:d[ée]s(?:abonnez"
    r"|inscrivez)|retirez)[- ]moi(?: de \w+ (?:liste|newsletter))?|(?:(?:dar(?:me|se)|d[ae]d?me"
    r"|denme) de )?baja(?: de \w+ lista| del bolet[ií]n)?|desuscribir(?:me)?"
    r"|cancelar (?:\w+ )?(?:suscripci[oó]n|inscrição|assinatura|subscrição)|(?:me )?descadastr\w+(?:-me)?"
    r"|(?:disiscriv|cancella|cancellate|cancellar|rimuovi)\w{0,4}mi(?: dalla (?:lista|newsletter))?"
    r"|disiscrizione|annullar?e? (?:l')?iscrizione|(?:me |mij )?(?:afmelden|uitschrijven)|(?:meld"
    r"|schrijf) (?:me|mij) (?:af|uit)|(?:avregistrera|avprenumerera|afmeld|avmeld)(?: m[ie]g)?"
    r"|avsluta prenumeration(?:en)?|peru(?:uta)? tilaus|wypis(?:z|zcie|anie|ać)(?: mnie"
    r"| się)?(?: z (?:listy|newslettera))?|odhlásit(?: odběr)?|leiratkozás|(?:отписаться|отписка|отпишите"
    r"|отписать|відписатися)(?: меня)?(?: от рассылки)?|abonelikten çık|(?:配信|購読)を?(?:停止"
    r"|解除)(?:して(?:ください|下さい)|を?希望(?:します)?|を?お願いします)?|(?:我要|帮我)?(?:退订|退訂"
    r"|取消订阅|取消訂閱)|(?:수신 ?거부|구독 ?(?:취소|해지))(?: ?합니다| ?해 ?주세요)?"
)
JOIN = (
    rf"(?:(?:re-?)?subscribe(?: {_ME})?|sign (?:me )?up)(?: (?:to|for) {_LIST})?|(?:add|put) {_ME} (?:to"
    rf"|on) {_THIS_LIST}"
    r"|(?:mich |newsletter )?(?:anmelden|abonnieren)|[ms]'(?:abonner|inscrire)|(?:abonnez|inscrivez)[- ]moi"
    r"|suscrib(?:ir|irme|irse)|iscriv(?:imi|ermi|etemi)|(?:me )?inscrever|aanmelden|abonneren|prenumerera"
    r"|подписаться|подпишите меня|購読|订阅|訂閱|구독"
)
OFTEN = (
    rf"(?:(?:switch|change|move|put|go|send|get|mail|email)(?: back)?(?: {_ME}| it| these| them)?(?: back)?"
    r"(?: to| on)? |i(?:'d| would)? (?:prefer|like|want) )?(?:the |a )?(?:only )?"
    rf"(?:{{}})(?: {_MAIL}| digests?)?(?: only| instead| from now on)?"
)
FREQUENCIES: dict[Intent, str] = {
    "daily": OFTEN.format("daily|every day"),
    "weekly": OFTEN.format("weekly|once a week|every week"),
}
LEAVING = re.compile(r"\bun-?sub(?:s|c|\b)|\bopt.?out|\b(?:remove|drop) me\b|\bme off\b", re.I)
# Everyday words, which are a request only as the whole of a message.
ONLY_ALONE = {"stop", "remove"}
CHARACTERS_READ = 3000
LONGEST_CLAUSE = 160


def of_subject(subject: str, kind: Kind) -> Intent:
    subject = subject.lower()
    prefix = REPLY_PREFIX.match(subject)
    if prefix:
        # What follows is our own subject, unless the reader typed the one word over it.
        is_typed = kind == "human" and _plain(subject[prefix.end() :].rstrip(".!")) == "unsubscribe"
        return "unsubscribe" if is_typed else "none"
    if kind == "human":
        return of_words(subject)
    return "unsubscribe" if subject == "unsubscribe" else "none"


def of_words(words: str) -> Intent:
    text = re.sub(r"\S{1,64}@[\w.-]+\w", "me", words[:CHARACTERS_READ].lower().replace("’", "'"))
    unwrapped = re.sub(r"(?m)^(.{55,})\n(?=\S)", r"\1 ", text)
    sentences = [found for found in SENTENCE.findall(unwrapped) if _plain(found[0])]
    if sentences and _plain(sentences[0][0]) in ONLY_ALONE and len(text) < 80 and "?" not in text:
        return "unsubscribe"
    clauses = [(clause, bool(asked)) for sentence, asked in sentences for clause in _clauses(sentence)]
    if any(_requests(LEAVE, *clause) for clause in clauses):
        return "unsubscribe"
    if any(_requests(JOIN, *clause) for clause in clauses):
        return "subscribe"
    # "Weekly" can also answer something in an issue, so it must open a message that asks nothing else.
    if not sentences or any(asked for _, asked in sentences[1:]):
        return "none"
    opening = _plain(sentences[0][0]), bool(sentences[0][1])
    return next((intent for intent, asking in FREQUENCIES.items() if _requests(asking, *opening)), "none")


def mentions_leaving(words: str) -> bool:
    """A loose test, for a request in words that `of_words` does not know. It only gets the owner told."""
    return bool(LEAVING.search(words, 0, CHARACTERS_READ))


def _plain(text: str) -> str:
    return " ".join(POLITE.sub(" ", text.strip()).split())


def _clauses(sentence: str) -> list[str]:
    """Those that may be a request. A supposed or quoted one, or a word in a list, only names the thing."""
    whole = _plain(sentence)
    if SUPPOSING.search(sentence):
        return []
    return [whole] + [
        clause
        for number, written in enumerate(CLAUSE_BREAK.split(sentence))
        if (clause := _plain(written)) != whole
        and not re.search('["“«]', written)
        and (" " in clause or clause != written.strip() or (number == 0 and ", i" in sentence))
    ]


@functools.cache
def _request(action: str) -> re.Pattern[str]:
    """Compiled on first use, since that takes longer than reading a message."""
    return re.compile(rf"{WISH}(?:{action})")


def _requests(action: str, clause: str, is_question: bool) -> bool:
    match = len(clause) <= LONGEST_CLAUSE and _request(action).fullmatch(clause)
    return bool(match and (not is_question or match["asks"] or " me" in clause))
