"""Copies the lines that the checker found a draft to lack, under the same rules as the chooser's."""

from handoff.records.choice import MoreFacts, MoreRequest, Span
from handoff.records.facts import Fact, Facts
from harvest.verify.quotes import Quoter
from harvest.verify.story import MOST_QUOTES, new_fact

MOST_LINES = 8


def copy(request: MoreRequest) -> MoreFacts:
    reading = request.reading
    quoters = [Quoter(each.excerpt.sessions, reading.struck, each.choice) for each in reading.choices or ()]
    return MoreFacts(facts=tuple(_fact(span, quoters, request.facts) for span in request.spans))


def _fact(span: Span, quoters: list[Quoter], facts: Facts) -> Fact | None:
    """Only from an exchange that a thread already quotes, and that holds nothing private."""
    first, last = span[0], min(span[-1], span[0] + MOST_LINES - 1)
    for quoter in quoters:
        if lines := quoter.within((first, min(last, len(quoter.lines)))):
            break
        first, last = first - len(quoter.lines), last - len(quoter.lines)
    else:
        return None
    exchange = [line for line in quoter.lines if line.exchange == lines[0].exchange]
    project = lines[0].session.project
    beside = (
        fact.thread
        for fact in facts.facts
        for quote in fact.quotes
        for line in exchange
        if fact.project == project and quote.at == line.turn.at and line.sentence.is_speech
        if quote.text.startswith(line.sentence.text)
    )
    quoted = quoter.quotes([(line.number,) for line in lines if line.sentence.kind == "prose"])
    if not (quoted and (thread := next(beside, None))) or any(map(quoter.is_barred, exchange)):
        return None
    quotes = tuple(each.quote for each in quoted[:MOST_QUOTES])
    return new_fact("step", project, quotes=quotes).model_copy(update={"thread": thread})
