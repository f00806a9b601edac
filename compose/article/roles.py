"""The model's four roles: beat, editor, writer and reviewer. Each has a contract, and reads JSON."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from handoff import asking
from handoff.records import wire
from handoff.records.model import Message
from handoff.records.writing import Draft
from text.sentences import shorten
from text.visible import one_line

CONTRACTS = Path(__file__).with_name("contracts")
LONGEST_REMARK = 300
FOCUSES = (
    "every claim, in order",
    "names, titles, and who did or said what",
    "what has happened, against what is only planned, proposed or alleged",
    "quantities, and what each one measures",
    "causes and consequences",
    "the headline and the opening",
    "caveats in the sources that the draft leaves out",
    "the order and timing of events",
    "comparisons and superlatives",
    "whether each paragraph cites the source that bears it out",
)
"""One for each seat on the panel, so that its reviewers do not all miss the same thing."""


class BeatReply(BaseModel):
    reason: str
    sources: list[str] = Field(default=[], max_length=20)


class EditorRuling(BaseModel):
    pitch: int = Field(ge=0)
    reason: str
    in_scope: bool


class EditorReply(BaseModel):
    rulings: list[EditorRuling] = Field(max_length=200)


class ReviewerConcern(BaseModel):
    claim: str
    why: str
    kind: Literal["unsupported", "interpretation"]


class ReviewerReply(BaseModel):
    input_sha256: str = Field(max_length=200)
    concerns: list[ReviewerConcern] = Field(max_length=20)


def pitch(offer: wire.Offer) -> wire.Response:
    stories = [{"reports": [_listed(report) for report in story.reports]} for story in offer.stories]
    try:
        reply = asking.ask_for(BeatReply, _brief("pitch", beat=offer.beat.model_dump(), stories=stories))
    except asking.Unusable:
        return wire.Response(remark="The model gave no usable reply.")
    sources = tuple(source[:2000] for source in reply.sources)
    return wire.Response(sources=sources, remark=_remark(reply.reason))


def edit(request: wire.Pitches) -> wire.Rulings:
    pitches = [
        {
            "pitch": number,
            "beat": each.beat.model_dump(),
            "angle": each.angle,
            "reports": [_listed(report) for report in each.story.reports],
        }
        for number, each in enumerate(request.pitches)
    ]
    try:
        reply = asking.ask_for(EditorReply, _brief("edit", pitches=pitches))
    except asking.Unusable:
        return wire.Rulings()
    ruled = (wire.Ruling(pitch=r.pitch, in_scope=r.in_scope, remark=_remark(r.reason)) for r in reply.rulings)
    return wire.Rulings(rulings=tuple(ruled))


def write(commission: wire.Commission) -> Draft:
    messages = _brief(
        "write",
        today=str(commission.day),
        voice=commission.voice,
        beat=commission.pitch.beat.model_dump(),
        angle=commission.pitch.angle,
        sources=[_whole(source) for source in commission.sources],
    )
    if commission.rejected:
        faults = "".join(f"- {advice}\n" for advice in commission.advice)
        messages += asking.sent_back(
            commission.rejected.markdown,
            f"The draft was rejected:\n{faults}Mend these, keep the rest, and send the whole article again.",
        )
    reply = asking.ask(messages)
    return Draft(markdown=asking.unfenced(reply.text) + "\n", cut_off=reply.cut_off)


def review(request: wire.ReviewRequest) -> wire.Review:
    messages = _brief(
        "review",
        input_sha256=request.sha256,
        sources=[_whole(source) for source in request.dossier.sources],
        draft=request.dossier.draft.markdown,
        focus=FOCUSES[request.seat % len(FOCUSES)],  # Last, so that a provider can cache all before it.
    )
    try:
        reply = asking.ask_for(ReviewerReply, messages)
    except asking.Unusable:
        return wire.Review()
    concerns = (wire.Concern(kind=c.kind, claim=_remark(c.claim), why=_remark(c.why)) for c in reply.concerns)
    return wire.Review(input_sha256=reply.input_sha256.strip(), concerns=tuple(concerns))


def _brief(task: str, **material: object) -> list[Message]:
    return asking.briefed(CONTRACTS / f"{task}.md", json.dumps({"task": task} | material, ensure_ascii=False))


def _listed(report: wire.FeedReport) -> dict[str, object]:
    shown = report.model_dump(include={"publisher", "primary", "headline", "excerpt"})
    return {"id": report.id, "published": str(report.at.date())} | shown


def _whole(source: wire.SourceText) -> dict[str, object]:
    return _listed(source.report) | {"url": source.report.url, "text": source.text}


def _remark(text: str) -> str:
    return shorten(one_line(text), LONGEST_REMARK)
