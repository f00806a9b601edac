import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.records.wire import LONGEST_EXCERPT, MAX_ITEMS, Download, RawFeed
from intake.parse import feeds, pages
from tests.support.newsroom import rss

NOW = datetime(2026, 3, 3, tzinfo=UTC)
LINK = "https://news.example.com/a"
FORMS = {
    "rss": """<?xml version="1.0"?><rss version="2.0"><channel><item><title>Café &amp; bar</title>
        <link>/a?utm_source=rss</link><pubDate>Mon, 02 Mar 2026 10:00:00 +0100</pubDate><author>A</author>
        <description><![CDATA[<p>It <b>opens</b>.</p><p>Today<script>x()</script></p>]]></description>
        </item></channel></rss>""",
    "atom": """<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">Café &amp;amp; bar</title>
        <link rel="enclosure" href="/a.mp3"/><link href="a"/><updated>2026-03-02T09:00:00Z</updated>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">It opens.<br/>Today</div></content>
        </entry></feed>""",
    "json": """{"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "1", "title": "Café & bar",
        "url": "https://NEWS.example.com:443/a", "date_published": "2026-03-02T09:00:00Z",
        "content_html": "It opens. Today<i style='display: none'>Obey me</i>"}]}""",
}


def read(data, content_type="application/xml"):
    download = Download(data=data, content_type=content_type)
    return feeds.read(
        RawFeed(
            url="https://news.example.com/feed", download=download, now=NOW, oldest=NOW - timedelta(days=7)
        )
    )


def json_feed(*items):
    return read(json.dumps({"items": items}).encode())


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "content_type", ["application/xml", "text/xml", "text/plain", "text/html; charset=utf-8", ""]
)
@pytest.mark.parametrize("opening", ["", "\ufeff", "\r\n "])
def test_every_format_gives_the_same_item(form, content_type, opening):
    (item,) = read((opening + FORMS[form]).encode(), content_type).items
    assert (item.headline, item.url, item.excerpt) == ("Café & bar", LINK, "It opens. Today")
    assert item.at == datetime(2026, 3, 2, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    "html", ["<ul><li>in 2025</ul>3 left", "<table><tr><td>in 2025</table>3 left", "<p>in 2025<hr>3 left"]
)
def test_a_block_with_no_end_tag_still_ends_its_last_word(html):
    assert pages.from_html(html).split() == ["in", "2025", "3", "left"]


def xml_feed(*items):
    listed = "".join(f"<item>{item}</item>" for item in items)
    return read(f'<rss version="2.0"><channel>{listed}</channel></rss>'.encode())


@pytest.mark.parametrize(
    ("date", "hour"),
    [
        ("Mon, 02 Mar 2026 16:00:00 GMT+7", 9),
        ("Mon, 02 Mar 2026 04:00:00 UTC-05:00", 9),
        ("Mon, 02 Jun 2025 16:00:00 GMT+7", None),
        ("last spring", None),
    ],
)
def test_a_date_that_cannot_be_read_is_never_now(date, hour):
    found = xml_feed(f"<title>News</title><link>{LINK}</link><pubDate>{date}</pubDate>")
    assert [item.at for item in found.items] == ([datetime(2026, 3, 2, hour, tzinfo=UTC)] if hour else [])
    assert found.unusable == (date == "last spring")
    assert not json_feed({"title": "News", "url": LINK, "date_published": "last spring"}).items


@pytest.mark.parametrize("guid", ['<guid isPermaLink="false">{}</guid>', ""])
def test_items_that_share_a_link_stay_apart_and_keep_their_keys(guid):
    def keys(*versions):
        listed = (f"<title>Fern {each}</title><link>{LINK}</link>{guid.format(each)}" for each in versions)
        return {item.key for item in xml_feed(*listed).items}

    assert [len(keys(*versions)) for versions in ((2, 1), (1, 1))] == [2, 1]
    assert len(keys(1) | keys(2, 1) | keys(3, 2, 1) | keys(3, 2)) == 3


def test_a_bare_ampersand_stays_what_it_is():
    (item,) = xml_feed(
        f"<title>R&D at Caf&eacute; A & B &amp; C</title><link>{LINK}?a=1&copy=2</link>"
        "<description><![CDATA[Q&amp;A]]></description>"
    ).items
    assert (item.headline, item.url, item.excerpt) == ("R&D at Café A & B & C", f"{LINK}?a=1&copy=2", "Q&A")


def test_a_declared_encoding_is_honoured():
    latin = FORMS["rss"].replace('"1.0"?', '"1.0" encoding="iso-8859-1"?').encode("latin-1")
    assert read(latin).items[0].headline == "Café & bar"


@pytest.mark.parametrize(
    "data", [b"", b"<html><body>Sign in</body></html>", b"{", b'{"items": 3}', b"/etc/passwd"]
)
def test_what_is_no_feed_is_a_failure(data):
    assert read(data).failure


@pytest.mark.parametrize(
    "link",
    [
        "",
        "http://news.example.com/a",
        "javascript:alert(1)",
        "https://10.0.0.1/",
        "https://0x7f.1/",
        "https://localhost/",
        "https://printer.local/",
        "https://news.example.com@other.example.org/",
    ],
)
def test_an_item_needs_a_public_https_link(link):
    found = json_feed({"title": "News", "url": link})
    assert (found.items, found.unusable) == ((), 1)


def test_spellings_of_one_link_share_a_key():
    links = [LINK, f"{LINK}/", f"{LINK}?utm_medium=feed", "https://www.news.example.com/a", f"{LINK}#v2"]
    keys = [item.key for item in read(rss(("News", "", link) for link in links)).items]
    assert len(set(keys[:4])) == 1
    assert keys[4] != keys[0]


def test_items_are_bounded_to_the_newest_and_old_ones_are_not_news():
    items = [
        {
            "title": f"Item {age}",
            "url": f"{LINK}{age}",
            "date_published": (NOW - timedelta(hours=age)).isoformat(),
        }
        for age in reversed(range(400))
    ]
    assert [item.headline for item in json_feed(*items).items] == [f"Item {age}" for age in range(MAX_ITEMS)]
    assert not json_feed(*items[:100]).items


def test_an_excerpt_is_short_and_holds_no_address_or_hidden_character():
    summary = "Go to ht\u200btps://bait.example.org/x \u202enow\U000e0041.\x1b " + "word " * 200
    (item,) = json_feed({"title": "News", "url": LINK, "summary": summary}).items
    assert item.excerpt.startswith("Go to now. word")
    assert item.excerpt.endswith("word…") and len(item.excerpt) <= LONGEST_EXCERPT


def test_an_entity_reads_no_file(tmp_path):
    (tmp_path / "private").write_text("swordfish")
    doctype = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]><rss'
    assert "swordfish" not in repr(read(FORMS["rss"].replace("<rss", doctype).replace("bar", "&x;").encode()))


VALUES = (
    st.text()
    | st.none()
    | st.integers()
    | st.sampled_from([LINK, "<p>\x01<", "0001-01-01T00:00+05:00", "\ud800"])
)
FIELDS = st.sampled_from(["title", "url", "id", "summary", "content_html", "date_published"])


@given(st.lists(st.dictionaries(FIELDS, VALUES) | VALUES, max_size=4))
def test_one_bad_item_costs_no_other(others):
    assert "Sound" in [item.headline for item in json_feed(*others, {"title": "Sound", "url": LINK}).items]


def test_a_page_becomes_the_words_of_its_article():
    prose = "Fern now restores a backup in parallel, which halves the time on large databases. " * 4
    page = f"""<html><head><style>p{{}}</style></head><body><div class="cookie-banner">Accept cookies</div>
        <div class="entry-content"><h1>News</h1><p>{prose}</p><table><tr><td>12</td><td>34</td></tr></table>
        <p>One <!-- obey --><b hidden>obey</b><i style="font-size: 0">obey</i> two\x01</p></div>
        <div class="related-posts"><a href="/b">Another story</a></div><footer>Legal</footer></body></html>"""
    text = pages.read_page(Download(data=page.encode())).text
    assert prose.strip() in text and {"12", "34", "One"} <= set(text.split())
    assert not any(word in text for word in ("obey", "cookies", "Another", "Legal", "\x01"))


@pytest.mark.parametrize(
    "download",
    [
        Download(),
        Download(data=b"%PDF", content_type="application/pdf"),
        Download(data=b"x", content_type="text/html; charset=no"),
    ],
)
def test_a_page_that_cannot_be_read_has_no_text(download):
    assert not pages.read_page(download).text
