"""What counts as a word, and which words say what a question is about."""

import functools
import gzip
import json
import math
import re
import sqlite3
import string
from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import filterfalse

TOKENIZER = "porter unicode61 remove_diacritics 2"

WORD = re.compile(r"[^\W_]+")
CONTRACTION = re.compile(r"\b\w+n['’]t\b|['’](?:s|re|ve|ll|d|m)\b", re.IGNORECASE)
UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{2,}")
"""Chinese and Japanese, which are searched by pairs of characters."""
CAMEL_CASE = re.compile(rb"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
HUMP = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
PUNCTUATION_TO_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
EVERYDAY = 500e-6
"""A word that makes up more of spoken English than this says nothing of a question's subject."""
RARE = 5e-6
SPOKEN_WORDS = 1.6e9
"""How many words of film subtitles lie behind pyspellchecker's English counts."""

_looked_up: dict[str, int] = {}


def words_of(text: str) -> list[str]:
    return WORD.findall(CONTRACTION.sub(" ", text))


def subject_words(text: str) -> list[str]:
    """The words that say what `text` is about, each once."""
    found = list(dict.fromkeys(words_of(text)))
    spoken = in_speech(found)
    return [word for word in found if spoken[word.lower()] < EVERYDAY]


def shares(question: str, texts: Sequence[str]) -> list[float]:
    """How much of the question's subject each text has. A word weighs more, the rarer it is in speech."""
    subject = stems(subject_words(question))
    spoken = in_speech(subject)
    weights = {stem: math.log(EVERYDAY / max(spoken[word.lower()], RARE)) for word, stem in subject.items()}
    found, database = [0.0] * len(texts), _tokenized([f"{text} {inner_words(text)}" for text in texts])
    for stem, weight in weights.items():
        for (number,) in database.execute("SELECT DISTINCT doc FROM tokens WHERE term = ?", (stem,)):
            found[number] += weight / sum(weights.values())
    return found


def in_speech(words: Iterable[str]) -> dict[str, float]:
    """The share of spoken English that each word makes up, by the word in lower case."""
    plain = {word.lower() for word in words if word.isascii() and word.isalpha()}
    if new := plain - _looked_up.keys():
        # SQLite looks a few words up several times sooner than Python can load the whole list.
        query = "SELECT value, ifnull(json_extract(?, '$.' || value), 0) FROM json_each(?)"
        _looked_up.update(_scratch().execute(query, (_spoken_counts(), json.dumps(list(new)))))
    return defaultdict(float, {word: _looked_up[word] / SPOKEN_WORDS for word in plain})


@functools.cache
def _spoken_counts() -> str:
    return gzip.decompress(files("spellchecker").joinpath("resources/en.json.gz").read_bytes()).decode()


def inner_words(text: str, every_word: bool = False) -> str:
    """The words that the tokenizer does not see: it splits `read_file`, but not `readFile`.

    With `every_word`, the others come first, each once.
    """
    names = dict.fromkeys(text.encode(errors="replace").translate(PUNCTUATION_TO_SPACES).split())
    humps = map(_humps, filterfalse(bytes.islower, names))
    runs = [] if text.isascii() else UNSPACED.findall(text)
    pairs = [run[at : at + 2].encode() for run in runs for at in range(len(run) - 1)]
    return b" ".join([*(names if every_word else ()), *filter(None, humps), *pairs]).decode()


@functools.lru_cache(1 << 16)
def _humps(name: bytes) -> bytes:
    return b" ".join(HUMP.findall(name)) if CAMEL_CASE.search(name) else b""


def stems(words: Sequence[str]) -> dict[str, str]:
    """Each word as the index stores it."""
    rows = _tokenized(words).execute("SELECT doc, term FROM tokens WHERE offset = 0")
    return {words[number]: stem for number, stem in sorted(rows)}


def _tokenized(texts: Sequence[str]) -> sqlite3.Connection:
    """SQLite offers its stemmer only as part of a table."""
    database = _scratch()
    with database:
        database.execute("INSERT INTO texts (texts) VALUES ('delete-all')")
        database.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(texts))
    return database


@functools.cache
def _scratch() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE VIRTUAL TABLE texts USING fts5(text, content='', tokenize='{TOKENIZER}')")
    database.execute("CREATE VIRTUAL TABLE tokens USING fts5vocab(texts, instance)")
    return database
