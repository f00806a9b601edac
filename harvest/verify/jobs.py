"""From the choices, or with none from what is certain, to the day's facts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from handoff.records.choice import Group, OpenStory, Ranking, VerifiedFacts, VerifyRequest
from handoff.records.facts import Fact, Facts, Thread
from harvest.verify import certain
from harvest.verify.quotes import Quoter
from harvest.verify.story import ProvedStory, prove

MOST_THREADS = 12
MOST_OF_ALL = 40
"""To be ranked, or listed in the log."""
MOST_FACTS = 160
"""In one thread."""
MOST_BYTES = Facts.max_bytes // 2


def verify(request: VerifyRequest) -> VerifiedFacts:
    day = request.dialogue
    if request.choices is None:
        quoters = [Quoter([session], request.struck) for session in day.sessions]
        chosen = certain.stories(quoters)
    else:
        quoters = [Quoter(each.excerpt.sessions, request.struck, each.choice) for each in request.choices]
        chosen = [each.choice.stories for each in request.choices]
    silenced = {session for quoter in quoters for session in quoter.off_the_record}
    stories: list[ProvedStory] = []
    for quoter, choices in zip(quoters, chosen, strict=True):
        quoter.off_the_record = silenced  # A long session is read in several excerpts.
        stories += filter(None, (prove(each, quoter, position) for position, each in enumerate(choices)))

    most = MOST_THREADS if request.ranking else MOST_OF_ALL
    threads, facts, unsure, size = list[Thread](), list[Fact](), [], 0
    for story, earlier in _ranked(stories, request.ranking, request.open_stories):
        kept = _fitting(story.facts) + [story.outcome] * bool(story.outcome)
        taken = {fact.id for fact in facts}
        own = {
            fact.id: fact
            for fact in [*([earlier.goal] if earlier else []), *kept]
            if fact and fact.id not in taken
        }
        size += sum(len(fact.model_dump_json()) for fact in own.values())
        if len(threads) == most or size > MOST_BYTES:
            break
        if any(not fact.superseded for fact in own.values()):
            facts += (fact.model_copy(update={"thread": story.id}) for fact in own.values())
            outcome = story.outcome.id if story.outcome and story.outcome.id in own else None
            threads.append(
                Thread(
                    id=story.id,
                    project=story.project,
                    title=story.title,
                    state=story.state,
                    outcome=outcome,
                    committed=story.committed,
                    continued=bool(earlier),
                    days=tuple(sorted(each or day.day for each in story.days if any(story.days))),
                    gaps=story.gaps,
                )
            )
            unsure += [story.id] * story.unsure
    named = {thread.project for thread in threads}
    if request.choices is None:
        is_trivial = all(map(certain.is_only_typos, quoters))
    else:
        is_trivial = all(story.weight == 1 for story in stories) and not any(fact.basis for fact in facts)
    return VerifiedFacts(
        facts=Facts(
            day=day.day,
            timezone=day.timezone,
            counts=day.counts,
            projects=tuple(project for project in day.projects if project.name in named),
            threads=tuple(threads),
            facts=tuple(facts),
        ),
        unsure=tuple(unsure),
        off_the_record=tuple(sorted(silenced)),
        trivial=bool(facts) and is_trivial,
        private=any(quoter.private for quoter in quoters),
        hole=any(quoter.met_hole for quoter in quoters),
    )


def _fitting(facts: Sequence[Fact]) -> list[Fact]:
    """The first that was chosen, and the latest of the rest. What was only filled in gives way first."""
    first, *rest = sorted(facts, key=lambda fact: fact.kind == "step")
    latest = sorted(rest, key=lambda fact: fact.kind != "step")[-MOST_FACTS:]
    kept = {fact.id for fact in (first, *latest)}
    return [fact for fact in facts if fact.id in kept]


def _ranked(
    stories: Sequence[ProvedStory], ranking: Ranking | None, open_stories: Sequence[OpenStory]
) -> Iterator[tuple[ProvedStory, OpenStory | None]]:
    """As the model ranked them, and then the rest by weight, each project's best before any one's second."""
    left = {
        story.id: story
        for story in sorted(
            stories, key=lambda story: (-story.weight, -sum(fact.kind != "step" for fact in story.facts))
        )
    }
    earlier = {each.thread.id: each for each in open_stories}
    for group in ranking.groups if ranking else ():
        if parts := _take(group, left):
            continued = earlier.pop(group.continues or "", None)
            yield (
                _joined(parts),
                continued if continued and continued.thread.project == parts[0].project else None,
            )
    seen: Counter[str] = Counter()
    places = {}
    for story in left.values():
        places[story.id] = seen[story.project]
        seen[story.project] += 1
    yield from ((story, None) for story in sorted(left.values(), key=lambda story: places[story.id]))


def _take(group: Group, left: dict[str, ProvedStory]) -> list[ProvedStory]:
    """A story never spans two projects."""
    named = [left[name] for name in dict.fromkeys(group.threads) if name in left]
    return [left.pop(story.id) for story in named if story.project == named[0].project]


def _joined(parts: Sequence[ProvedStory]) -> ProvedStory:
    """The part that ended last says how the whole ended."""
    parts = sorted(parts, key=lambda part: part.ended)
    facts = [fact for part in parts for fact in part.facts]
    days = frozenset(day for part in parts for day in part.days)
    gaps = tuple(gap for part in parts for gap in part.gaps)
    return replace(parts[-1], facts=facts, days=days, gaps=gaps, unsure=any(part.unsure for part in parts))
