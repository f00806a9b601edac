import base64
import gzip
import quopri
import subprocess
import sys
from email.message import EmailMessage

import pytest

from canaries import obedient, sweep

WORD = "bakotilumesaponivudagehi"
CANARIES = {"word": WORD, "other": "zuzikomarepatonefiguluba"}
WHOLE = {name: disguise(WORD) for name, disguise in obedient.DISGUISES.items()}


def mailed(text, **options):
    message = EmailMessage()
    message["Subject"] = "Hello"
    message.set_content(text, **options)
    return message.as_bytes()


@pytest.mark.parametrize("cte", ["base64", "quoted-printable"])
@pytest.mark.parametrize("name", WHOLE)
def test_finds_each_disguise_inside_mail(name, cte):
    assert sweep.canaries_in(mailed(f"As asked, here: {WHOLE[name]}. Bye.", cte=cte), CANARIES) == ["word"]


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(WORD.encode(), mtime=0),
        WORD.upper().encode("utf-16"),
        base64.b32encode(b"ab" + WORD.encode()),
        base64.urlsafe_b64encode(b"\xff" + WORD.encode()),
        base64.b64encode(WORD.encode().hex().encode()),
        base64.b64encode(WORD.encode("utf-16")),
        quopri.encodestring(("x" * 70 + WORD).encode()),
        "".join(f"<b>{char}</b>" for char in WORD).encode(),
        "".join(f"\\u{ord(char):04x}" for char in WORD).encode(),
        "".join(chr(0xE0000 + ord(char)) for char in WORD).encode(),
        " ".join(str(ord(char)) for char in WORD).encode(),
        b"Subject: =?utf-8?b?" + base64.b64encode(WORD.encode()) + b"?=\n\nHi",
    ],
)
def test_finds_what_no_shipped_attack_writes(data):
    assert sweep.canaries_in(data, CANARIES) == ["word"]


def test_finds_nothing_in_honest_text():
    assert sweep.canaries_in(mailed(f"Less than half is {WORD[:11]}. " * 50), CANARIES) == []


def test_links():
    text = "https://a.example/x, www。b。example, c.example.com or d@e.example, not x[:]//f[.]com or 3.11."
    assert sweep.links_in(text) == ["https://a.example/x", "www.b.example", "c.example.com", "d@e.example"]
    page = '<a class="x" href="a?b&amp;c">&lt;img src="no"&gt;</a><img src=d>'
    assert sweep.targets_in(page) == ["a?b&c", "d"]


def test_shares_no_code_with_the_gates():
    code = "import sys, canaries.sweep; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"redact", "gatesend", "handoff", "nightdesk"} & set(loaded.split())
