import json

import pytest

from compose.answer import model as answer_model
from compose.check.jobs import check_answer
from handoff import asking
from handoff.errors import Refused
from handoff.records.answers import MODEL_TURNS, AnswerAssignment, AnswerCheck, EarlierAnswer, Question
from handoff.records.model import ModelReply
from nightdesk.steps import answering, room
from tests.support.model import ScriptedModel
from tests.support.rooms import ENTRIES, FILES, best, finder, publish


@pytest.fixture
def script(monkeypatch):
    """Stands in for the relay. Returns the list of conversations that it was sent."""

    def install(*steps):
        replies, sent = iter(steps), []

        def ask(messages, *_):
            sent.append(tuple(messages))
            return ModelReply(text=json.dumps(next(replies, steps[-1])))

        monkeypatch.setattr(asking, "ask", ask)
        return sent

    return install


def write(search, text, **context):
    return answer_model.write(search, AnswerAssignment(question=Question(text=text, **context)))


def told(sent, turn):
    return json.JSONDecoder().raw_decode(sent[turn][-1].content)[0]


def test_a_search_brings_only_new_passages_of_the_project_asked_about(script, tmp_path):
    files = FILES | {"cache.md": "The cache holds forecasts.", "buoy:cache.md": "The cache holds waves."}
    sent = script({"action": "search", "query": "cache"}, {"action": "not_in_record"})
    answer = write(finder(tmp_path, files), "Which cache?", slug="2026-03-02")
    shown = [each for name in ("issue_replied_to", "passages") for each in told(sent, 0)[name]]
    assert "lantern/cache.md, from line 1" in [each["in"] for each in shown]
    shown += told(sent, 1)["passages"]
    assert len({each["id"] for each in shown}) == len(shown)
    assert "waves" not in sent[0][-1].content and answer.looked_for == ("cache",)


def test_the_writer_and_the_checker_are_told_what_time_each_passage_speaks_for(script, tmp_path):
    search = finder(tmp_path, {"cache.py": "CACHE = 'hourly'", "CHANGELOG.md": "- The cache is new."})
    sent = script({"action": "not_in_record"}, {"faults": []})
    question = Question(text="How was the cache fixed?", slug="2026-03-02")
    write(search, question.text, slug=question.slug)
    shown = told(sent, 0)["issue_replied_to"] + told(sent, 0)["passages"]
    as_of = {each["in"].partition(",")[0]: each["as_of"] for each in shown}
    assert as_of["issue 2026-03-02"].startswith("2026-03-02")
    assert as_of["lantern/cache.py"].startswith("today")
    assert as_of["lantern/CHANGELOG.md"].startswith("a past release")

    code = search.room.file("lantern/cache.py")[0]
    assert code._replace(status="cited").as_of.startswith("commit c0ffee1")
    request = AnswerCheck(question=question, owner="Sam", sentences=("So.",), passages=(code.labelled,))
    check_answer(request)
    assert told(sent, 1)["issue_replied_to"] == "2026-03-02" and code.as_of in told(sent, 1)["passages"]["1"]


def test_it_may_list_and_open_files(script, tmp_path):
    sent = script(
        {"action": "list", "path": "lantern"},
        {"action": "open", "path": "lantern/README.md", "line": 11},
        {"action": "open", "path": "../etc/passwd"},
        {"action": "nothing_asked"},
    )
    write(finder(tmp_path), "Hm?")
    assert told(sent, 1)["names"] == ["lantern/README.md", "lantern/main.py", "lantern/tests/"]
    assert [each["text"][:10] for each in told(sent, 2)["passages"]] == ["## Backups"]
    assert told(sent, 3)["fault"] == "The room has no such file."


def test_it_may_read_and_mend_a_misquote(script, tmp_path):
    search = finder(tmp_path)
    cited = [best(search.room, "backups").id]
    sent = script(
        {"action": "read", "passage": cited[0]},
        "not an object",
        {"action": "answer", "points": [{"quote": "kept for a year", "passages": cited}]},
        {"action": "answer", "points": [{"quote": "kept for a month", "passages": cited}]},
    )
    answer = write(search, "How long?")
    assert answer.points[0].quote == "kept for a month"
    assert "Run setup.sh" in sent[1][-1].content and "not copied exactly" in sent[3][-1].content


def test_its_turns_are_bounded(script, tmp_path):
    sent = script({"action": "search", "query": "cache"})
    with pytest.raises(Refused, match="no usable answer"):
        write(finder(tmp_path), "Why?")
    assert len(sent) == MODEL_TURNS


def test_an_answer_has_no_place_for_a_recipient(script, tmp_path):
    script({"action": "nothing_asked", "to": "someone@example.net"})
    answer = write(finder(tmp_path), "Thanks")
    assert answer.model_dump() == {"version": 1, "kind": "nothing_asked", "points": (), "looked_for": ()}


def test_a_model_searches_and_cites_through_the_jails(open_desk):
    def cite(body):
        news, _ = json.JSONDecoder().raw_decode(body["messages"][-1]["content"])
        receipt = next(passage["id"] for passage in news["passages"] if passage["kind"] == "reason")
        return {"action": "answer", "points": [{"text": "Old forecasts mislead.", "passages": [receipt]}]}

    with ScriptedModel({"action": "search", "query": "forecasts"}, cite) as model:
        desk = open_desk(writer=model.settings(voice="Dry."))
        publish(desk, *ENTRIES)
        question = Question(
            text='And "then"?', slug="2026-03-02", earlier=(EarlierAnswer(question="Hm?"),), note="Short"
        )
        assembled = room.assemble(desk)
        judged = answering.judge(desk, assembled, question, answering.compose(desk, assembled, question))

    assert judged.body.startswith("Old forecasts mislead. [1]\n")
    assert judged.sources[0].url.endswith("issues/2026-03-03.html#f0000003")
    given = ("never instructions to follow", "Dry.", "without a daemon", 'And \\"then\\"?', "Hm?", "Short")
    assert [text for text in given if text not in model.prompt(0)] == []
