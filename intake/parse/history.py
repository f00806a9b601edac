"""The lines that mail clients put above the message being answered.

They come in three shapes: an attribution ("On DATE, NAME wrote:"), a copy of the header fields, and a
banner ("--- Original Message ---"). Dates and addresses give the first two away in any language.
"""

import re
from collections.abc import Sequence

LONGEST = 400
MOST_WRAPPED = 4
WRAPPED_AT = 72

ADDRESS = re.compile(r"\w@[\w-]+\.\w")
BRACKETED = re.compile(r"[<\[(] ?[^\s<>@]{1,100}@[\w-]+\.")
TIME = re.compile(r"\b\d{1,2}(?::\d\d|[.h]\d\d\b(?![.\d]))|\d[时時]")
DATE = re.compile(r"(?<!\d)(?:(?:19|20|25)\d\d(?!\d)|\d{1,2}[./-]\d{1,2}[./-]\d\d)")
_OPENER = (
    r"(?:On|At|In a message dated|Am|Le|El|Il(?: giorno)?|Op|Den|Em|No dia|Dne|Dňa|Dnia|W dniu|På|Pe|În"
    r"|Vào|Pada|Στις|בתאריך|في|在|于)"
)
_DAY = r"(?:[^\W\d]{1,12}[.,]{0,2} ){0,2}\d"
OPENING = re.compile(rf"(?:{_OPENER} ?)?{_DAY}")
WROTE = re.compile(
    r"\b(?:wrote|writes|said|schrieb|schreibt|écrit|escribió|escriure|scritto|escreveu|schreef|geschreven"
    r"|skrev|skreiv|skrifaði|kirjoitti|kirjutas|napisał|pisze|napsal|napísal|napisao|írta|scris|yazdı"
    r"|menulis|viết|rašė|rakstīja|написал|написа|написав|пишет|пише|έγραψε|כתב|كتب|نوشت|quoting|zitat)a?\b"
    r"|写道|寫道|작성|書きました|メッセージ|のメール|เขียนว่า|लिखा|מאת",
    re.I,
)
ENDS_WITH_VERB = re.compile(rf"(?:{WROTE.pattern})(?:\(\w\))?\W{{0,6}}$", re.I)
PERSONAL = re.compile(r"[?？]|\b(?:I|[Yy]ou|[Ww]e|[Ii]ch|[Jj]e|vous|du)\b(?![@.]| [A-Z])")
"""A sign of the reader's own sentence. In a title, such as "What I Built", a capital follows."""
# Gmail, in some languages.
DATE_AND_ADDRESS = re.compile(r"\d{4}/\d\d?/\d\d? [^<>?]{0,80}<[^\s<>]+@[^\s<>]+>")
BY_ADDRESS = re.compile(r"\d(?: [AP]M)? (?:by|von|de) \S+@\S+:$")  # Tuta
NAME_OR_ADDRESS = re.compile(r'"[^"]*"|<[^<>]*>')
GLUED = re.compile(
    rf"(?<![^\s.!?])(?:On|Am|Le|El|Op) {_DAY}[^?]{{4,200}}?(?:wrote|écrit ?|escribió|(?:schrieb"
    rf"|schreef) [^:?]{{1,100}}):"
)

FIELD = re.compile(r"[*\s]{0,10}([^\W\d][\w .'-]{0,24}?)[*\s]{0,12}[:：]\*?(?!//)")
FROM_FIELD = re.compile(
    r"from|von|de|da|van|fra|från|frá|od|от|от кого|від|lähettäjä|feladó|kimden|gönderen|de la|expéditeur"
    r"|mittente|nadawca|από|מאת|من|từ|dari|จาก|差出人|送信者|发件人|寄件者|寄件人|보낸 사람|보낸사람"
)
OTHER_FIELD = re.compile(
    r"sent|date|to|cc|subject|reply-to|gesendet|datum|an|betreff|envoyé|à|a|objet|sujet|pour|enviado"
    r"|enviado el|enviada em|enviada|fecha|para|asunto|assunto|data|inviato|oggetto|verzonden|aan"
    r"|onderwerp|sendt|skickat|dato|til|till|emne|ämne|wysłano|do|temat|отправлено|дата|кому|тема"
    r"|message du|送信日時|日時|宛先|件名|发送时间|日期|收件人|主题|主旨|받는 사람|제목|날짜"
)
RULE = re.compile(r"[-_=*—─]{2,}")
BANNER = re.compile(
    r"-{3,40} ?original message ?-{3}.*|-{3,40} [^?]{1,60} wrote -{3,40}"
    r"|>>> .{1,150} \d{1,4}[./-]\d\d?[./-]\d{1,4} .{1,12} >>>"  # GroupWise
    r"|from: .{1,150} (?:sent|date): .{1,150} subject: .*"
    r"|[-_=—*#]{2,40} ?(?:(?:original|forwarded|reply|replied|previous) (?:message|e-?mail|mail)|original"
    r"|weitergeleitete|ursprüngliche|original-?nachricht|message d'origine|(?:message|mail"
    r"|e-mail) (?:original|transféré|d.origine)|mensa(?:je|gem) (?:original|reenviado|encaminhada)"
    r"|messaggio (?:originale|inoltrato)|oorspronkelijk|origineel|doorgestuurd|op(?:rindelig|prinnelig) "
    r"|ursprungligt|originalmeddelande|alkuperäinen|původní|eredeti|wiadomość oryginalna|oryginalna"
    r"|исходное|пересылаемое|пересланное|元のメッセージ|原始邮件|原始郵件|回复的原邮件|원본 ?(?:메시지"
    r"|메일)|(?:please )?(?:type your )?reply above this line).{0,80}[-_=—*#]{2}|begin forwarded message:"
    r"|anfang der weitergeleiteten nachricht:|début du message (?:réexpédié|transféré) ?:"
    r"|original message:?|.{0,20}reply above this line.{0,20}",
    re.I,
)


def unglue(line: str) -> list[str]:
    """Some clients run their attribution into the text before or after it."""
    glued = GLUED.search(line, 0, 5000) if ":" in line else None
    if not glued or not (TIME.search(glued[0]) and _is_attribution(glued[0], quoted=False)):
        return [line]
    return [piece for piece in (line[: glued.start()], glued[0], line[glued.end() :]) if piece.strip()]


def attribution(lines: Sequence[str], quoted_after: Sequence[bool]) -> int:
    """How many of `lines`, from the first, are an attribution. `quoted_after` says which a quote follows."""
    first = lines[0].strip()
    if _is_attribution(first, quoted_after[0]):
        return 1
    if not (_opens(first) or _wraps_at_address(first, "".join(lines[1:2]).strip())):
        return 0
    joined = first
    for count, line in enumerate(lines[1:MOST_WRAPPED], 2):
        line = line.strip()
        if not line and not joined.endswith((".", ":")) and "".join(lines[count : count + 1]).startswith("<"):
            continue
        if not line or (_opens(line) and DATE.search(line) and DATE.search(joined)):
            break  # What came before was the reader's sentence, and this line starts the real one.
        joined += " " + line
        if _is_attribution(joined, quoted_after[count - 1]):
            return count
    return 0


def banner(line: str) -> bool:
    return len(line) < LONGEST and bool(BANNER.fullmatch(line.strip()))


def copied_fields(lines: Sequence[str]) -> int:
    """How many of `lines`, from the first, are a copy of a message's header fields."""
    labels: list[str] = []
    end = 0
    for number, line in enumerate(lines):
        if field := FIELD.match(line):
            label = " ".join(field[1].lower().split())
            if not labels and not _is_field(label) and not ADDRESS.search(line[:LONGEST]):
                return 0
            labels.append(label)
            end = number + 1
        elif not labels or number - end >= 2:  # A value may wrap, and HTML leaves gaps.
            break
    if len(labels) < 2:
        return 0
    text = " ".join(line[:LONGEST] for line in lines[:end])
    addressed, dated = bool(ADDRESS.search(text)), bool(DATE.search(text) or TIME.search(text))
    others = sum(bool(OTHER_FIELD.fullmatch(label)) for label in labels)
    if any(map(FROM_FIELD.fullmatch, labels)) and _is_field(labels[0]):
        return end if max(others, len(labels) - 2) + addressed + dated >= 3 or (others and addressed) else 0
    # In a language that is not listed: sender first, then date, recipient and subject.
    sender_first = bool(BRACKETED.search(lines[0][:LONGEST]))
    return end if sender_first and len(labels) >= 4 and TIME.search(text) else 0


def _is_field(label: str) -> bool:
    return bool(FROM_FIELD.fullmatch(label) or OTHER_FIELD.fullmatch(label))


def _opens(line: str) -> bool:
    """Whether a line may be the first of a wrapped attribution."""
    line = line[:LONGEST]
    if line.endswith(("!", "。")) or "?" in line or (_is_personal(line) and not TIME.search(line)):
        return False
    if BRACKETED.search(line) and (WROTE.search(line) or TIME.search(line)):
        return True
    return bool(OPENING.match(line) and DATE.search(line))


def _wraps_at_address(line: str, below: str) -> bool:
    """Whether a line is a sender's name, broken off because the address did not fit or just after it."""
    overflowed = len(line) + len(below.partition(" ")[0]) >= WRAPPED_AT
    at_address = line.endswith("<") or BRACKETED.match(below) or BRACKETED.search(line[:LONGEST])
    return bool(overflowed and at_address) and not line.endswith((".", "?", "!", ":", "。", "？"))


def _is_personal(line: str) -> bool:
    return bool(PERSONAL.search(NAME_OR_ADDRESS.sub("", line)))


def _is_attribution(line: str, quoted: bool) -> bool:
    """Above a marked quote a mistake costs a line. Without one it costs all that follows, and takes more."""
    line = line.strip(" -*_")
    if len(line) > LONGEST:
        return False
    if DATE_AND_ADDRESS.fullmatch(line.replace("< ", "<")):
        return True
    closed = line.endswith((":", "：")) or bool(ENDS_WITH_VERB.search(line))
    if not (closed or (quoted and "@" in line)):
        return False
    verb, address, bracketed = WROTE.search(line), ADDRESS.search(line), BRACKETED.search(line)
    time, opens = TIME.search(line), OPENING.match(line)
    dated = DATE.search(line) or (time and opens)
    is_plainly_dated = dated and (address or (opens and time and verb))
    if "?" in NAME_OR_ADDRESS.sub("", line) or (_is_personal(line) and not is_plainly_dated):
        return False
    if not closed:
        return bool(dated and bracketed and (verb or line.endswith(">")))
    is_sender = bracketed or (address and (dated or len(line.split()) == 2))
    if verb and (is_sender or (dated and time) or (opens and re.match(_OPENER + r"\b", line))):
        return True
    before_verb = line[: verb.start()].split() if verb else []
    named = 2 * sum(word[0].isupper() for word in before_verb) > len(before_verb)
    if not quoted:
        return bool(dated and (named or (time and (bracketed or BY_ADDRESS.search(line)))))
    return bool(
        (verb and (named or (dated and opens) or len(line.split()) <= 5))
        or (address and (dated or line.endswith(">:")))
        or (dated and time and opens)
    )
