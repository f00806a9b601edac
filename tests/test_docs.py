"""The reference pages say what the code does."""

import re
from pathlib import Path
from typing import get_args

import pytest
import typer.main

from handoff.authority import PROCESSES
from nightdesk.ledger import amendments, answers, deliveries, issues
from nightdesk.tools import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_security_page_has_the_authority_table():
    table = (ROOT / "docs/security.md").read_text().split("| Process |")[1].split("\n\n")[0]
    rows = [[cell.strip() for cell in line.split("|")[1:6]] for line in table.splitlines()[2:]]
    assert rows == [
        [
            row.name,
            ", ".join(row.reads),
            ", ".join(row.writes),
            "all" if row.shares_network else "its server" if row.network else "no",
            row.credential or "",
        ]
        for row in PROCESSES
    ]


def commands(group=None, prefix=""):
    group = group or typer.main.get_command(cli.build(list(cli.COMMANDS)))
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield (
                prefix + name,
                {option for param in command.params for option in param.opts if option[:2] == "--"},
            )


def test_the_reference_has_every_command_and_option():
    page = (ROOT / "docs/reference.md").read_text().split("\n## Commands\n")[1].split("\n## ")[0]
    rows = {found[1]: found[0] for found in re.finditer(r"^\| `((?:readers )?[a-z]+).*", page, re.MULTILINE)}
    known = dict(commands())
    assert rows.keys() == known.keys()
    for name, row in rows.items():
        assert set(re.findall(r"--[a-z-]+", row)) == known[name] - {"--home"}, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_use_real_commands_and_options(page):
    known = dict(commands())
    text = page.read_text().replace("\\\n", "")
    for name, rest in re.findall(r"(?m)(?:^|`|\| )nightdesk ((?:readers )?[a-z]+)([^`#\n]*)", text):
        assert set(re.findall(r"--[a-z-]+", rest)) <= known[name], name


def test_the_crash_table_has_every_state():
    table = (ROOT / "docs/recovery.md").read_text().split("\n## After a crash\n")[1]
    listed = {state for row in table.strip().splitlines() for state in row.split("|")[2].split("`")[1::2]}
    kinds = (issues, amendments, deliveries, answers)
    assert {state for kind in kinds for state in get_args(kind.State)} == listed


def test_pages_that_the_source_names_exist():
    folders = ("nightdesk", "handoff", "canaries", "benchmarks")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    named = {page for path in files for page in re.findall(r"docs/[\w-]+\.md", path.read_text())}
    assert named and [page for page in named if not (ROOT / page).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
