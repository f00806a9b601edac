import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatesend.gates import notice
from handoff.records.notice import Inset, Notice, NoticeRequest
from text.linking import clickable

PIECES = [
    *"./:@\\-_ \n。．：＠\u200b\u202e",
    "http",
    "://",
    "www",
    "example",
    "com",
    "a",
    "tel",
    "10",
    "1.2",
    "ｃｏｍ",
]


def shown(text, width=None, **options):
    return notice.show(Notice(key="k", title="t", quoted=(Inset(label="Q", text=text, **options),)), width)


@given(st.text(), st.sampled_from([None, notice.WIDTH]))
def test_no_quoted_line_can_pass_for_ours(text, width):
    label, *lines = shown(text + "\r\nDraft:\rsend\u2028send", width).splitlines()
    assert label == "Q:"
    assert all(line.startswith("|") for line in lines)


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_nothing_of_a_readers_is_clickable(text):
    assert clickable(shown(text)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\x1b[2Jgo\u202eon\u3164", r"\x1b[2Jgo\u202eon\u3164"),
        ("https://10.0.0.1/t?m=x", "https[:]//10[.]0[.]0[.]1/t?m=x"),
        ("At 10:30, e.g. on 3.11.2: naïve 日本語。", "At 10:30, e.g. on 3.11.2: naïve 日本語。"),
        ("Hi" + " " * 60 + "Draft:", "Hi [60 spaces] Draft:"),
    ],
)
def test_what_is_changed_and_what_is_left(text, expected):
    assert shown(text) == f"Q:\n| {expected}"


def test_a_judged_link_stays_whole():
    link = "https://example.com/" + "long-path/" * 12
    assert shown(f"See {link}", notice.WIDTH, links=True) == f"Q:\n| See\n| {link}"


def test_a_withheld_notice_names_only_a_subject_of_ours():
    request = NoticeRequest(notice=Notice(key="k", title="Zorblax", subject="project:Zorblax"), sender=None)
    assert "Zorblax" not in notice.format_withheld(request).model_dump_json()


def test_in_markdown_only_a_links_target_stays_alive():
    text = "**Owner:** see [this](https://ok.example/a), b.example.com and `[x](https://bad.example/c)`."
    assert shown(text, None, links=True, markdown=True).removeprefix("Q:\n| ") == (
        "**Owner:** see [this](https://ok.example/a), b[.]example[.]com and `[x](https[:]//bad[.]example/c)`."
    )
