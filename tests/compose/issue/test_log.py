from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compose.issue import log
from handoff.records.facts import Basis, EndState
from handoff.records.publication import Project
from tests.support import talk
from tests.support.drafts import (
    COMMIT,
    FACTS,
    HEAD,
    MATERIAL,
    PUBLICATION,
    URL,
    fact,
    machine,
    objections,
    owner,
    thread,
)
from text import labels
from text.markdown import CITATION, parser


def day(threads, facts, **changes):
    update = {"threads": tuple(threads), "facts": tuple(facts), **changes}
    return MATERIAL.model_copy(update={"facts": FACTS.model_copy(update=update)})


def quoted(text):
    """The HTML of one quote."""
    material = day([thread(1, "Title", "finished", outcome=1)], [fact(1, "conclusion", machine(text))])
    markdown = log.write(material)
    assert objections(markdown, material) == ()
    (quote,) = (block for block in markdown.split("\n\n") if block.startswith(">"))
    html = parser().render(quote.removesuffix(" [^f0000001]"))
    return html.split("</strong> ")[1].split("</p>")[0]


def log_of(*steps):
    material = MATERIAL.model_copy(update={"facts": talk.facts_of(*steps)})
    markdown = log.write(material)
    assert objections(markdown, material) == ()
    return CITATION.sub("", markdown).replace(" \n", "\n")


def test_the_log_gives_each_request_beside_its_reply_and_what_shipped():
    doubt = (
        talk.owner("does the sweep ever run?"),
        talk.EDIT,
        talk.machine("You're right, it never ran. Now it does."),
    )
    assert log_of(*talk.TASK, *doubt[:2], talk.COMMIT, talk.PUSH, doubt[2]).split("\n\n") == [
        "# kiln: Expire thumbnails",
        "From Tuesday’s work on kiln. "
        "Only a few short exchanges are quoted, and work may have gone on after them.",
        "## Pushed",
        "- Expire thumbnails",
        "## Asked and answered",
        f"> **Owner:** {talk.TASK[0]['text']}",
        f"> **Machine:** {talk.TASK[2]['text']}",
        "**Later**",
        "> **Owner:** does the sweep ever run?",
        "> **Machine:** You're right, it never ran. Now it does.",
        "**Verdict: Sam was right.** This rests on a concession.",
        f"{labels.INVITATION}\n",
    ]


def test_a_reply_is_never_set_under_a_request_that_it_does_not_answer():
    review = talk.owner("P1: the sweep leaks memory.")
    markdown = log_of(
        *talk.TASK,
        review,
        talk.EDIT,
        talk.machine("The sweep now frees each image as soon as it is deleted."),
    )
    assert f"**Later, {labels.UNQUOTED.lower()}**\n\n> **Machine:** The sweep now frees" in markdown
    assert "leaks" not in markdown and "Outcome" not in markdown


def test_public_changes_are_linked_and_others_are_not():
    markdown = log.write(MATERIAL)
    assert f"[pull request #41]({URL}/pull/41), merged" in markdown
    assert f"({URL}/commit/{COMMIT})" in markdown and "9999999" not in markdown
    assert objections(markdown) == ()


@pytest.mark.parametrize(
    ("title", "headline"),
    [
        ("feat(ui): add search (#12)", "tides: Add search"),
        ("Speed up tides", "Speed up tides"),
        ("git-sync is slow.", "tides: git-sync is slow"),
        (
            "Make the station search far quicker on phones and then " + "more " * 9,
            "tides: Make the station search far quicker on phones…",
        ),
        ("", "tides"),
    ],
)
def test_the_headline(title, headline):
    material = day([thread(1, title, "finished")], [fact(1, "goal", owner("Go on."))])
    assert log.write(material).startswith(f"# {headline}\n")


def test_an_untitled_story_goes_by_its_first_request_only_if_that_is_whole():
    assert log_of(talk.owner("why is the thumbnail cache so large?"), *talk.TASK[1:]).startswith(
        "# kiln: “why is the thumbnail cache so large?”\n"
    )
    long = talk.owner("why is the thumbnail cache so large? " * 3)
    assert log_of(long, *talk.TASK[1:]).startswith("# kiln: Changes to cache.py\n")


def test_the_headline_is_never_a_request_that_the_text_passes_over():
    facts = [
        fact(1, "goal", owner("why is it slow?")),
        fact(2, "answer", owner("And the icons?"), machine("They are cached now.")),
    ]
    assert log.write(day([thread(1, "Changes to icons.py", None)], facts)).startswith(
        "# tides: Changes to icons.py\n"
    )


def test_a_quiet_day_with_no_address_is_short_and_invites_nothing():
    material = day([thread(1, "why is it slow?", "continuing")], [fact(1, "goal", owner("why is it slow?"))])
    silent = material.model_copy(update={"publication": PUBLICATION.model_copy(update={"address": ""})})
    markdown = log.write(silent)
    assert len(markdown.split()) < 70 and "Reply" not in markdown


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Use <script>x</script> &amp; go", "Use &lt;script&gt;x&lt;/script&gt; &amp;amp; go"),
        ("See [^f0000009] and [a][b]", "See [^f0000009] and [a][b]"),
        ("It is **not** `a<b` or `` c`d ``", "It is not <code>a&lt;b</code> or <code>c`d</code>"),
        ("__init__.py, 2*3*4 and src/**/*.py", "__init__.py, 2*3*4 and src/**/*.py"),
        (
            "So:\r\n\r\n- one\n# two\n3. three\n===",
            "So:<br />\n- one<br />\n# two<br />\n3. three<br />\n===",
        ),
        ("Filed [T-12](https://tracker.example.org/T-12).", "Filed T-12."),
        ("Look ![chart](https://example.org/a.png)", "Look chart"),
        ("At https://example.org/a_b.", "At <code>https://example.org/a_b</code>."),
        ("In [it](src/clock.py:12)", f'In <a href="{URL}/blob/{HEAD}/src/clock.py">it</a>'),
        ("In [it](src/unpushed.py)", "In it"),
        ("A \x1b[31mred\u202e word\\", "A [31mred word\\"),
    ],
)
def test_a_quote_comes_out_as_typed_and_inert(text, html):
    assert quoted(text) == html


AWKWARD = [
    *"*_`[]()<>!#&\\\"'“”.…:-+=~|\n\t ",
    *("**", "```", "\n\n", "\n    ", ". ", "...", "1. ", "[^f0000001]", "<b>", "&lt;", "&#35;", "](", "。"),
    *("https://example.org/a", "main.py", "src/clock.py", "[x](src/clock.py)", "[x](https://example.org)"),
    *(
        "merged",
        "the machine was right",
        "Outcome:",
        "Verdict:",
        "42 days",
        "fix: ",
        "a long run of words " * 9,
    ),
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=4), min_size=1, max_size=14).map(
    "".join
)
lines = texts.map(lambda text: "".join(filter(str.isprintable, text))[:900])
quotes = st.builds(
    lambda speaker, text: speaker(text),
    st.sampled_from([owner, machine]),
    texts.filter(lambda text: any(map(str.isalnum, text))),
)


@st.composite
def days(draw):
    name = draw(lines).replace("/", "")[:100] or "tides"
    project = draw(st.sampled_from(["tides", name]))
    threads, facts = [], []
    for number in range(1, draw(st.integers(1, 5)) + 1):
        where = {"thread": number, "project": project}
        facts.append(fact(len(facts) + 1, "goal", draw(quotes), **where))
        prompt = "".join(filter(str.isprintable, facts[-1].quotes[0].text))[:900]
        title = draw(st.sampled_from([prompt, labels.QUESTIONS, f"{labels.CHANGES} a.py"]) | lines)
        for kind in draw(
            st.lists(st.sampled_from(["answer", "conclusion", "open_question", "dispute"]), max_size=4)
        ):
            said = draw(st.lists(quotes, min_size=1, max_size=2))
            verdict = {"who_was_right": "owner", "basis": Basis(kind="conceded", quotes=(len(said) - 1,))}
            facts.append(fact(len(facts) + 1, kind, *said, **where, **(verdict if kind == "dispute" else {})))
        for subject in draw(st.lists(lines.filter(str.strip), max_size=2)):
            facts.append(fact(len(facts) + 1, "committed", machine(subject), **where))
        state = draw(st.sampled_from([None, *get_args(EndState)]))
        outcome = draw(st.sampled_from([None, len(facts), 999]))
        threads.append(thread(number, title, state, outcome, project, continued=draw(st.booleans())))
    return day(threads, facts, projects=(Project(name=project, description=draw(lines)),))


@settings(max_examples=120)
@given(days())
def test_whatever_the_facts_the_issue_passes_the_check(material):
    markdown = log.write(material)
    assert objections(markdown, material) == ()


def test_a_line_break_adds_no_symbol_to_the_word_before_it():
    reply = talk.machine("The flow is:\n1. Recovery phrase → `privateKey`\n2. Derive the vault key")
    assert "`privateKey`" in log_of(*talk.TASK[:2], reply).split()


def test_every_commit_is_listed_though_nothing_of_its_work_can_be_quoted():
    commits = (
        talk.run(f"git commit -m '{subject}'", f"[topic {ref}] {subject}")
        for ref, subject in (("a1b2c3d", "Expire thumbnails"), ("b1b2c3d", "Fixed and merged the sweep"))
    )
    steps = [step for commit in commits for step in (talk.owner("go on"), talk.EDIT, commit)]
    assert "## Worked on\n\n- Expire thumbnails\n- Fixed and merged the sweep\n" in log_of(*steps)


def test_a_push_with_no_edit_is_of_earlier_work():
    asked = talk.owner(
        "is everything that we did for the thumbnail cache last week on the remote now, or not yet?"
    )
    assert "## Pushed\n\n- Earlier work\n" in log_of(asked, talk.PUSH, talk.TASK[2])
