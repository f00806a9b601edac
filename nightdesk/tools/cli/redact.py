"""`nightdesk redact`: the redaction gate, on plain files."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handoff.errors import Misconfigured, Refused
from nightdesk.tools.cli.options import HomeOption
from nightdesk.tools.terminal import show

if TYPE_CHECKING:
    from handoff.records.gate import Hit


def redact(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH...", help="Files or folders.")] = None,
    denylist: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Private terms. Default: the home's, if you have one.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each file.")] = False,
    self_test: Annotated[
        bool, typer.Option("--self-test", help="Plant secrets and your own terms, and see each refused.")
    ] = False,
    home: HomeOption = None,
) -> None:
    """Look for credentials, internal paths and private terms. Exits with 1 on any hit."""
    if self_test == bool(paths):
        raise Misconfigured("give the files or folders to judge, or --self-test, but not both")

    from nightdesk.core.home import Home
    from nightdesk.steps import gate, gate_files

    own = Home.find(home)
    if not paths:
        _self_test(denylist or own.denylist, as_json)
        return

    has_terms = denylist or home or own.settings.exists() or own.denylist.exists()
    judged = refused = 0
    with gate.without_home((denylist or own.denylist) if has_terms else None) as jail:
        for path, hits in gate_files.judge(jail, paths):
            judged += 1
            refused += bool(hits)
            _print(path, hits, as_json)
    if not as_json:
        show(f"{judged:,} {'file' if judged == 1 else 'files'} judged, {refused:,} refused.")
    raise typer.Exit(Refused.status if refused else 0)


def _print(path: Path, hits: "tuple[Hit, ...]", as_json: bool) -> None:
    if as_json:
        listed = [{"rule": hit.rule, "place": f"line {hit.line}" if hit.line else "file"} for hit in hits]
        print(json.dumps({"file": str(path), "hits": listed}))
        return
    for hit in hits:
        show(f"{path}:{hit.line}: {hit.rule}" if hit.line else f"{path}: {hit.rule}")


def _self_test(denylist: Path, as_json: bool) -> None:
    from nightdesk.steps import gate

    with gate.without_home(denylist) as jail:
        result = gate.self_test_in(jail)
    if as_json:
        print(result.model_dump_json(exclude={"version"}))
        return
    show(
        f"The gate refused all {result.classes} classes of secret and {result.terms:,} of your denylist's "
        "lines, and passed a clean text."
    )
    for line in result.unplanted:
        show(f"Line {line} was not tried, since no example could be made from its pattern.")
