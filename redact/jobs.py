"""The gate jail's jobs."""

import redact
from handoff.facts import Facts
from handoff.gate import Findings, Texts


def judge(request: Texts) -> Findings:
    return Findings(findings=tuple(f for t in request.texts for f in redact.findings(t.text, t.place)))


def judge_facts(request: Facts) -> Findings:
    quotes = [(quote.text, fact.id) for fact in request.facts for quote in fact.quotes]
    return Findings(findings=tuple(f for quote in quotes for f in redact.findings(*quote)))
