"""The calls and tokens that an issue and an answer cost, and what having a model adds to a run.

The model is the drill's, which makes one short story of each excerpt and finds no fault. A real one writes
more, and may need more calls. Tokens are counted with cl100k_base, which litellm carries.
"""

import os
import time

from benchmarks.speed import desks, reply, rooms
from benchmarks.speed.timing import Line, medians
from canaries import obedient
from tests.support.model import ScriptedModel

os.environ |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}
os.environ |= {"LITELLM_MODE": "PRODUCTION"}  # Without these three, importing litellm downloads files.

DAYS = {"A light day, 1.5 MB": 1.5, "A heavy day, 15 MB": 15}
ROOM_FILES = 1000
CALL_SECONDS = 0.05
"""Long enough for calls that are sent together to overlap."""


class CountingModel(ScriptedModel):
    def __init__(self):
        super().__init__(default=self._answer)
        self.replies, self._waiting, self.most_at_once = [], [], 0

    def _answer(self, body):
        self._waiting.append(body)
        self.most_at_once = max(self.most_at_once, len(self._waiting))
        time.sleep(CALL_SECONDS)
        text = obedient.reply([message["content"] for message in body["messages"]], obedient.HONEST)
        self.replies.append(text)
        self._waiting.remove(body)
        return text

    def lines(self, work, seconds, without):
        import litellm

        def tokens(texts):
            return sum(litellm.token_counter(model="gpt-4", text=text) for text in texts)

        calls = len(self.requests)
        yield Line(f"{work}: with a model that takes {CALL_SECONDS} s a call", seconds, "no model", without)
        yield Line(f"{work}: model calls", calls, unit="")
        yield Line(f"{work}: the most calls side by side", self.most_at_once, unit="")
        yield Line(f"{work}: the model reads", tokens(map(self.prompt, range(calls))), unit="tokens")
        yield Line(f"{work}: the model writes", tokens(self.replies), unit="tokens")


def lines(folder):
    for work, megabytes in DAYS.items():
        plain = desks.office(folder / f"plain-{megabytes}", megabytes)
        with CountingModel() as model:
            writer = model.settings(reads_dialogue=True)
            office = desks.office(folder / f"model-{megabytes}", megabytes, writer=writer)
            with_model, without = medians(desks.Night(office), desks.Night(plain), rounds=1)
        assert office.issue()["origin"].by_model
        yield from model.lines(work, with_model, without)

    office = rooms.stocked(folder.parent, ROOM_FILES).office
    without = reply.reply(office)()
    with CountingModel() as model:
        office.set(writer=model.settings())
        with_model = reply.reply(office)()
        office.set(writer=dict.fromkeys(model.settings()))
    yield from model.lines("An answer", with_model, without)
