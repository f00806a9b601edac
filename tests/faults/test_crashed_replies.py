"""SIGKILL at every state change of the reply run. With `-s`, each test prints its crash points."""

from tests.support.office import ANN, QUESTION


def test_from_a_question_to_a_staged_draft(stage):
    def nothing_is_sent():
        assert stage.answers_received() == []
        assert len(stage.answers()) <= 1

    def one_draft_waits():
        nothing_is_sent()
        assert stage.states() == ["staged"]
        assert QUESTION in stage.run("drafts").said
        status = stage.run("status").said
        assert "1 draft to approve" in status
        assert stage.told().count("Draft 1 waits") == 1 or "unknown, notice" in status

    points = stage.crash_everywhere(
        lambda: stage.at("asked"), stage.replies, nothing_is_sent, one_draft_waits
    )
    print(len(points), *points, sep="\n")
    assert any("answers staged" in point for point in points)


def test_from_an_approval_to_a_sent_answer(stage):
    def begin():
        stage.at("staged").reply(stage.notice("Draft 1"), "send")

    def at_most_once():
        assert stage.answers_received() in ([], [ANN])

    def sent_or_the_owner_knows():
        at_most_once()
        assert stage.states() == ["sent"]
        assert stage.answers_received() or stage.unknown("answer")
        for number, _ in stage.unknown("answer"):
            assert f"{number}: unknown" in stage.run("status").said
            assert "may or may not have arrived" in stage.told() or stage.unknown("notice")
        assert "restored" not in stage.told()

    points = stage.crash_everywhere(begin, stage.replies, at_most_once, sent_or_the_owner_knows)
    print(len(points), *points, sep="\n")
    assert stage.answers_received() == [ANN]
    for state in ("approved", "sending", "sent"):
        assert any(f"answers {state}" in point for point in points)
