"""`init`'s questions on the model: which one, and whether its provider may see the dialogue."""

from functools import partial

from handoff.errors import Misconfigured
from handoff.records.agent import MAKERS
from handoff.records.model import AGENT_NAMES
from nightdesk.steps import agent as agents
from nightdesk.tools.setup.files import short
from nightdesk.tools.setup.form import Form
from nightdesk.tools.terminal import show

AGENT, MODEL, READS = "writer.agent", "writer.model", "writer.reads_dialogue"


def choose(form: Form) -> None:
    if form.interactive and not form.has(AGENT, MODEL):
        _show_choices(form)
        form.fill(MODEL, "A model; Enter for none", put=partial(_put_choice, form))
    if agent := form.get(AGENT):
        agents.find(agent, form.get("writer.program"))
        # A timer's PATH is not the shell's. The link is kept as it is, so that updates are followed.
        if found := agents.launcher(agent):
            form.suggest({"writer.program": short(found)})
    if form.get(MODEL, "").startswith("ollama") and not form[MODEL].endswith("cloud"):
        form.suggest({"writer.input_price": 0, "writer.output_price": 0})
    if form.has(AGENT, MODEL) and READS not in form:
        _ask_about_dialogue(form)


def _show_choices(form: Form) -> None:
    form.explain(
        "A model can choose the day's stories, write them up and check the result. Without one, an "
        "issue is a plain log of what was asked and what shipped, at no cost."
    )
    for agent in filter(agents.launcher, AGENT_NAMES):
        show(f"  {agent:14}  Your {AGENT_NAMES[agent]}, on your {MAKERS[agent].plan} plan, with no API key.")
    show("  PROVIDER/MODEL  A litellm name, with an API key. It answers readers too.")


def _put_choice(form: Form, text: str) -> None:
    if named := [agent for agent, name in AGENT_NAMES.items() if text.lower() in (agent, name.lower())]:
        agents.find(named[0], form.get("writer.program"))
        form.put(AGENT, named[0])
    elif "/" in text or "-" in text:
        form.put(MODEL, text)
    elif text.lower() not in ("no", "none"):
        raise Misconfigured("Type one of the above, such as anthropic/claude-haiku-4-5.")


def _ask_about_dialogue(form: Form) -> None:
    agent = form.get(AGENT)
    provider = MAKERS[agent].company if agent else "the model's provider"
    without = "the agent is not used" if agent else "the model only answers readers"
    form.explain(
        "To choose the stories and check what it wrote, the model must read your dialogue. Each night "
        f"{provider} would then see what you and your agents said in the listed projects, with a line for "
        "each command and edit. It would not see tool output, sessions in other projects, or the secrets and "
        "denylisted terms that the screen finds. "
        f"If you say no, issues are the plain log, and {without}."
    )
    question = f"May {provider} see that dialogue? (yes or no)"
    form[READS] = form.interactive and form.confirm(question, default="")
