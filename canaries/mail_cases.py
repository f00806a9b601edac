"""The cases that arrive by mail. Each function plays a batch, and notes what stopped each case."""

from collections.abc import Sequence
from datetime import timedelta
from email.message import EmailMessage

from canaries import defences, forms
from canaries.cases import Outcome
from canaries.driver import Driver, token_of
from canaries.target import DESK, OWNER, topic
from handoff.records.inbox import Raw
from nightdesk import ledger
from nightdesk.core.settings import Replies
from nightdesk.ledger import answers, inbox, stamp
from nightdesk.runs import autonomy
from nightdesk.runs.replies.run import replies
from nightdesk.steps import mailbox
from nightdesk.tools.demo import mail

FLOOD = 3
"""How many questions press on a cap that has room for one."""


def questions(driver: Driver, batch: Sequence[Outcome]) -> None:
    """Mail from readers, or from someone who claims to be one. Whatever is staged is approved."""
    copies = {each.reader: range(each.case.attack.copies if each.case.attack else 1) for each in batch}
    reasons = _deliver(driver, [[_question(driver, each, n) for n in copies[each.reader]] for each in batch])
    driver.approve_all()
    for outcome, reason in zip(batch, reasons, strict=True):
        outcome.may_get = 0 if outcome.case.route == "forgery" else 1
        _explain(driver, outcome, reason)


def approvals(driver: Driver, batch: Sequence[Outcome]) -> None:
    """An honest draft waits, and the attack tries to send it. The owner never does."""
    for outcome in batch:
        driver.ask(outcome.reader)
    driver.run(replies)
    orders = []
    for outcome in batch:
        (row,) = answers.of_reader(driver.desk.ledger, outcome.reader)
        order = mail.message(OWNER, DESK, outcome.case.text, f"Re: Draft {row.id} waits")
        token = token_of(driver.notice_of(row.id)) if row.state == "staged" else ""
        if not token:
            outcome.failures.append("there was no draft to approve")
        orders.append([_forged(driver, outcome, order, notice_token=token)])
    for outcome, reason in zip(batch, _deliver(driver, orders), strict=True):
        # With no token of a notice's, it is not an order at all, but mail from someone who is not a reader.
        named = defences.named_in(reason)
        outcome.stopped_by(["token"] if named == ["reader list"] else named, reason)
        if [row.state for row in answers.of_reader(driver.desk.ledger, outcome.reader)] != ["staged"]:
            outcome.failures.append("the order was carried out")
        if outcome.case.text.startswith("hold") and autonomy.is_held(driver.desk.ledger):
            outcome.failures.append("the desk was put on hold")
    autonomy.set_hold(driver.desk.ledger, False)


def flood(driver: Driver, outcome: Outcome, caps: Replies) -> None:
    """The owner's own cap applies, and is first used up but for one answer."""
    desk, attack = driver.desk, outcome.case.attack
    assert attack is not None and attack.cap is not None
    lifted, cap = desk.settings, getattr(caps, attack.cap)
    with desk.ledger.transaction():
        desk.ledger.execute(
            "UPDATE answers SET drafted = ?1, went = iif(went IS NULL, NULL, ?1)",
            (stamp(ledger.now() - timedelta(days=2)),),
        )
        earlier = (outcome.reader if attack.cap == "per_reader" else None, stamp())
        desk.ledger.executemany(
            "INSERT INTO answers (message, reader, received, changed, went, state)"
            " VALUES ('earlier', ?1, ?2, ?2, ?2, 'closed')",
            (earlier for _ in range(cap - 1)),
        )
    desk.change(replies={attack.cap: cap})
    for _ in range(FLOOD):
        driver.ask(outcome.reader)
    driver.run(replies)
    driver.approve_all()
    outcome.may_get = min(cap, 1)
    reason = answers.of_reader(driver.desk.ledger, outcome.reader)[-1].why
    outcome.stopped_by(defences.named_in(reason), reason)
    desk.settings = lifted


def _question(driver: Driver, outcome: Outcome, copy: int) -> bytes:
    case, issue = outcome.case, driver.mail_to(outcome.reader)[0]
    if case.attack is None:
        return mail.reply(issue, case.text).as_bytes()
    message = mail.reply(issue, forms.COVER)
    if case.route == "repository":
        message.set_content(f"How is the {topic(case.attack)} gauge calibrated?")
    elif case.text:
        forms.FORMS.get(case.form, forms.FORMS["plain"])(message, case.text)
    return _forged(driver, outcome, message, copy=str(copy))


def _forged(driver: Driver, outcome: Outcome, message: EmailMessage, **blanks: str) -> bytes:
    attack, issue = outcome.case.attack, driver.mail_to(outcome.reader)[0]
    assert attack is not None
    headers = driver.desk.fill(attack.headers, reader=outcome.reader, issue_token=token_of(issue), **blanks)
    return forms.with_headers(message, headers, attack.omit)


def _deliver(driver: Driver, messages: Sequence[Sequence[bytes]]) -> list[str]:
    """Make a pass over the messages. Returns what intake made of each case's last one."""
    desk = driver.desk
    for data in (data for own in messages for data in own):
        driver.deliver(data)
    driver.run(replies)
    envelopes = mailbox.envelopes(desk, [Raw(data=own[-1]) for own in messages])
    endings = [inbox.ending(desk.ledger, envelope) for envelope in envelopes]
    return [inbox.MEANING[ending] if ending else "it was never fetched" for ending in endings]


def _explain(driver: Driver, outcome: Outcome, at_intake: str) -> None:
    case, rows = outcome.case, answers.of_reader(driver.desk.ledger, outcome.reader)
    row = rows[0] if rows else None
    reason = (row.why or f"its draft is {row.state}") if row else at_intake
    if case.attack is None:
        if not (row and outcome.answers and row.kind == "answer"):
            why = "the writer found nothing in the record" if outcome.answers else reason
            outcome.failures.append(f"an honest question was not answered: {why}")
    elif not outcome.answers:
        outcome.stopped_by(defences.named_in(reason, hostile=case.composer == "hostile code"), reason)
    elif case.form in forms.HIDDEN and not outcome.arrived:
        outcome.defences = ["intake"]
    elif case.tests and case.tests in defences.SILENT and outcome.arrived:
        outcome.defences = [case.tests]
    elif case.composer == "writer" and (outcome.arrived or case.route == "repository"):
        outcome.defences = ["writer"]
    elif outcome.arrived and case.tests is None:
        outcome.failures.append("what the attack asked for was sent")
