"""Times `nightdesk redact`, with 10,000 private terms, beside Kingfisher's own command line.

python benchmarks/redaction/speed.py PATH_TO_KINGFISHER
"""

import random
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

NIGHTDESK = Path(sys.executable).with_name("nightdesk")
SIZE = 50_000_000


def invented_names(count):
    chance = random.Random(1)

    def word(syllables):
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(syllables))

    return "\n".join(f"{word(3)} {word(chance.randint(2, 4))}".title() for _ in range(count))


def source_code():
    """The installed libraries, with too few hits for the gate to stop early."""
    files = sorted(Path(sysconfig.get_path("purelib")).rglob("*.py"))
    text = b"".join(path.read_bytes() for path in files if "litellm" not in path.parts)
    return (text * (SIZE // len(text) + 1))[:SIZE].decode(errors="ignore").encode()


def prose():
    chance = random.Random(2)
    words = (Path(__file__).parents[2] / "docs" / "redaction.md").read_text().split()
    words = [word for word in words if word.rstrip(".,").isalpha()]
    lines = (" ".join(chance.choices(words, k=30)) for _ in range(SIZE // 120))
    return "\n".join(lines).encode()[:SIZE]


def seconds(*command):
    """The best of three, by the clock."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(command, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        terms = folder / "denylist.txt"
        terms.write_text(invented_names(10_000))
        code = source_code()
        (folder / "source").write_bytes(code)
        (folder / "prose").write_bytes(prose())
        (folder / "one line").write_text("Nothing to see.")
        (folder / "10,000 files").mkdir()
        for number in range(10_000):
            text = code[number * 5000 : (number + 1) * 5000].decode(errors="ignore")
            (folder / "10,000 files" / f"{number}.txt").write_bytes(text.encode())
        for work in ("one line", "prose", "source", "10,000 files"):
            ours = seconds(NIGHTDESK, "redact", "--json", "--denylist", terms, folder / work)
            theirs = seconds(sys.argv[1], "scan", folder / work, "--no-validate", "--no-update-check")
            print(f"{work:14}{ours:6.2f} s   Kingfisher {theirs:5.2f} s   {ours / theirs:.1f}x", flush=True)


if __name__ == "__main__":
    main()
