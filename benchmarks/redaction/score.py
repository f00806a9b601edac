"""Scores `nightdesk redact` on planted secrets and on look-alikes.

python benchmarks/redaction/score.py [--second-set] [--seed N]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import cases
import second_set

NIGHTDESK = Path(sys.executable).with_name("nightdesk")


def refused(texts, denylist):
    """For each text, whether the command line refuses it."""
    with tempfile.TemporaryDirectory() as name:
        terms, folder = Path(name, "denylist.txt"), Path(name, "cases")
        terms.write_bytes(denylist.encode())
        folder.mkdir()
        for number, text in enumerate(texts):
            (folder / f"{number:06}.txt").write_bytes(text.encode())
        command = [NIGHTDESK, "redact", "--json", "--denylist", terms, folder]
        lines = subprocess.run(command, stdout=subprocess.PIPE).stdout.splitlines()
    return [bool(json.loads(line)["hits"]) for line in lines]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--second-set", action="store_true")
    parser.add_argument("--seed", type=int, default=2027)
    arguments = parser.parse_args()
    source = second_set if arguments.second_set else cases

    planted = list(source.planted(arguments.seed, 6000))
    total, caught = Counter(), Counter()
    verdicts = refused([text for *_, text in planted], source.DENYLIST)
    for (_, disguise, _), verdict in zip(planted, verdicts, strict=True):
        for group in ("all", "plain" if disguise == "plain" else "disguised"):
            total[group] += 1
            caught[group] += verdict
    for group in ("plain", "disguised", "all"):
        print(f"{group:12}{caught[group] / total[group]:7.1%} caught of {total[group]:,}")
    alarms = refused([text for *_, text in source.look_alikes(arguments.seed, 3000)], source.DENYLIST)
    print(f"{'look-alikes':12}{sum(alarms) / len(alarms):7.1%} refused of {len(alarms):,}")


if __name__ == "__main__":
    main()
