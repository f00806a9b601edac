"""The compose jail's job for an issue: facts in, a draft out."""

from compose import issue_builtin, issue_model
from compose.issue_stories import stories
from handoff.errors import Refused
from handoff.writing import Assignment, Draft


def write(assignment: Assignment) -> Draft:
    if not stories(assignment.material):
        raise Refused("the day's facts hold no story")
    if assignment.use_model:
        return issue_model.write(assignment)
    return Draft(markdown=issue_builtin.write(assignment.material))
