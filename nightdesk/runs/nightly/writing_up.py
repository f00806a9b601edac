"""From a day's transcripts to a checked issue: read, screen, choose, verify, redact, write, check."""

from collections.abc import Iterable
from datetime import date

from handoff import record
from handoff.errors import Broken, Refused
from handoff.records.choice import VerifiedFacts, VerifyRequest
from handoff.records.dialogue import SCREEN, DayDialogue, Dialogue, Screened
from handoff.records.facts import Fact, Facts
from handoff.records.gate import Finding
from handoff.records.harvest import Embargo, Harvested
from handoff.records.repositories import Repository
from handoff.records.writing import WRITE_ISSUE
from nightdesk.core.desk import Desk
from nightdesk.ledger import choices, embargoes, issues, periods
from nightdesk.owner import issue_notices, issue_words, omissions
from nightdesk.runs.nightly import days, earlier, late
from nightdesk.steps import archive, choosing, gate, harvesting, live, mirrors, writing


def write_up(desk: Desk, day: date, every_project: bool = False) -> None:
    """Move a `new` day to `written`, `quiet` or `refused`."""
    slug = str(day)
    try:
        _write_up(desk, day, every_project)
    except Refused as refusal:
        issue_notices.refuse(desk, slug, str(refusal))
        raise type(refusal)(f"{slug}: {refusal}") from None


def _write_up(desk: Desk, day: date, every_project: bool) -> None:
    slug, writer = str(day), desk.settings.writer
    writing.refused_draft(desk.home, slug).unlink(missing_ok=True)
    gate.warm_for_a_day(desk)
    gate.take_up_denylist(desk)
    struck = issues.struck(desk.ledger)
    if before := earlier.facts(desk, slug):
        choices.keep_struck(desk.ledger, before, struck)

    desk.say(f"{slug}: reading")
    late_days = late.for_issue(desk, day)
    harvested = harvesting.harvest(desk, day, every_project, days.period(desk, day), late_days)
    screened = Screened(dialogue=harvested.dialogue)
    archive.renderer(desk)  # These load while the gate is at work. Even a quiet night renders.
    if harvested.dialogue.sessions:
        desk.warm(WRITE_ISSUE)
        live.probe(desk)
        gate.self_test(desk)
        screened = gate.hop(desk).ask(SCREEN, harvested.dialogue)
        named = {hit.project for hit in screened.hits} | {each.name for each in screened.dialogue.projects}
        if named - {each.name for each in harvested.dialogue.projects}:
            raise Broken("gate: the screen named a project that it was not given")
        omissions.tell_credentials(desk, screened)
    recent = earlier.recent(desk, day) if writer.name and writer.reads_dialogue else earlier.Recent()
    verified, reading, has_no_choice = _choose(desk, screened.dialogue, recent)
    facts, by_model = verified.facts, reading is not None
    denied = [hit for hit in screened.hits if hit.denylist_line]
    reports = [
        *omissions.screen_hits(denied, desk.settings.day.timezone),
        *[issue_words.DOUBTS["no choice"]] * (has_no_choice and not facts.facts),
        *omissions.left_out(harvested, verified),
    ]
    # Noted now, so that the day's own notice gives it whether the day is quiet, refused or written.
    left_out = omissions.note(desk, slug, reports)
    issues.note(desk.ledger, slug, origin=issues.Origin(left_out=left_out, denylist_hit=bool(denied)))
    desk.audit("input", slug, f"facts {record.write(facts, earlier.facts_path(desk, slug))}")
    if not facts.facts or verified.trivial:
        struck_all = bool(before and before.facts and struck and not facts.facts)
        with desk.ledger.transaction():
            _stay_quiet(desk, harvested, screened, verified, struck_all)
            issue_notices.quiet(desk, slug, is_withheld=bool(facts.counts.owner_turns))
            periods.take(desk.ledger, day, harvested.turns)
        return

    with desk.start(WRITE_ISSUE) as composer:
        desk.say(f"{slug}: checking {len(facts.facts)} facts for secrets")
        if findings := gate.judge_facts(desk, facts):
            raise Refused(_strike_advice(desk, slug, findings))
        desk.audit("passed", slug, "redaction of the facts")

        repositories = mirrors.survey(desk, facts)
        desk.say(f"{slug}: writing")
        linked = _public_links_only(facts, repositories)
        written = writing.write_issue(desk, linked, repositories, reading, recent.listings, composer)
    if (fuller := facts.plus(written.entry.receipts)) != facts:  # A strike looks up a fact's words here.
        desk.audit("input", slug, f"facts {record.write(fuller, earlier.facts_path(desk, slug))}")

    doubts = omissions.doubts(harvested, verified, written, choices.has_lost_strikes(desk.ledger, slug))
    if has_no_choice:
        doubts += ("no choice",)
    in_view = {listing.slug for listing in recent.listings if by_model}
    origin = issues.Origin(
        by_model=by_model,
        doubts=doubts,
        doubted_sentences=written.doubted,
        left_out=left_out,
        denylist_hit=bool(denied) or late.may_answer_a_term(desk, screened.dialogue),
        in_view=tuple(sorted(in_view | {str(each.day) for each in late_days})),
    )
    with desk.ledger.transaction():
        if issues.struck(desk.ledger) == struck:  # Otherwise the day stays `new`, and is written again.
            issues.store(desk.ledger, desk.home, written.entry, origin, desk.settings.publication.owner)
            periods.take(desk.ledger, day, harvested.turns)
            for doubt in doubts:
                desk.audit("state", slug, f"doubted: {issue_words.DOUBTS[doubt]}")


def _choose(
    desk: Desk, dialogue: DayDialogue, recent: earlier.Recent
) -> tuple[VerifiedFacts, VerifyRequest | None, bool]:
    """The facts, what a model read and chose if one did, and whether it failed to choose for any session."""
    writer, struck = desk.settings.writer, choices.struck_words(desk.ledger)
    if not dialogue.sessions:
        facts = Facts(day=dialogue.day, timezone=dialogue.timezone, counts=dialogue.counts)
        return VerifiedFacts(facts=facts), None, False
    may_read = bool(writer.name and writer.reads_dialogue)
    if may_read and (reading := choosing.by_model(desk, dialogue, struck, recent.open_stories)):
        silenced = [each for each in dialogue.sessions if each.id in reading.verified.off_the_record]
        embargoes.hold(desk.ledger, dialogue.day, map(_embargo, silenced))
        return reading.verified, reading.request, not reading.is_whole
    if writer.name and not may_read:
        omissions.tell_model_is_not_shown(desk)
    return choosing.certain(gate.hop(desk), dialogue, struck), None, may_read


def _embargo(session: Dialogue) -> Embargo:
    """The model heard a request for silence, which holds for the session's later days too."""
    at = session.exchanges[-1][-1].at
    return Embargo(
        conversation=session.id,
        project=session.project,
        branch=session.branch,
        subjects=(),
        request=frozenset(),
        at=at,
    )


def _stay_quiet(
    desk: Desk, harvested: Harvested, screened: Screened, verified: VerifiedFacts, struck_all: bool
) -> None:
    facts = verified.facts
    reason: issues.Outcome
    if struck_all:
        reason = "all struck"
    elif "off the record" in harvested.omissions or verified.off_the_record:
        reason = "off the record"
    elif any(hit.denylist_line for hit in screened.hits):
        reason = "denylisted"
    elif verified.hole or verified.private:
        reason = "private"
    elif verified.trivial:
        reason = "trivial"
    elif facts.counts.owner_turns:
        reason = "nothing quotable"
    elif harvested.reports:
        reason = "unreadable"
    elif desk.settings.projects:
        reason = "no work"
    else:
        reason = "no projects"
    desk.audit("skipped", str(facts.day), issue_words.REASONS[reason])
    desk.say(f"{facts.day} has no issue: {issue_words.REASONS[reason]}")
    issues.stay_quiet(desk.ledger, str(facts.day), reason)


def _strike_advice(desk: Desk, slug: str, findings: Iterable[Finding]) -> str:
    reasons = list(dict.fromkeys(map(str, findings)))
    for reason in reasons:
        desk.audit("refused", slug, reason)
    return f"{'; '.join(reasons)}. Drop a fact with `nightdesk strike {slug} ID`."


def _public_links_only(facts: Facts, repositories: Iterable[Repository]) -> Facts:
    """A commit or pull request that a stranger cannot open keeps its title and loses its link."""
    public = {
        each.project: {"commit": each.commits, "pull_request": each.pull_requests} for each in repositories
    }

    def checked(fact: Fact) -> Fact:
        change = fact.change
        if change is None:
            return fact
        known = public.get(fact.project, {}).get(change.kind, ())
        if any(
            ref == change.ref or (change.kind == "commit" and ref.startswith(change.ref)) for ref in known
        ):
            return fact
        return fact.model_copy(update={"change": change.model_copy(update={"url": None})})

    return facts.model_copy(update={"facts": tuple(map(checked, facts.facts))})
