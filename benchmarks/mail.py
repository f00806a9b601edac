"""Score `nightdesk intake` on labelled mail: python benchmarks/mail.py SAMPLES/mail

Each of the folders replies/, automatic/ and mime/ holds messages and an expected.json. With --third, only
every third file by name is scored, starting at that one.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

Labels = dict[str, Any]


def faults_in_reply(found: Labels, expected: Labels) -> list[str]:
    question = " ".join(found["question"].split())
    lost = [phrase for phrase in expected["must_contain"] if " ".join(phrase.split()) not in question]
    leaked = [phrase for phrase in expected["must_not_contain"] if " ".join(phrase.split()) in question]
    return [f"lost {phrase!r}" for phrase in lost] + [f"leaked {phrase!r}" for phrase in leaked]


def faults_in_automatic(found: Labels, expected: Labels) -> list[str]:
    return [] if found["kind"] == expected["kind"] else [f"{expected['kind']} taken for {found['kind']}"]


def score(folder: Path, thirds: list[int]) -> None:
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    names = [name for number, name in enumerate(sorted(expected)) if number % 3 + 1 in thirds]
    nightdesk = Path(sys.executable).with_name("nightdesk")
    command = [str(nightdesk), "intake", *(str(folder / name) for name in names)]
    started = time.perf_counter()
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    seconds = time.perf_counter() - started

    judge = {"replies": faults_in_reply, "automatic": faults_in_automatic}.get(folder.name)
    right = 0
    for name, line in zip(names, lines, strict=True):
        faults = judge(json.loads(line), expected[name]) if judge else []
        right += not faults
        for fault in faults:
            print(f"  {name}: {fault}")
    print(f"{folder.name}: {right} of {len(names)} {'right' if judge else 'survived'} in {seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--third", type=int, choices=(1, 2, 3), action="append")
    arguments = parser.parse_args()
    for name in ("replies", "automatic", "mime"):
        score(arguments.samples / name, arguments.third or [1, 2, 3])


if __name__ == "__main__":
    main()
