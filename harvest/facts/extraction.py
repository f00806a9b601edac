"""From conversations and commits to the facts file: group, tie, withhold, rank, choose."""

from collections.abc import Iterable

from handoff.day import Window
from handoff.facts import Counts, Fact, Facts
from handoff.gate import Finding
from handoff.publication import Project
from harvest.facts import budget, changes, privacy, threads
from harvest.facts.exchanges import exchanges
from harvest.facts.passages import Quoter
from harvest.facts.repositories import Neighbours, Unlisted
from harvest.facts.stories import Story
from harvest.facts.threads import Work
from harvest.turns import Commit, Conversation


def extract(
    conversations: Iterable[Conversation],
    commits: Iterable[Commit],
    projects: Iterable[Project],
    window: Window,
    unlisted: Iterable[str] = (),
) -> tuple[Facts, tuple[Finding, ...]]:
    """The day's facts, and a report of what was left out. `unlisted` names the owner's other projects."""
    listed = {project.name: project for project in projects}
    sessions = [conversation for conversation in conversations if conversation.project in listed]
    pushed = sorted((c for c in commits if c.project in listed), key=lambda commit: (commit.at, commit.sha))
    others = Unlisted(unlisted, list(listed.values()))

    works = threads.group(
        (exchanges(c, Quoter(c.roots, c.turns, Neighbours(others, c)), window.end) for c in sessions), window
    )
    records = {work: changes.commit_record(work) for work in works}
    makers = {commit: changes.maker(commit, records) for commit in pushed}
    for work in works:
        work.changes += changes.pull_requests(work, listed[work.project])
        work.merged = any(map(changes.merges, work.today))
    for commit, maker in makers.items():
        if maker:
            maker.merged |= commit.merged

    withheld = privacy.withhold(works, sessions)
    kept = [work for work in works if work not in withheld]
    reports = [finding for work, finding in withheld.items() if work.today or work in makers.values()]
    # A commit that cannot be placed may belong to the work that was withheld.
    guarded = {work.project for work in withheld}
    titles = Quoter((), (), others)
    by_hand: dict[str, Work] = {}
    for commit, maker in makers.items():
        title = changes.one_line(titles.printable(commit.subject) or "")
        is_held = maker in withheld if maker else commit.project in guarded
        if is_held or not title or privacy.is_sensitive(commit):
            reports.append(
                Finding(gate="harvest", rule="left out: a commit that may be private", place=commit.sha[:7])
            )
            continue
        maker = maker or changes.likely_maker(commit, kept)
        maker = maker or by_hand.setdefault(commit.project, Work(commit.project, window))
        maker.changes.append(changes.as_change(commit, title, listed[commit.project]))
        maker.merged |= commit.merged

    active = [w for w in (*kept, *by_hand.values()) if w.today or any(c.at in window for c in w.changes)]
    stories = sorted(
        (Story(w, w.project not in guarded) for w in active), key=lambda story: -story.consequence
    )
    stories = [story for story in stories if not story.is_slight] or stories
    empty = Facts(day=window.day, timezone=window.timezone, counts=_count(sessions, pushed, window))
    involved = tuple(p for p in listed.values() if any(work.project == p.name for work in active))
    room = budget.TOKENS - budget.tokens(empty.model_copy(update={"projects": involved}))
    chosen = budget.choose(stories, room)
    told = [story for story in stories if story in chosen]
    if others.was_met:
        reports.append(
            Finding(gate="harvest", rule="left out: passages about a repository that is not listed")
        )
    facts = empty.model_copy(
        update={
            "projects": tuple(listed[name] for name in dict.fromkeys(story.work.project for story in told)),
            "threads": tuple(story.thread(chosen[story]) for story in told),
            "facts": tuple(fact for story in told for fact in sorted(chosen[story], key=_when)),
        }
    )
    return facts, tuple(reports)


def _when(fact: Fact) -> tuple[bool, float]:
    at = fact.change.at if fact.change else fact.quotes[-1].at
    return fact.kind != "goal", at.timestamp()


def _count(sessions: list[Conversation], commits: list[Commit], window: Window) -> Counts:
    said = [t for session in sessions for t in session.turns if t.role == "owner" and t.at in window]
    asides = sum(turn.aside for turn in said)
    return Counts(
        owner_turns=len(said) - asides,
        asides=asides,
        sessions=sum(any(turn.at in window for turn in session.turns) for session in sessions),
        commits=len(commits),
    )
