import pytest

from gatesend.gates.pages import readable
from handoff.records.site import JUDGE_PAGES
from nightdesk.steps import archive, gate
from tests.support import drafts
from tests.support.entries import make_entry


def test_tags_are_left_out_and_only_prose_runs_on():
    page = '<p class="a">tide</p><h2>The login</h2><p>was <b>sl</b>ow &amp;</p><pre>wrong</pre><sup>1</sup>'
    assert [text.split() for text in readable(page)] == [
        *(["tide"], ["The", "login"], ["was", "slow", "&", "wrong"], ["a"], ["1"]),
    ]


@pytest.mark.parametrize("words", ["Password rules for the login", "Reset the password", "Fix the login"])
def test_no_date_or_name_beside_talk_of_passwords_passes_for_one(open_desk, words):
    desk, entry = open_desk(), make_entry("2026-01-15", project="s3sync")
    said = drafts.fact(9, "answer", drafts.owner(words), drafts.machine(words))
    markdown = f"# {words}\n\n{words}. [^f0000002]\n\n## {words}\n\nIt ran. [^f0000001]\n"
    entry = entry.model_copy(update={"markdown": markdown, "receipts": (*entry.receipts, said)})
    assert archive.prepare(desk, [archive.listing_of(desk, entry)], entry).findings == ()


def test_a_password_under_a_heading_of_the_about_page_is_refused(open_desk):
    desk = open_desk()
    (desk.home.root / "about.md").write_text("## The password is\n\nxK9#mQ2vLp8\n")
    assert [each.rule for each in archive.prepare(desk, []).findings] == ["secret in prose"]


def test_whatever_a_reader_can_get_is_judged(open_desk):
    pages = {
        "split.html": "<p>Quill<em>feather</em></p>",
        "entity.html": "<p>&#81;uillfeather</p>",
        "link.html": '<a href="https://example.com/Quillfeather">x</a>',
        "title.html": '<meta name="description" content="For Quillfeather">',
        "comment.html": "<!-- Quillfeather -->",
        "unclosed.html": '<p>x</p><a title="Quillfeather',
        "feed.xml": '<content type="html">&lt;p&gt;Quill&lt;b&gt;feather&lt;/b&gt;&lt;/p&gt;</content>',
        "source.md": "<Quillfeather>",
    }
    findings = gate.judge(open_desk(denylist="Quillfeather"), pages, JUDGE_PAGES)
    assert {finding.place for finding in findings} == pages.keys()
