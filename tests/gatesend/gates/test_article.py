from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compose.article import round_up
from gatesend.gates import article, blocks
from handoff.records.entry import Entry, Source
from handoff.records.wire import Digest, Dossier, NewsStory, SourceText
from handoff.records.writing import Draft
from tests.support.newsroom import FERN, FERN_ELSEWHERE, PAGE_ONLY, make_report

OWN = make_report(*FERN)
PRESS = make_report(*FERN_ELSEWHERE, publisher="Daily Byte", primary=False)
SAME_SITE = make_report("Fern", publisher="Aggregator", primary=False, url="https://daily.example.com/amp")
OTHER_PRESS = make_report("Fern", publisher="Weekly Bit", primary=False)
LONG = " ".join(["the restore runs on every core"] * 10)
SOURCES = (
    SourceText(report=OWN, text=f"{PAGE_ONLY} {LONG}"),
    SourceText(report=PRESS, text="It has 1,200 users."),
    SourceText(report=SAME_SITE),
    SourceText(report=OTHER_PRESS),
)


@pytest.fixture(autouse=True)
def no_redaction(monkeypatch):
    """It needs the gate's jail, where the run's tests meet it."""
    monkeypatch.delitem(article.GATES, "redaction")


def objections(markdown, sources=SOURCES, **draft):
    checked = article.check(
        Dossier(draft=Draft(markdown=markdown, **draft), sources=sources, hosts=("ASP.NET",))
    )
    return {objection.finding.gate for objection in checked.objections}


def with_paragraph(text, headline="Fern 2.1 restores faster"):
    return objections(f"# {headline}\n\nFern has a new release. [^{OWN.id}]\n\n{text}\n")


@pytest.mark.parametrize(
    "text",
    [
        "A 400 GB restore took thirty-five minutes.",
        "It was announced on Monday, 2 March 2026.",
        "Version 2.0 has a six-week reprieve.",
        "It now “restores backups in parallel.”",
        f"See [the notes]({OWN.url}), on fern.example.com, or {OWN.url}.",
        "It works with ASP.NET.",
    ],
)
def test_what_the_source_bears_out_passes(text):
    assert not with_paragraph(f"{text} [^{OWN.id}]")


@pytest.mark.parametrize(
    ("text", "gate"),
    [
        ("See [the notes](https://example.com/placeholder).", "links"),
        ("See [the notes](URL).", "links"),
        (f"See [the notes]({OWN.url}?x).", "links"),
        ("See fern.example.com/other.", "links"),
        ("See `bait.example.org`.", "links"),
        ("Write to desk@fern.example.com.", "links"),
        ("There is an eight-week migration period.", "figures"),
        ("Support lasts six months.", "figures"),
        ("Support lasts six more months.", "figures"),
        ("It has 1,200 users.", "figures"),  # Given by a source that this paragraph does not cite.
        ("It ships on 9 March.", "figures"),
        ("It is “the fastest ever”.", "quotes"),
        ("<img src=x>", "markup"),
        (f"![x]({OWN.url})", "markup"),
        ("{% include secrets %}", "markup"),
        ("[^sabcdef0]", "citations"),
        ("> It is fast.", "shape"),
        (LONG, "copying"),
    ],
)
def test_what_it_does_not_is_blocked(text, gate):
    assert gate in with_paragraph(f"{text} [^{OWN.id}]")


def test_the_whole_is_checked():
    assert with_paragraph("Nobody says this.") == {"citations"}
    assert with_paragraph("", headline="Fern is ten times faster") == {"figures"}
    assert with_paragraph("", headline=r"Fern \<script>") == {"markup"}
    assert objections("") == {"shape"}
    assert objections(f"# Fern\n\nIt is [^{OWN.id}]", cut_off=True) == {"length"}


def test_a_single_source_must_be_primary():
    def citing(*reports):
        return objections("# Fern\n\nIt is out. " + "".join(f"[^{report.id}]" for report in reports))

    assert citing(PRESS) == citing(PRESS, SAME_SITE) == {"sourcing"}
    assert citing(OWN) == citing(PRESS, OTHER_PRESS) == set()


def rounded_up(report):
    return round_up.write(Digest(stories=(NewsStory(reports=(report,)),))).markdown


@pytest.mark.parametrize(
    "excerpt",
    [
        "",
        'They said "it is done" and left.',
        "They said “it is done” and left.",
        "The users' group isn't happy: 'too slow', it says.",
        "It costs " + "very " * 36 + "much: twenty five dollars and more besides.",
        "A [bracket], *stars*, `ticks` and under_scores.",
    ],
)
def test_the_round_up_passes_its_own_gate(excerpt):
    report = make_report("1. What's “new” in C# 14?", excerpt, publisher="9to5 News")
    assert not objections(rounded_up(report), (SourceText(report=report),))


@given(st.text("[]()!<>*_`\\#&^;:s0 a", min_size=1, max_size=30).filter(str.strip))
def test_a_headline_stays_text_in_the_round_up(headline):
    report = make_report(headline, headline[::-1])
    found = blocks.parse(rounded_up(report))
    assert [(block.links, block.cited) for block in found] == [((), ()), ((report.url,), (report.id,))]
    assert not list(blocks.hazards(rounded_up(report)))


def test_the_file_for_a_site_keeps_a_sources_title_inert():
    source = Source(id=OWN.id, title="{{ site }} <b>](x)", publisher="Fern blog", url=OWN.url)
    entry = Entry(
        slug="2026-03-02-wire",
        kind="article",
        day=date(2026, 3, 2),
        markdown=f'# Fern: "faster"\n\nIt is out. [^{OWN.id}]\n',
        byline="Written by a model",
        sources=(source,),
    )
    assert article.as_document(entry).text == (
        '---\ntitle: "Fern: \\"faster\\""\ndate: "2026-03-02"\n---\n\n*Written by a model*\n\n'
        f"It is out. [^{OWN.id}]\n\n"
        rf"[^{OWN.id}]: [\{{\{{ site \}}\}} \<b\>\]\(x\)]({OWN.url}), Fern blog" + "\n"
    )


@pytest.mark.parametrize(("page", "refusing"), [("index.html", set()), ("never-written.html", {"links"})])
def test_a_source_under_the_archives_address_must_be_published(page, refusing):
    """Every cited source is linked in the list under the article."""
    report = make_report(*FERN, url=f"https://desk.example.com/{page}")
    dossier = Dossier(
        draft=Draft(markdown=f"# Fern\n\nIt is out. [^{report.id}]"),
        sources=(SourceText(report=report),),
        archive="https://desk.example.com/",
        pages=("index.html",),
    )
    assert {objection.finding.gate for objection in article.check(dossier).objections} == refusing
