"""From a question to a judged body: compose in a fresh jail, the content gates, then the checker."""

from typing import NamedTuple

from handoff import record
from handoff.records import answers
from handoff.records.answers import MODEL_TURNS, Answer, Judged, Question
from handoff.records.room import Room
from nightdesk.core.desk import Desk
from nightdesk.steps import gate, model, search_models
from nightdesk.steps.room import restored

CHECKER_CALLS = 2


class DoubtedSentence(NamedTuple):
    place: str
    reason: str
    """One of the checker's fixed words."""
    text: str
    """Empty if the doubt is of the whole answer."""


def compose(desk: Desk, room: Room, question: Question) -> Answer:
    """The jail ends with this one question, so that no reader's words can reach another."""
    room, writer = restored(desk, room), desk.settings.writer
    models = search_models.mounts(desk.home)
    assignment = answers.AnswerAssignment(
        question=question,
        use_model=model.serves(desk, "answer"),
        by_meaning=bool(models),
        owner=desk.settings.publication.owner,
        voice=writer.voice,
    )
    calls = model.calls(desk, "answer", MODEL_TURNS)
    if writer.model:
        model.relay(desk)  # It loads while compose starts and searches.
    gate.hop(desk, answers.JUDGE_ANSWER)  # It loads while the answer is written.
    desk.audit("input", "question", f"{record.sha256(record.encode(question))} in room {room.made_from}")
    return desk.run(answers.COMPOSE_ANSWER, assignment, {"room": desk.home.folder("room")} | models, calls)


def judge(desk: Desk, room: Room, question: Question, answer: Answer) -> Judged:
    """The same answer gives the same body for as long as what it cites is public."""
    room, settings = restored(desk, room), desk.settings
    submission = answers.AnswerSubmission(
        question=question,
        answer=answer,
        publication=settings.publication,
        repositories=tuple(project.repository for project in settings.projects if project.repository),
        allow=settings.links.allow,
    )
    judged = gate.hop(desk).ask(answers.JUDGE_ANSWER, submission)
    if judged.findings:
        subject = f"answer to {record.sha256(record.encode(question))}"
        desk.audit("refused", subject, "; ".join(map(str, judged.findings)))
    else:
        desk.audit("passed", "answer", f"{record.sha256(judged.body)} in room {room.made_from}")
    return judged


def judge_own_words(desk: Desk, text: str) -> Judged:
    words = answers.OwnWords(text=text, owner=desk.settings.publication.owner)
    judged = gate.hop(desk).ask(answers.JUDGE_OWN_WORDS, words)
    if not judged.findings:
        desk.audit("passed", "the owner's answer", record.sha256(judged.body))
    return judged


def doubts(desk: Desk, question: Question, judged: Judged) -> list[DoubtedSentence]:
    """What the checker doubts in a model's answer. An answer that it could not judge is doubted too."""
    if not (judged.sentences and model.serves(desk, "answer")):
        return []
    owner, sentences = desk.settings.publication.owner, dict(enumerate(judged.sentences, 1))
    request = answers.AnswerCheck(
        question=question, owner=owner, sentences=judged.sentences, passages=judged.passages
    )
    found = desk.run(answers.CHECK_ANSWER, request, calls=model.calls(desk, "answer", CHECKER_CALLS))
    if not found.answered:
        return [DoubtedSentence("the answer", "not checked", "")]
    return [
        DoubtedSentence(f"sentence {doubt.sentence}", doubt.reason, sentences.get(doubt.sentence, ""))
        for doubt in found.doubts
    ]
