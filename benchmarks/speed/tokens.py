"""What a model reads and writes for an issue and for an answer, and what having one adds to a run.

The model is scripted and answers at once: with the built-in writer's issue, or by quoting the first passage.
A real one may need more calls. Tokens are counted with cl100k_base, which litellm carries.
"""

import json
import os
import statistics

from benchmarks.speed import desks, reply, rooms
from benchmarks.speed.timing import Line, medians
from nightdesk.ledger import issues
from tests.support.model import ScriptedModel

os.environ |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}
os.environ |= {"LITELLM_MODE": "PRODUCTION"}  # Without these three, importing litellm downloads files.


def lines(folder):
    plain = desks.Night(desks.office(folder / "plain", 15))
    plain()
    draft = plain.office.do(lambda desk: issues.entry(desk.ledger, desk.home, plain.office.slug)).markdown
    with ScriptedModel(default=draft) as model:
        modelled = desks.Night(desks.office(folder / "modelled", 15, writer=model.settings()))
        with_model, without = medians(modelled, plain, rounds=1)
    yield Line("A whole nightly, 15 MB day, model time aside", with_model, "built-in writer", without)
    yield Line("That issue: the model reads", read(model), unit="tokens")
    yield Line("That issue: the model writes", count(draft), unit="tokens")

    office = rooms.stocked(folder.parent, 1000).office
    (without,) = medians(reply.reply(office))
    with ScriptedModel(default=quote_first_passage) as model:
        office.set(writer=model.settings())
        (with_model,) = medians(reply.reply(office))
        office.set(writer=dict.fromkeys(model.settings()))
    yield Line("A reply, 1,000 files, model time aside", with_model, "built-in writer", without)
    yield Line("That answer: the model reads", read(model), unit="tokens")
    written = statistics.median(count(json.dumps(quote_first_passage(body))) for body in model.requests)
    yield Line("That answer: the model writes", written, unit="tokens")


def quote_first_passage(body):
    passage = json.JSONDecoder().raw_decode(body["messages"][-1]["content"])[0]["passages"][0]
    quote = max(passage["text"].splitlines(), key=len).strip()
    point = {"text": "The code says how.", "quote": quote, "passages": [passage["id"]]}
    return {"action": "answer", "points": [point]}


def read(model):
    return statistics.median(count(model.prompt(number)) for number in range(len(model.requests)))


def count(text):
    import litellm

    return litellm.token_counter(model="gpt-4", text=text)
