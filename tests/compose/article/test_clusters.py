import pytest

from compose.article import clusters
from handoff.records.wire import Unsorted
from handoff.records.wire_settings import GENERAL, Beat
from tests.support.newsroom import FERN, FERN_ELSEWHERE, MOSS, make_report


def cluster(*reports, beats=(GENERAL,)):
    return clusters.cluster(Unsorted(reports=reports, beats=beats)).clusters


def is_one_story(one, other, publisher="Daily Byte"):
    return len(cluster(make_report(*one), make_report(*other, publisher=publisher))) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (FERN, FERN_ELSEWHERE),
        (["Harbour Cloud buys Lumen Labs for $40 million"], ["Lumen Labs acquired by Harbour Cloud"]),
        (["Quill 3.0.0 is out"], ["Quill 3.0 released with a new parser"]),
        (["Outage takes Harbour Cloud offline in Europe"], ["Harbour Cloud outage hits European customers"]),
        (["港湾クラウドで大規模な障害が発生"], ["港湾クラウドの大規模障害、復旧"]),
    ],
)
def test_reports_of_one_event_are_one_story(one, other):
    assert is_one_story(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (FERN, MOSS),
        (["Fern 2.1 released"], ["Fern 2.2 released"]),
        (["Fern 2.1 released"], ["Moss 2.1 released"]),
        (["Juniper OS 41 is here"], ["Juniper OS 42 is here"]),
        (["Announcing Fern"], ["Announcing Moss"]),
        (["Security update for Fern"], ["Security update for Moss"]),
        (
            ["Harbour Cloud buys Lumen Labs", "The deal adds a tracing product."],
            ["Harbour Cloud raises storage prices", "Customers will pay more from April."],
        ),
    ],
)
def test_other_events_are_not(one, other):
    assert not is_one_story(one, other)


def test_one_feed_must_nearly_repeat_itself():
    assert not is_one_story(["Fern weekly: index tuning"], ["Fern weekly: replica lag"], "Fern blog")
    assert is_one_story(FERN, (f"{FERN[0]} (updated)", FERN[1]), "Fern blog")


def test_a_story_is_routed_by_its_words_and_its_feeds_name():
    beats = (
        Beat(name="Databases", scope="News about storage engines and backups."),
        Beat(name="Languages", scope="News about compilers."),
        Beat(name="Gardens", scope="News about what people grow."),
    )

    def routes(*story, **feed):
        return list(cluster(make_report(*story, **feed), beats=beats)[0].fits)

    assert routes(*FERN) == ["Databases"]
    assert routes(*MOSS) == ["Languages"]
    assert routes("Tulips are early", publisher="Garden diary") == ["Gardens"]
    assert routes("News about people and football") == []
