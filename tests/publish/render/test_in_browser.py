"""The archive as a reader meets it: in Chromium, on a narrow phone. The tests share a site and a browser."""

import shutil
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect, sync_playwright

from handoff.records.amendments import Correction
from handoff.records.publication import Publication
from handoff.records.site import LetterRequest
from nightdesk.core.desk import Desk
from nightdesk.ledger import issues
from nightdesk.steps import archive
from publish.render import letter
from tests.support.entries import make_entry, refresh, store
from tests.support.homes import make_home
from tests.support.web import WebServer
from text import labels

OFFLINE = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
FILLER = "The author ran the export and it was slow, a skill in itself. See README.md. [^f0000002]\n\n" * 20
LOGO = '<svg xmlns="http://www.w3.org/2000/svg"><script>fetch("/ran")</script><circle r="9"/></svg>'
LONG = "issues/2026-01-08.html"
MARKDOWN = f"""\
# A long day

{FILLER}
It was all in `.claude/skills/tide/SKILL.md`, said Zoë of 潮汐の表. [^f0000003] [^f0000005]

{FILLER}
> **Machine:** Two steps:\\
> \\- stop the `cast`\\
> \\- add an index\\
> Then:\\
> 3\\. measure [^f0000001]

**Verdict: the owner was right.** A check settled it. [^f0000001]

{FILLER}
{labels.INVITATION}
"""


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    entries = [make_entry(str(date(2025, 12, 18) + timedelta(days))) for days in range(21)]
    entries.append(make_entry("2026-01-08", markdown=MARKDOWN, receipts=entries[0].receipts))
    publication = {"url": "https://example.org/", "owner": "Samantha", "address": "desk@example.org"}
    home = make_home(tmp_path_factory.mktemp("site") / "home", publication=publication)
    (home.root / "logo.svg").write_text(LOGO)
    (home.root / "theme.css").write_text(":root { --paper: rgb(250, 250, 255); }")
    with Desk(home, "test") as desk:
        for entry in entries:
            listing = archive.listing(desk, store(desk, entry).slug)
            issues.move(desk.ledger, entry.slug, "deploying", listing=listing)
            issues.move(desk.ledger, entry.slug, "live")
        refresh(desk)
        archive.index_search(desk)
    with WebServer(desk.home.root / "site") as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def page(browser, web):
    with browser.new_context(base_url=web.url, viewport={"width": 320, "height": 568}) as context:
        context.set_default_timeout(10_000)
        yield context.new_page()


def search(page, query):
    page.goto("search.html")
    page.get_by_role("searchbox").fill(query)
    expect(page.get_by_role("status")).to_contain_text("match")
    return page.locator("#results > li")


@pytest.mark.parametrize("query", ["android", "authentication", "export android", '"slow export"'])
def test_search_reports_no_word_that_is_nowhere(page, query):
    search(page, query)
    expect(page.get_by_role("status")).to_have_text("No issues match.")


@pytest.mark.parametrize(
    ("query", "marked"), [("SKILL.md", "SKILL.md"), ("zoe", "Zoë"), ("の表", "の表"), ("clau", "claude")]
)
def test_search_finds_the_end_of_a_path_and_other_parts_of_words(page, query, marked):
    expect(search(page, query).locator("mark")).to_have_text([marked])


def test_a_result_opens_its_passage_marked_and_the_query_outlasts_back_and_reload(page):
    search(page, "zoë").get_by_role("link").first.click()
    expect(page.locator(":target")).to_contain_text("Zoë")
    expect(page.get_by_text("said Zoë")).to_be_in_viewport()
    for go in (page.go_back, page.reload):
        go()
        expect(page.get_by_role("searchbox")).to_have_value("zoë")
        expect(page.locator("#results > li")).to_have_count(1)


def test_a_late_stylesheet_does_not_move_the_passage_that_a_result_opened(page):
    link = search(page, "zoë").get_by_role("link").first
    page.route("**/style.css", lambda _: None)
    with page.expect_request("**/style.css"):
        link.click()
    page.wait_for_timeout(300)
    assert page.locator(".story").count() == 0  # What has not been laid out cannot be scrolled to too early.
    page.unroute("**/style.css")  # This lets the waiting requests go on.
    expect(page.get_by_text("said Zoë")).to_be_in_viewport()


def test_every_match_can_be_reached(page):
    results = search(page, "backfill")
    for shown in (10, 20):
        expect(results).to_have_count(shown)
        page.get_by_role("button", name="Show more").click()
    expect(page.get_by_role("status")).to_have_text("21 issues match.")


def test_the_first_screen_says_who_writes_it_and_offers_to_subscribe(page):
    page.goto("index.html")
    expect(page.get_by_text("Samantha").first).to_be_in_viewport()
    expect(page.locator(".masthead")).to_contain_text("bots from Samantha’s")
    expect(page.get_by_role("link", name="Subscribe").first).to_be_in_viewport()


def test_a_page_invites_a_question_that_can_be_sent_from_it(page):
    page.goto(LONG)
    assert "Reply and ask" not in page.content()
    link = page.get_by_role("link", name="ask by email")
    expect(link).to_have_attribute("href", "mailto:desk@example.org?subject=Re%3A%20A%20long%20day")


def test_a_stored_verdict_names_the_owner_as_the_quotes_do(page):
    page.goto(LONG)
    expect(page.locator(".story")).to_contain_text("Verdict: Samantha was right.")


def test_a_quoted_list_is_a_list(page):
    page.goto(LONG)
    expect(page.locator(".story blockquote ul > li")).to_have_text(["stop the cast", "add an index"])
    expect(page.locator(".story blockquote ol > li")).to_have_attribute("value", "3")


def test_a_months_count_is_not_a_date(page):
    page.goto("archive.html")
    expect(page.locator(".months li").first).to_contain_text("8 issues")


def test_the_oldest_dispute_is_reached_from_the_tally_and_opens_at_its_exchange(page):
    page.goto("tally.html")
    page.get_by_role("link", name="2025", exact=True).click()
    page.get_by_role("link", name="Samantha was right").last.click()
    assert "2025-12-18" in page.url
    expect(page.locator("#f0000001 blockquote").first).to_be_in_viewport()
    expect(page.locator("#f0000002")).not_to_be_in_viewport()


def test_a_receipt_leads_back_to_its_citation(page):
    page.goto(f"{LONG}#f0000003")
    page.locator("#f0000003").get_by_role("link", name="Back to the text").click()
    expect(page.get_by_text("said Zoë")).to_be_in_viewport()


def test_citation_marks_are_large_enough_to_tap(page):
    page.goto("issues/2026-01-01.html")
    for mark in page.locator("sup a").all():
        box = mark.bounding_box()
        assert min(box["width"], box["height"]) >= 24  # WCAG 2.2 §2.5.8


@pytest.mark.parametrize("path", ["index.html", LONG])
def test_no_name_breaks_and_nothing_scrolls_sideways(page, path):
    page.goto(path)
    lines = """name => {
        const range = document.createRange();
        range.selectNode(name.firstChild);
        return range.getClientRects().length;
    }"""
    assert {name.evaluate(lines) for name in page.locator("dt, .masthead nav a").all()} == {1}
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_correction_is_seen_first_and_a_digest_fits_the_screen(page):
    publication, entry = Publication(url="https://example.org/"), make_entry()
    change = Correction(slug=entry.slug, on=date(2026, 2, 9), text=f"It was {'very' * 30} wrong.")
    earlier = tuple(make_entry(f"2026-02-1{day}", markdown=MARKDOWN) for day in range(6))
    request = LetterRequest(
        publication=publication, entry=entry, earlier=earlier, is_digest=True, corrections=(change,)
    )
    page.set_content(letter.write(request).html)
    expect(page.locator(".amendment")).to_be_in_viewport()
    expect(page.locator("h1")).to_have_count(7)
    expect(page.get_by_role("link", name="Read the rest on the web")).to_have_count(6)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_theme_applies_and_the_logo_is_only_ever_a_picture(page, web):
    page.goto("index.html")
    expect(page.locator("body")).to_have_css("background-color", "rgb(250, 250, 255)")
    logo = page.locator(".name").evaluate("name => getComputedStyle(name, '::before').backgroundImage")
    assert "data:image/svg+xml" in logo
    page.goto("logo.svg")
    assert "/ran" not in [path for path, _ in web.requests]
