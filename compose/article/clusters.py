"""Gathers the reports of one event into one story, and routes each story to its likely beats. No model.

A report is its stemmed words, rare ones weighing more. In order of time, it joins the story whose reports
it is most like on average, or starts one.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta

from compose.article.stop_words import IGNORED, VAGUE
from handoff.records.wire import Cluster, Clusters, FeedReport, Unsorted
from handoff.records.wire_settings import GENERAL, Beat
from reading_room.search import words

ALIKE = 0.3
"""The least mean cosine between a report and a story's reports."""
ALIKE_IN_ONE_FEED = 0.7
"""A feed seldom reports an event twice, and its items are all phrased alike."""
REPEATED_WITHIN = timedelta(days=2)
HEADLINE_WEIGHT = 2
STOCK_WEIGHT = 0.3
STOCK_WORDS = """
    new news now today announce announcement release update version launch introduce arrive available ship
    security fix patch bug support feature add improve get say report post blog week weekly month year
    major latest first read continue appear comment
"""
"""Any event is reported in these, so they say little of which one it is."""
OF_ANY_SCOPE = "new news story report announcement major notable"
COMMON = 300
"""A word in more reports than this identifies no event, and would make the work quadratic."""
MAX_ROUTES = 2

NUMBERED = re.compile(r"([^\W\d][\w.+#-]*) v?(\d+(?:\.\d+)*)(?![\d,%.]*[\w%])")
DOTTED = re.compile(r"\d+(?:\.\d+)+")

Vector = dict[str, float]


def cluster(request: Unsorted) -> Clusters:
    reports = sorted(request.reports, key=lambda report: (report.at, report.key))
    terms = _terms([text for report in reports for text in (report.headline, report.excerpt)])
    counts = [
        Counter(dict.fromkeys(excerpt, 1) | dict.fromkeys(headline, HEADLINE_WEIGHT))
        for headline, excerpt in zip(terms[::2], terms[1::2], strict=True)
    ]
    router = _Router(request.beats, {report.publisher for report in reports})
    found = []
    for story in _stories(reports, _vectors(counts)):
        fits = router.fits([(reports[member], counts[member]) for member in story])
        found.append(Cluster(keys=tuple(reports[member].key for member in story), fits=fits))
    return Clusters(clusters=tuple(found))


def _terms(texts: Sequence[str]) -> list[set[str]]:
    found = [
        [word for word in map(str.lower, words.words_of(DOTTED.sub(" ", text))) if word not in IGNORED]
        for text in texts
    ]
    stem = words.stems(sorted({word for each in found for word in each}))
    return [
        {stem.get(word, word) for word in each}
        | set(map(_version, DOTTED.findall(text)))
        | set(words.inner_words(" ".join(words.UNSPACED.findall(text))).split())
        for text, each in zip(texts, found, strict=True)
    ]


def _vectors(counts: Sequence[Mapping[str, int]]) -> list[Vector]:
    spread = Counter(term for count in counts for term in count)
    # In a small packet, a shared word is shared because of the event, and must not count as common.
    total = max(len(counts), COMMON)
    stock = _terms([STOCK_WORDS])[0]
    worth = {
        term: math.log(1 + total / reports) * (STOCK_WEIGHT if term in stock else 1)
        for term, reports in spread.items()
    }
    vectors = []
    for count in counts:
        weights = {term: weight * worth[term] for term, weight in count.items()}
        length = math.hypot(*weights.values())
        vectors.append({term: weight / length for term, weight in weights.items() if spread[term] <= COMMON})
    return vectors


def _stories(reports: Sequence[FeedReport], vectors: Sequence[Vector]) -> list[list[int]]:
    stories: list[list[int]] = []
    index: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for number, (report, vector) in enumerate(zip(reports, vectors, strict=True)):
        sums: dict[int, float] = defaultdict(float)
        for term, weight in vector.items():
            for story, theirs in index[term].items():
                sums[story] += weight * theirs
        near = [(total / len(stories[story]), story) for story, total in sums.items() if total >= ALIKE]
        for likeness, story in sorted(near, reverse=True):
            if likeness >= ALIKE and _may_join(report, [reports[at] for at in stories[story]], likeness):
                break
        else:
            story = len(stories)
            stories.append([])
        stories[story].append(number)
        for term, weight in vector.items():
            index[term][story] += weight
    return stories


def _may_join(report: FeedReport, story: Sequence[FeedReport], likeness: float) -> bool:
    if all(other.publisher == report.publisher for other in story) and (
        likeness < ALIKE_IN_ONE_FEED or report.at - story[-1].at > REPEATED_WITHIN
    ):
        return False
    return not any(_other_release(report.headline, other.headline) for other in story)


def _other_release(one: str, other: str) -> bool:
    """However alike the headlines, Fern 2.1 is neither Fern 2.2 nor Moss 2.1."""
    differ = False
    for name, version in NUMBERED.findall(one):
        for other_name, other_version in NUMBERED.findall(other):
            if name.islower() or other_name.islower():
                continue
            same_name = name[:4].lower() == other_name[:4].lower()
            if same_name and _version(version) == _version(other_version):
                return False
            differ |= same_name or ("." in version and "." in other_version)
    return differ


def _version(number: str) -> str:
    return re.sub(r"(\.0)+$", "", number)


class _Router:
    """A story fits a beat by the words that it, or its feed's name, shares with the beat's name and scope."""

    def __init__(self, beats: Sequence[Beat], publishers: set[str]) -> None:
        ignored = _terms([" ".join([OF_ANY_SCOPE, *VAGUE])])[0]
        scopes = _terms([f"{beat.name} {beat.scope}" for beat in beats])
        self._takes_all = GENERAL in beats
        self._scopes = {beat.name: scope - ignored for beat, scope in zip(beats, scopes, strict=True)}
        self._claims = Counter(term for scope in self._scopes.values() for term in scope)
        self._publishers = dict(zip(sorted(publishers), _terms(sorted(publishers)), strict=True))

    def fits(self, story: Sequence[tuple[FeedReport, Counter[str]]]) -> dict[str, float]:
        if self._takes_all:
            return {GENERAL.name: 1}
        terms: Counter[str] = Counter()
        for report, count in story:
            terms |= count + Counter(self._publishers[report.publisher])
        fits = {
            name: sum(terms[term] / self._claims[term] for term in shared)
            for name, scope in self._scopes.items()
            if (shared := scope.intersection(terms))
        }
        best = sorted(fits, key=lambda name: -fits[name])[:MAX_ROUTES]
        return {name: fits[name] for name in best if fits[name] >= fits[best[0]] / 2}
