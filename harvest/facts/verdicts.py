"""Who was right."""

from dataclasses import dataclass

from handoff.facts import Basis, Quote, Verdict
from harvest.facts.cue import Cue
from harvest.facts.exchanges import Exchange

DOUBTS = Cue("are you sure|i thought|shouldn't|isn't|wrong|^but|^no|^hmm+|^wait|still|doesn't|why")
CONCEDES = Cue("you('re| are) (absolutely )?(right|correct)|i was wrong|my mistake")


@dataclass(frozen=True)
class Ruling:
    quotes: tuple[Quote, ...]
    who_was_right: Verdict | None = None
    basis: Basis | None = None


def weigh(exchange: Exchange) -> float:
    return float(DOUBTS.found_in(exchange.said) and exchange.earlier is not None)


def rule(exchange: Exchange) -> Ruling | None:
    quoter = exchange.quoter
    challenge = quoter.best(exchange.prompt, lambda s: 1 + DOUBTS.found_in(s.text), answering=True)
    if challenge is None:
        return None
    concession = quoter.best_of(exchange.replies, lambda s: CONCEDES.found_in(s.text), answering=True)
    if concession is None:
        return Ruling((challenge.quote,))
    return Ruling((challenge.quote, concession.quote), "owner", Basis(kind="conceded", quotes=(1,)))
