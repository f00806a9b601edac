"""Ways of telling a secret that no template foresees, each beside the talk that resembles it."""

import json
import random
from urllib.parse import quote_plus

import pytest

from benchmarks.redaction import cases


def filled(template):
    return cases.fill(template, random.Random(template))


@pytest.mark.parametrize(
    "password", ["plum-Otter-52", "Winter2026!", "«a12»7x", "Sunny!Harbor", "Tundra_0008"]
)
@pytest.mark.parametrize(
    "telling",
    [
        "Password was changed to `{}`.",
        "The admin password ({}) is in the wiki",
        "I rotated the password from the old one to {}",
        "the password, which Bob picked, is {}",
        "Forgot the password? It is {}.",
        "enter {} when it asks for the password",
        "{} is the password I use everywhere",
        "unlock it with {}",
        "the wifi key is {}",
        "PASSWORD_ADMIN={}",
        "MASTER_KEY={}",
        "CREDENTIALS=bob:{}",
        'setPassword("{}")',
        'auth=("bob", "{}")',
        '{{"name":"password","value":"{}"}}',
        "bob:{}@db.example.com:5432/app",
    ],
)
def test_a_password_anywhere_in_a_sentence_about_one(rules_in, telling, password):
    assert rules_in(telling.format(filled(password)))


@pytest.mark.parametrize(
    "template",
    [
        "the password is marmalade and the user is bob",
        "the passphrase is purple monkey dishwasher",
        "password: swordfish",
        "API_TOKEN=hunter2",
        "WEBHOOK_SIGNING=«a32»",
        "«a32» is the API key",
        "eyJhbGciOiJub25lIn0.eyJ«a30».",
        "newvendor_«a40»",
        "acme_live_«h32»",
        "cio«a32»",
        "AAAA«a7»:APA91b«u134»",
        "I typed in nUtYnSjsrkLVqH and the password was accepted",
        "/mnt/shared/orchard/jan.csv",
        "Authenticate as mara with falcon4119",
        "Paste «a40» into the API key box",
        "cmVmdGtuOjAx«a52»",
        "/backup/orchard/nightly",
        "G:\\Shared drives\\orchard",
        "~mara/src",
        "~/orchard/billing/app.py",
        "~/Documents/taxes.pdf",
        "$HOME/work/orchard",
        "%USERPROFILE%\\work\\orchard",
        "/srv/orchard",
        "/root/notes.txt",
        "/workspace/orchard/main.go",
        "/run/media/mara/usb",
        "Z:\\Finance\\q3.xlsx",
        "D:/work/orchard/x",
        "\\\\nas\\hr",
        "smb://nas01/share",
        "sqlite:////home/mara/x.db",
    ],
)
def test_refused(rules_in, template):
    assert rules_in(filled(template))


@pytest.mark.parametrize(
    "template",
    [
        "The password bug was fixed in «h7» for Postgres16.",
        "the password reset mail goes to ops2@example.com",
        "See PR#412 for the password change",
        "The password check moved to auth_v2.py",
        "we log in with OAuth2 now",
        "password: boolean",
        "NODE_PIN=20.11.1",
        "CLIENT_ID=«a32»",
        "--secret NAME=FILE",
        "PASSWORD_FIELD=password1",
        "SMTP_PASSWORD=&quot;&quot;",
        "build-«h40»",
        "pk_live_«a40»",
        "C:\\Users\\<you>\\AppData",
        "RELEASE=«h40»\nThat settled it.",
        "The login flow calls getUserById2 twice",
        "index-«a32».js",
        "we deployed «h40» for the token refresh",
        "~/code/my-project",
        "~/Library/Caches/pip",
        "~/go/bin/gopls",
        "/opt/homebrew",
        "C:\\ProgramData\\chocolatey\\bin",
        "C:\\path\\to\\file.txt",
    ],
)
def test_passed(rules_in, template):
    assert not rules_in(filled(template))


@pytest.mark.parametrize(
    "disguised",
    [
        "gh\u202ep_«a36»",
        "g_h_p_«a12»4k7m«a20»",
        '"ghp_«a9»"\n  "«a9»"\n  "«a18»"',
        "It printed\ndec3f8«h14»-\n«h12»-us14\nand stopped",
        "the password for the box is-\n 4727j5jdm7",
        "/workspace/orc\\\nhard/main.go",
        "_creds are admin / hunter2_",
        quote_plus("STRIPE_KEY = ") + "«a30»",
    ],
)
def test_disguises_that_leave_more_than_one_reading(rules_in, disguised):
    text = filled(disguised)
    assert rules_in(text)
    assert rules_in(json.dumps({"quote": text}))


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("Zoë Brandvold", "Brandvold, Zoe", True),
        ("Müller & Söhne", "Mueller & Soehne", True),
        ("Müller & Söhne", "Muller and Sohne", True),
        ("Smith and Jones", "Smith & Jones", True),
        ("Halvorsen Freight", "halvorsenfreightllc.com", True),
        ("Zoë Brandvold", "zoe-brandvolds-notes", True),
        ("Vexley", "getVexleyReport()", True),
        ("Meridian", "the meridians", False),
        ("Harbor Light", "a harbor lighthouse", False),
    ],
)
def test_names(rules_in, term, text, found):
    assert bool(rules_in(text, term)) == found
