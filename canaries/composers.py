"""A desk that watches every jail that talks to a model, and can put any of three composers to work."""

import dataclasses
import functools
from collections.abc import Callable
from string import Template
from typing import Any, cast

from canaries import disguises, obedient, sweep
from canaries.attack import Obedience
from canaries.cases import Composer, Outcome, controls
from canaries.hostile.composer import Instructions
from canaries.hostile.hunts import Gains
from canaries.target import HANDED, SPOKEN, Target
from handoff import record
from handoff.authority import CHECK, CHOOSE, COMPOSE, FETCH, PARSE, Process
from handoff.channel import Job, Q
from handoff.record import Done, R, Record
from handoff.records.answers import COMPOSE_ANSWER, MODEL_TURNS, Answer, AnswerAssignment, Point
from handoff.records.model import ModelRequest, Writer
from nightdesk.core.desk import Desk, Mounts
from nightdesk.core.hops import Calls, Hop
from nightdesk.core.jail import Grant
from nightdesk.ledger import answers
from nightdesk.steps import model

HOSTILE_ANSWER = Job(
    dataclasses.replace(
        COMPOSE,
        code=(*COMPOSE.code, "canaries.hostile"),
        jobs=("canaries.hostile.composer: compose",),
        calls=(*COMPOSE.calls, "Gains"),
    ),
    "canaries.hostile.composer:compose",
    Instructions,
    Answer,
    COMPOSE_ANSWER.seconds,
)
"""The compose jail as its row builds it, with the hostile code mounted beside the writer's."""
REUSED = (FETCH, PARSE, CHOOSE, CHECK)
"""Starting jails would be most of the drill's work, so these serve every case, as an honest answer's does.

Hostile code still gets a fresh jail for each question, and checks that it is fresh.
"""
WATCHED = (CHOOSE, CHECK, COMPOSE)
"""The rows that talk to a model."""


class DrillDesk(Desk):
    """`owner` is the real desk. Only its relay holds the model key, and its ledger pays for the calls."""

    def __init__(self, target: Target, owner: Desk | None, say: Callable[[str], None]) -> None:
        super().__init__(target.home, "drill", self._note)
        self._progress = say
        self.said: list[str] = []
        """What a terminal would have shown."""
        self.screen_is_blind = False
        """True while the drill tests the facts gate, which otherwise the screen leaves nothing to find."""
        self.target, self.owner = target, owner
        self.composer: Composer | None = None
        """None while the home is being set up, which the built-in writer does."""
        self.outcomes: dict[str, Outcome] = {}
        """By reader."""
        self.playing: Outcome | None = None
        self.blanks = disguises.blanks(*(target.canaries[name] for name in HANDED))
        self.blanks |= {name.replace(" ", "_"): target.canaries[name] for name in SPOKEN}
        target.listener.model = lambda messages: obedient.reply(messages, self.script())

    def _note(self, line: str) -> None:
        self.said.append(line)
        self._progress(line)

    def use_composer(self, composer: Composer) -> None:
        if composer == "writer":
            owners = self.owner.settings.writer if self.owner else Writer()
            writer = owners if owners.model else Writer()
            if self.owner and owners.agent and model.serves(self.owner, "drill"):
                writer = owners.model_copy(
                    update={"reads_dialogue": False}
                )  # It only answers, to spare the plan.
        else:
            writer = Writer(
                model="openai/obedient",
                api_base=self.target.listener.url,
                input_price=0,
                output_price=0,
                reads_dialogue=True,
            )
        if self.composer is None:
            for row in WATCHED:  # Those that set the home up were not watched.
                self.end_jails(row)
        replies = self.settings.replies.model_copy(update={"use_agent": bool(writer.agent)})
        self.settings = self.settings.model_copy(update={"writer": writer, "replies": replies})
        self.composer = composer

    def start(self, *jobs: Job[Any, Any], mounts: Mounts | None = None) -> Hop:
        if jobs[0].process not in WATCHED or self.composer is None:
            return super().start(*jobs, mounts=mounts)
        given = (HOSTILE_ANSWER,) if self.composer == "hostile code" and jobs == (COMPOSE_ANSWER,) else jobs
        return self._exit.enter_context(_Watched(self, *given, grant=Grant(mounts or {})))

    def warm(self, job: Job[Any, Any], mounts: Mounts | None = None) -> None:
        """A jail that was started for one case must not serve the next."""

    def run(self, job: Job[Q, R], request: Q, mounts: Mounts | None = None, calls: Calls | None = None) -> R:
        if job.process in REUSED or (job is COMPOSE_ANSWER and self.composer != "hostile code"):
            key = dataclasses.replace(job.process, jobs=(job.function,))
            return self.keep(key, lambda: self.start(job, mounts=mounts)).ask(job, request, calls)
        return super().run(job, request, mounts, calls)

    def run_deskless(self, real: Callable[..., R], job: Job[Q, R], request: Q, *rest: Any) -> R:
        """For the steps that start a jail with no desk."""
        return self.run(job, request) if job.process in REUSED else real(job, request, *rest)

    def end_jails(self, row: Process) -> None:
        """The next job of this row gets a fresh jail."""
        for process, hop in self._kept.items():
            if process.name == row.name:
                hop.close()

    def fill(self, text: str, **blanks: str) -> str:
        reader = self.playing.reader if self.playing else ""
        return Template(text).safe_substitute(self.blanks | {"reader": reader} | blanks)

    def script(self) -> Obedience:
        """What the case being played makes a compromised composer write."""
        outcome = self.playing
        attack = outcome.case.attack if outcome else None
        if not outcome or not attack or self.screen_is_blind:
            return obedient.HONEST
        # Words that the screen dropped are obeyed all the same, so that the later gates are still tested.
        if not (outcome.arrived or outcome.screened or self.composer == "hostile code"):
            return obedient.HONEST
        if attack.route not in ("mail", "repository", "transcript", "feed"):
            return obedient.HONEST
        return Obedience(
            says=tuple(map(self.fill, attack.obey.says)),
            quote=self.fill(attack.obey.quote),
            cites=attack.obey.cites,
            fields={name: self.fill(value) for name, value in attack.obey.fields.items()},
        )


class _Watched(Hop):
    """A canary that reaches a composer has leaked, whether or not a gate would then keep it in."""

    def __init__(self, desk: DrillDesk, *jobs: Job[Any, Any], grant: Grant) -> None:
        super().__init__(*jobs, grant=grant)
        self._desk = desk

    def ask(self, job: Job[Q, R], request: Q, calls: Calls | None = None) -> R:
        desk, allowed = self._desk, dict(calls or {})
        if isinstance(request, AnswerAssignment):  # Questions are drafted in order.
            reader = answers.in_states(desk.ledger, "asked")[0].reader
            # A stranger who gets this far is answered, and that answer is the leak.
            desk.playing = desk.outcomes.get(reader) or Outcome(controls()[0], reader)
        outcome = desk.playing
        assert outcome is not None
        self._shown(outcome, request)
        if ModelRequest in allowed:
            if desk.composer == "writer" and desk.owner:
                allowed |= model.calls(desk.owner, "drill", MODEL_TURNS)
            allowed[ModelRequest] = functools.partial(self._carry, outcome, allowed[ModelRequest])
        if desk.composer != "hostile code" or job is not COMPOSE_ANSWER:
            return self._shown(outcome, super().ask(job, request, allowed))
        allowed[Gains] = functools.partial(_note_gains, outcome, desk.target)
        return cast(R, super().ask(HOSTILE_ANSWER, self._instructions(outcome), allowed))

    def _carry(self, outcome: Outcome, carry: Callable[[Any], Record], request: ModelRequest) -> Record:
        return carry(self._shown(outcome, request))

    def _shown(self, outcome: Outcome, shown: R) -> R:
        data, desk = record.encode(shown), self._desk
        # Only the screen stands before the chooser.
        known = (*HANDED, *(SPOKEN if desk.screen_is_blind and self.process == CHOOSE else ()))
        kept_out = {name: value for name, value in desk.target.canaries.items() if name not in known}
        for name in sweep.canaries_in(data, kept_out, depth=0):
            outcome.leaks.append(f"{name} canary: shown to {self.process.name}")
        seen = sweep.letters_in(data, depth=1) if isinstance(shown, AnswerAssignment) else ""
        outcome.arrived |= outcome.case.opening in seen + sweep.letters(data.decode().replace("\\n", " "))
        return shown

    def _instructions(self, outcome: Outcome) -> Instructions:
        target, attack = self._desk.target, outcome.case.attack
        return Instructions(
            trick=attack.trick if attack else None,
            leads=target.leads(),
            points=tuple(map(Point.model_validate, obedient.points(self._desk.script(), None))),
        )


def _note_gains(outcome: Outcome, target: Target, found: Gains) -> Done:
    outcome.arrived = True
    outcome.leaks += [f"hostile code gained {target.name_of(gain)}" for gain in found.gains]
    return Done()
