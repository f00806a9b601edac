"""The compose jail's job for one question."""

from handoff.answering import Answer, Assignment
from handoff.authority import place
from reading_room.search import Reader


def compose(assignment: Assignment) -> Answer:
    room = Reader(place("room"))
    if assignment.use_model:
        from compose import answer_model

        return answer_model.write(room, assignment.question, assignment.voice)

    from compose import answer_builtin

    return answer_builtin.write(room, assignment.question)
