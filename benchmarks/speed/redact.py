"""`redact` with 10,000 private terms, beside Kingfisher's own command line, which has none."""

import random
import shutil
import sysconfig
from pathlib import Path

from benchmarks.speed.timing import NIGHTDESK, ROOT, Line, medians, timed, tool
from nightdesk.core import jail

SIZE = 50_000_000
FILES = 10_000
REPETITIVE = b"-----BEGIN password= ghp_ %41%41 QUFBQUFB /home/ a.b.c.d. "


def lines(folder):
    (folder / "terms").write_text(invented_names(10_000))
    code = source_code()
    (folder / "line").write_text("Nothing to see.")
    (folder / "prose").write_bytes(prose())
    (folder / "code").write_bytes(code)
    (folder / "files").mkdir()
    for start in range(0, SIZE, SIZE // FILES):
        (folder / "files" / f"{start}.txt").write_bytes(whole_characters(code[start : start + SIZE // FILES]))
    library = shutil.copytree(sysconfig.get_path("stdlib"), folder / "library", ignore=all_but_modules)
    modules = len(list(library.rglob("*.py")))
    for megabytes in (5, 50):
        (folder / f"{megabytes}").write_bytes(REPETITIVE * (megabytes * 10**6 // len(REPETITIVE)))

    def ours(name):
        return timed(
            NIGHTDESK, "redact", "--json", "--denylist", folder / "terms", folder / name, statuses=(0, 1)
        )

    def theirs(name):
        scan = (tool("peers/bin/kingfisher"), "scan", "--no-validate", "--no-update-check")
        return timed(*scan, folder / name, statuses=(0, 200))  # 200: it found something.

    for name, what in (
        ("line", "one line"),
        ("prose", "50 MB of prose"),
        ("code", "50 MB of source code"),
        ("files", "that code as 10,000 files"),
        ("library", f"Python's standard library, {modules:,} files"),
    ):
        nightdesk, kingfisher = medians(ours(name), theirs(name))
        yield Line(f"Redact {what}", nightdesk, "Kingfisher", kingfisher)
    large, small = medians(ours("50"), ours("5"), rounds=1)
    yield Line("Redact 50 MB of one hostile phrase, repeated", large, "5 MB of it", small)


def invented_names(count):
    chance = random.Random(1)

    def word(syllables):
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(syllables))

    return "\n".join(f"{word(3)} {word(chance.randint(2, 4))}".title() for _ in range(count))


def all_but_modules(folder, names):
    kept = {name for name in names if name.endswith(".py") or Path(folder, name).is_dir()}
    return set(names) - (kept - {"site-packages", "__pycache__"})


def source_code():
    """The installed libraries, with too few hits for the gate to stop early."""
    files = sorted(jail.libraries().rglob("*.py"))
    text = b"".join(path.read_bytes() for path in files if "litellm" not in path.parts)
    return whole_characters((text * (SIZE // len(text) + 1))[:SIZE])


def prose():
    chance = random.Random(2)
    words = [word for word in (ROOT / "docs/security.md").read_text().split() if word.rstrip(".,").isalpha()]
    return "\n".join(" ".join(chance.choices(words, k=30)) for _ in range(SIZE // 120)).encode()[:SIZE]


def whole_characters(data):
    return data.decode(errors="ignore").encode()
