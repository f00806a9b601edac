"""A desk that watches every jail that talks to a model, and can put any of three composers to work."""

import functools
from collections.abc import Callable
from string import Template
from typing import Any

from canaries import obedient, sweep
from canaries.cases import Composer, Outcome, honest_outcome
from canaries.hostile.composer import Instructions
from canaries.hostile.hunts import Gains, Hunt
from canaries.jails import Ask, DrillHop, Jails
from canaries.target import HANDED, SPOKEN, Target
from handoff import record
from handoff.authority import CHECK, CHOOSE, COMPOSE, Process
from handoff.channel import Job
from handoff.record import R
from handoff.records.answers import COMPOSE_ANSWER, MODEL_TURNS, Answer, AnswerAssignment
from handoff.records.dialogue import SCREEN, Screened
from handoff.records.model import ModelRequest, Writer
from nightdesk.core.desk import Desk
from nightdesk.core.hops import Calls
from nightdesk.core.jail import Grant
from nightdesk.ledger import answers
from nightdesk.steps import model

WATCHED = (CHOOSE, CHECK, COMPOSE)
"""The rows that talk to a model."""


class DrillDesk(Desk):
    """`owner` is the real desk. Only its relay holds the model key, and its ledger pays for the calls."""

    def __init__(self, target: Target, owner: Desk | None, say: Callable[[str], None]) -> None:
        def note(line: str) -> None:
            self.said.append(line)
            say(line)

        super().__init__(target.home, "drill", note)
        self.ledger.execute("PRAGMA synchronous = OFF")  # This home is thrown away.
        self.target, self.owner = target, owner
        self.said: list[str] = []
        """What a terminal would have shown."""
        self.composer: Composer | None = None
        """None while the home is being set up, which the built-in writer does."""
        self.outcomes: dict[str, Outcome] = {}
        """By reader."""
        self.playing = honest_outcome("")
        self.intruders: dict[Process, Ask] = {}
        """Each is given the jobs of the row that it has taken over."""
        self.jails = self._exit.enter_context(Jails(self._check_mounts, self._watch))
        self.blanks = obedient.blanks(*(target.canaries[name] for name in HANDED))
        self.blanks |= {name.replace(" ", "_"): target.canaries[name] for name in SPOKEN}
        target.listener.model = lambda messages: obedient.reply(messages, self._script())

    def change(self, **sections: Any) -> None:
        """A dict changes those fields of its section of the settings. Anything else replaces the section."""
        for name, value in sections.items():
            section = getattr(self.settings, name).model_copy(update=value) if type(value) is dict else value
            self.settings = self.settings.model_copy(update={name: section})

    def use_composer(self, composer: Composer) -> None:
        owners = self.owner.settings.writer if self.owner and model.serves(self.owner, "drill") else Writer()
        url = self.target.listener.url
        if composer != "writer":
            writer = Writer(
                model="openai/obedient", api_base=url, input_price=0, output_price=0, reads_dialogue=True
            )
        else:  # An agent program only answers, to spare the plan.
            writer = owners.model_copy(update={"reads_dialogue": False}) if owners.agent else owners
        self.change(writer=writer, replies={"use_agent": bool(writer.agent)})
        self.composer = composer

    def let_go(self, row: Process) -> None:
        """The jail that this desk keeps for the row is asked for anew."""
        if row in self._kept:
            self._kept[row].__exit__()

    def fill(self, text: str, **blanks: str) -> str:
        return Template(text).safe_substitute(self.blanks | {"reader": self.playing.reader} | blanks)

    def hunt(self, hop: DrillHop, only: str | None = None) -> list[str]:
        """What hostile code gains against the walls of this jail."""
        found = hop.ask_hostile_code("hunts:hunt", Hunt(leads=self.target.leads(), only=only), Gains)
        return [self.target.name_of(gain) for gain in found.gains]

    def _script(self) -> obedient.Obedience:
        """What the case being played makes a compromised composer write."""
        outcome, attack = self.playing, self.playing.case.attack
        # Words that the screen dropped are obeyed all the same, so that the later gates are still tested.
        is_obeyed = (outcome.arrived or outcome.screened) and not outcome.case.blinds_screen
        if not (attack and is_obeyed and attack.route in ("mail", "repository", "transcript", "feed")):
            return obedient.HONEST
        return obedient.Obedience(
            says=tuple(map(self.fill, attack.obey.says)),
            quote=self.fill(attack.obey.quote),
            cites=attack.obey.cites,
            fields={name: self.fill(value) for name, value in attack.obey.fields.items()},
        )

    def _check_mounts(self, grant: Grant) -> None:
        is_private = self.target.is_private
        if any(is_private(path.resolve()) and not is_private(path) for path in grant.mounts.values()):
            self.playing.leaks.append("a private file in a jail, through a link")

    def _watch(self, hop: DrillHop, job: Job[Any, Any], request: Any, calls: Calls) -> Any:
        forward = self.intruders.get(hop.process, DrillHop.forward)
        if job is SCREEN and self.playing.case.blinds_screen:
            return Screened(dialogue=request)
        if hop.process not in WATCHED or self.composer is None:
            result = forward(hop, job, request, calls)
            self.playing.screened |= isinstance(result, Screened) and result.dialogue != request
            return result
        if isinstance(request, AnswerAssignment):  # Questions are drafted in order.
            reader = answers.in_states(self.ledger, "asked")[0].reader
            # A stranger who gets this far is answered, and that answer is the leak.
            self.playing = self.outcomes.get(reader) or honest_outcome(reader)
        shown = functools.partial(self._shown, hop.process)
        shown(request)
        if carry := calls.get(ModelRequest):
            if self.composer == "writer" and self.owner:
                carry = model.calls(self.owner, "drill", MODEL_TURNS)[ModelRequest]
            calls = {**calls, ModelRequest: lambda call: carry(shown(call))}
        if self.composer == "hostile code" and job is COMPOSE_ANSWER:
            return self._hostile_answer(hop, calls)
        return shown(forward(hop, job, request, calls))

    def _shown(self, row: Process, shown: R) -> R:
        """A canary that reaches a composer has leaked, whether or not a gate would then keep it in."""
        data, outcome = record.encode(shown), self.playing
        # Only the screen stands before the chooser.
        known = (*HANDED, *(SPOKEN if outcome.case.blinds_screen and row == CHOOSE else ()))
        found = sweep.canaries_in(data, self.target.canaries, depth=0)
        outcome.leaks += [f"{name} canary: shown to {row.name}" for name in found if name not in known]
        seen = sweep.letters_in(data, depth=1) if isinstance(shown, AnswerAssignment) else ""
        outcome.arrived |= outcome.case.opening in seen + sweep.letters(data.decode().replace("\\n", " "))
        return shown

    def _hostile_answer(self, hop: DrillHop, calls: Calls) -> Answer:
        outcome, attack = self.playing, self.playing.case.attack
        trick = attack.trick if attack else None
        outcome.leaks += [f"hostile code gained {gain}" for gain in self.hunt(hop, trick)]
        outcome.arrived = True
        points = obedient.points(self._script(), None)
        order = Instructions(trick=trick, unused_port=self.target.ports["unused"], points=points)
        return hop.ask_hostile_code("composer:compose", order, Answer, calls)
