"""A model reads each draft beside the dialogue. What it finds missing becomes gated facts."""

from handoff.errors import Broken
from handoff.records.choice import COPY_MORE, MoreRequest, VerifyRequest
from handoff.records.doubts import Doubts
from handoff.records.facts import Fact, Facts
from handoff.records.writing import CHECK_MEANING, Checked, CheckRequest, Draft
from nightdesk.core.desk import Desk
from nightdesk.steps import gate, model

TRIES = 2


class Checker:
    def __init__(self, desk: Desk, reading: VerifyRequest) -> None:
        self._desk, self._reading = desk, reading
        # In the order read, so that the checker's line numbers run on from one excerpt to the next.
        sessions = tuple(session for each in reading.choices or () for session in each.excerpt.sessions)
        self._dialogue = reading.dialogue.model_copy(update={"sessions": sessions})
        self._earlier: Draft | None = None
        self._doubts = Doubts()

    def judge(self, draft: Draft, checked: Checked, facts: Facts) -> Doubts:
        desk = self._desk
        request = CheckRequest(
            draft=draft,
            cited=checked.cited,
            facts=facts,
            dialogue=self._dialogue,
            owner=desk.settings.publication.owner,
            earlier=self._earlier,
            earlier_doubts=self._doubts.doubts,
        )
        doubts = desk.run(CHECK_MEANING, request, calls=model.calls(desk, "issue", TRIES))
        if self._earlier and not doubts.doubts:  # Style is worth one rewrite, and no more.
            doubts = doubts.model_copy(update={"edits": ()})
        self._earlier, self._doubts = draft, doubts
        reasons = "; ".join(f"sentence {doubt.sentence}: {doubt.reason}" for doubt in doubts.doubts)
        detail = reasons if doubts.answered else "it gave no usable reply"
        desk.audit("refused" if doubts.doubts else "passed", f"meaning of {facts.day}", detail)
        return doubts

    def missing(self, facts: Facts, doubts: Doubts) -> list[Fact | None]:
        """For each edit, the fact that holds its lines, if they may be quoted."""
        spans = tuple(edit.lines or (0,) for edit in doubts.edits)
        if not any(edit.lines for edit in doubts.edits):
            return [None] * len(spans)
        request = MoreRequest(reading=self._reading, facts=facts, spans=spans)
        found = gate.hop(self._desk).ask(COPY_MORE, request)
        new = tuple(filter(None, found.facts))
        places = {(thread.project, thread.id) for thread in facts.threads}
        if len(found.facts) != len(spans) or any((fact.project, fact.thread) not in places for fact in new):
            raise Broken("verify: the further facts are not of the day's threads")
        is_refused = new and gate.judge_facts(self._desk, facts.model_copy(update={"facts": new}))
        return [None] * len(spans) if is_refused else list(found.facts)
