"""What follows a reader's words: a device's line, a signature, contact details, a firm's disclaimer.

A question goes to a model and to the owner's phone, and a reader's number and address need not go with it.
"""

import re

SIGNATURE_LINES = 10
CONTACT_LINES = 30

ASKS = re.compile(r"[?？؟](?!\w)|？")
GREETING = re.compile(r"(?:hi|hello|hey|dear|hallo|bonjour|hola|ciao|hej|olá)\b[^.?!\n]{0,30}[,!:]?", re.I)
DEVICE = re.compile(
    r"(?:sent (?:from|with|via|using)|get|envoyé (?:de|depuis|à partir de)|enviado (?:desde|do)"
    r"|inviato da|von) (?:my |mon |mi |meu |meinem )?(?:iphone|ipad|android|galaxy|samsung|blackberry"
    r"|outlook|proton ?mail|yahoo mail|mail for windows)(?: (?:for|pour|für|gesendet|ios|android|iphone"
    r"|secure|email|\d+))*\.? ?(?:<\S+>)?",
    re.I,
)
CONTACT = re.compile(
    r"(?<![\w+])\+\d[\d ().-]{7,}\d"  # A phone number: international, labelled, or in national groups.
    r"|\b(?i:tel\w*|tél\w*|ph|phone|mob\w*|cell|fax|direct|office|[tmpfodc])[.:]{1,2} ?\(?\d[\d ()./-]{6,}\d"
    r"|(?<![\w.-])(?:\(\d{2,5}\) ?\d[\d -]{5,}\d|\d{3}[.-]\d{3}[.-]\d{4}"
    r"|0\d{1,4}(?:[ /-]\d{2,8}){2,4})(?![\w.-])"
    r"|^(?:[\w-]{1,7}: ?)?[\w.+-]+@[\w.-]+(?: ?<mailto:\S+>)?$"
    r"|^\d{1,5}\w? (?:[A-Z][\w.']* ){1,3}(?:Street|St|Road|Rd|Lane|Avenue|Ave|Way|Drive|Blvd|Square)\b"
)
SENTENCE_END = re.compile(r"[?？!:。]$|(?<!Ltd|Inc|LLC)(?<!Corp)(?<!\b[A-Z])\.$")
# What a disclaimer speaks of. It takes two of them, since a reader may well speak of one.
LEGAL_TOPICS = (
    r"confiden[tcz]|privileged|vertrau(?:lich|w)|vertrouwelijk|riservat",
    r"intended (?:recipient|solely|only|for)|addressee|adressat|empfänger|destinat|geadresseerde",
    r"in error|by mistake|irrtümlich|par erreur|por error|per errore|por engano|abusievelijk",
    r"(?:notify|inform|contact) the sender|absender|expéditeur|remitente|mittente|afzender",
    r"prohibited|unlawful|unauthori[sz]ed|nicht gestattet|interdit|prohibid|vietat|liability",
    r"registered (?:in|office)|amtsgericht|handelsregister|registergericht",
    r"(?:company|vat|registration) (?:no|number)\b|geschäftsführ|\bhrb\b",
)
ABOUT_THIS_MAIL = re.compile(
    r"\b(?:this|diese[rs]?|ce|cet|este|questo|questa|dit|deze) (?:\w+ )?"
    r"(?:e-?mail|messag|mensa|communication|transmission|nachricht|courriel|correo|bericht)"
    rf"|{LEGAL_TOPICS[-2]}"
)


def without_signature(lines: list[str]) -> list[str]:
    """Drop what marks itself as no part of the message."""
    lines = _without_disclaimer([line for line in lines if not DEVICE.fullmatch(line.strip())])
    if "--" not in lines:
        return lines
    start = len(lines) - 1 - lines[::-1].index("--")
    signature = [line for line in lines[start + 1 :] if line]
    # People also write "--" between thoughts. A signature is short lines that ask nothing.
    is_signature = len(signature) <= SIGNATURE_LINES and not any(map(_is_prose, signature))
    return _cut(lines, start) if is_signature else lines


def without_contact_block(lines: list[str]) -> list[str]:
    """Drop closing lines that hold a phone number or an address, from the name or sign-off above them."""
    start = None
    for at in reversed(range(max(len(lines) - CONTACT_LINES, 1), len(lines))):
        line = lines[at].strip()[:300]
        if _is_prose(line) or line.startswith((">", "```")):
            break
        if CONTACT.search(line) and _is_label(line):
            start = at
    if start is None:
        return lines
    while start > 1 and _is_label(lines[start - 1].strip()):
        start -= 1
    introduced = "".join(lines[:start]).rstrip().endswith(":")
    return lines if introduced else _cut(lines, start)


def _without_disclaimer(lines: list[str]) -> list[str]:
    """From the first legal paragraph below the last question."""
    start, end = len(lines), len(lines)
    for at in reversed(range(1, len(lines))):
        if ASKS.search(lines[at]):
            break
        if not lines[at]:
            end = at
        elif end - at < SIGNATURE_LINES * 2 and ABOUT_THIS_MAIL.search(lines[at].lower()):
            paragraph = " ".join(lines[at:end]).lower()
            if sum(bool(re.search(topic, paragraph)) for topic in LEGAL_TOPICS) >= 2:
                start = at
    return _cut(lines, start)


def is_silent(words: str) -> bool:
    """Whether they are no more than a greeting."""
    return not words or bool(GREETING.fullmatch(words))


def _cut(lines: list[str], start: int) -> list[str]:
    return lines if is_silent("\n".join(lines[:start]).strip()) else lines[:start]


def _is_prose(line: str) -> bool:
    return bool(ASKS.search(line)) or (len(line.split()) > 7 and line.endswith("."))


def _is_label(line: str) -> bool:
    """A name, title, address or sign-off, as opposed to a sentence: few of its words are in lower case."""
    words = [word for word in re.sub(r"^\w+[.:] ", "", line).split() if word.strip(",:").isalpha()]
    if SENTENCE_END.search(line[-20:]) or line.startswith((">", "```")):
        return False
    is_sign_off = line.endswith(",") and len(words) <= 4
    return is_sign_off or 2 * sum(word.islower() for word in words) <= len(words)
