"""Scores what a reader gets: an answer is right if its own words and quotes hold what was asked for.

    python -m benchmarks.answers FOLDER --out FOLDER [--home HOME] [--only N] [--words] [--questions FILE...]

The first folder has a clone of each repository below, under its own name. Beside a clone, NAME.json may be an
issue about it, from `benchmarks.issues`. Each question is asked in reply to its project's issue.
With `--home`, that home's model answers and checks. Snippets know only some right answers, so every question
and answer is also written to the second folder, for a reader to judge.

    Tuning:    hutusi/amytis 34829e4, chikachow/cyspbot 235d5a4, savekirk/session-bridge 4e4af59,
               PackmindHub/context-evaluator 94f7c40, Safecast/safecast-map-MCP 3758342,
               sharkdp/hyperfine 327d5f4, FiloSottile/mkcert 1c1dc4e, encode/uvicorn e6c7ce7,
               borgbackup/borg fc74d5f
    Held out:  jdx/communique 4921aa6, melagiri/code-insights 4177d3c, ASRagab/optimize-anything acce75d,
               diezguerra/kill-the-newsletter.rs bceb213
"""

import argparse
import re
import shutil
import tomllib
from collections import Counter
from datetime import date
from pathlib import Path

from handoff import record
from handoff.errors import Refused
from handoff.records.answers import Question
from handoff.records.entry import Entry
from handoff.records.publication import Project
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.steps import answering, room, search_models
from tests.support.forge import Forge
from tests.support.homes import make_home
from tests.support.rooms import publish

HERE = Path(__file__).parent


def serve(forge, clone):
    hosted = forge.create(clone.name)
    shutil.copytree(
        clone, hosted.path, symlinks=True, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True
    )
    hosted.push({})
    return hosted.listed()


def issue_about(clone, number):
    """The written issue under the project's name here, or an issue that says nothing."""
    day, written = date(2026, 1, number), clone.with_suffix(".json")
    entry = Entry(slug=str(day), day=day, markdown="# A quiet day\n\nNo news.", byline="Bots")
    entry = record.read(Entry, written) if written.exists() else entry
    receipts = tuple(fact.model_copy(update={"project": clone.name}) for fact in entry.receipts)
    projects = (Project(name=clone.name),)
    return entry.model_copy(update={"slug": str(day), "day": day, "projects": projects, "receipts": receipts})


def holds(text, snippet):
    """Whole words, whatever their case, spacing and markup."""
    text, snippet = (
        " ".join(re.sub(r"[`*]|\]\(\S*\)", "", each).lower().split()) for each in (text, snippet)
    )
    return (
        re.search(rf"(?<![a-z]){re.escape(snippet)}(?![a-rt-z])", re.sub(r"\[(?=\w+ )", "", text)) is not None
    )


def ask(desk, question):
    """What would be sent, and the whole of what the owner would see."""
    assembled = room.assemble(desk)
    try:
        answer = answering.compose(desk, assembled, question)
    except Refused as refusal:
        return "", f"(refused: {refusal})"
    if answer.kind != "answer":
        return "", f"({answer.kind}) {'; '.join(answer.looked_for)}"
    judged = answering.judge(desk, assembled, question, answer)
    if judged.findings:
        return "", f"(refused: {'; '.join(map(str, judged.findings))})"
    doubts = "".join(
        f"\nDoubted ({why}): {text}" for _, why, text in answering.doubts(desk, question, judged)
    )
    return " ".join(f"{point.text} {point.quote}" for point in answer.points), judged.body + doubts


def score(desk, slugs, questions, out, only):
    asked = [
        (project, each)
        for project, listed in tomllib.loads(questions.read_text()).items()
        for each in listed
        if project in slugs and (slugs[project][1] or not each.get("issue"))
    ]
    if only:
        asked = [asked[number * len(asked) // only] for number in range(min(only, len(asked)))]
    tally, audit = Counter(), []
    for project, each in asked:
        said, shown = ask(desk, Question(text=each["text"], slug=slugs[project][0]))
        right = any(holds(said, snippet) for snippet in each.get("holds", ()))
        answerable = "holds" in each
        tally.update(given=int(bool(said)), right=int(right), answerable=int(answerable))
        tally.update(answered=int(answerable and bool(said)), left=int(not answerable and not said))
        verdict = "right" if right else "WRONG" if said else "MISSED" if answerable else "left to the owner"
        audit.append(f"## {project}: {each['text']}\n\nBy the snippets: {verdict}\n\n{shown}\n")
        (out / f"{questions.stem}.md").write_text("\n".join(audit))
    print(f"{questions.stem}: {tally['right']} of {tally['given']} answers hold the answer")
    print(f"  {tally['answered']} of {tally['answerable']} answerable questions get one")
    print(f"  {tally['left']} of {len(asked) - tally['answerable']} others get none")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--only", type=int, help="so many of each file's questions, evenly spread")
    parser.add_argument("--words", action="store_true", help="without the search models")
    parser.add_argument("--questions", type=Path, nargs="+", default=sorted(HERE.glob("questions*.toml")))
    given = parser.parse_args()
    out, clones = given.out.resolve(), sorted(path for path in given.clones.iterdir() if path.is_dir())
    shutil.rmtree(out / "forge", ignore_errors=True)
    with Forge(out / "forge") as forge:
        sections = {"projects": [serve(forge, clone) for clone in clones], "publication": {"owner": "Sam"}}
        if given.home:
            like = Home(given.home)
            sections["writer"] = tomllib.loads(like.settings.read_text())["writer"]
            if like.secret("model").exists():
                sections["secrets"] = {"model": like.secret("model").read_text()}
        shutil.rmtree(out / "home", ignore_errors=True)
        home = make_home(out / "home", **sections)
        if not given.words:
            search_models.fetch(Home(HERE.parent / ".tools"))
            (home.root / "models").symlink_to(HERE.parent.resolve() / ".tools" / "models")
        with Desk(home, "benchmark") as desk:
            entries = {clone: issue_about(clone, number) for number, clone in enumerate(clones, 1)}
            publish(desk, *entries.values())
            slugs = {clone.name: (entry.slug, bool(entry.receipts)) for clone, entry in entries.items()}
            assembled = room.assemble(desk)
            print(f"{assembled.issues} issues, {assembled.files} files, {len(assembled.left_out)} left out")
            while room.embed_more(desk):
                pass
            for questions in given.questions:
                score(desk, slugs, questions, out, given.only)


if __name__ == "__main__":
    main()
