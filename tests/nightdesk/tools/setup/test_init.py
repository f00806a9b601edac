import getpass
import io
import stat
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from handoff.errors import Later, Misconfigured
from handoff.records.harvest import FoundProject, Survey
from nightdesk.core import settings
from nightdesk.core.home import Home
from nightdesk.steps import harvesting, search_models
from nightdesk.tools import cli
from nightdesk.tools.demo.sample import write_session
from nightdesk.tools.setup import names, remotes

WEB = ("--url", "https://example.com/log/", "--address", "desk@example.com")


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return Home.find()


@pytest.fixture
def idle_user(user, monkeypatch):
    """With no transcripts, a survey's jail would only cost time."""
    monkeypatch.setattr(harvesting, "survey", lambda *_: Survey())
    return user


@pytest.fixture
def busy_user(user, tmp_path):
    """Three days on lantern, one of which names a client, and a day each on two other projects."""
    folder = tmp_path / ".claude/projects/all"
    noon = datetime.now(UTC).replace(hour=12, minute=0) - timedelta(days=1)
    for back, (project, subject) in enumerate(
        [
            ("lantern", "the Initech"),
            ("lantern", "the CSV"),
            ("lantern", "the PDF"),
            ("globex-crm", "a"),
            ("blog", "a"),
        ]
    ):
        (tmp_path / project).mkdir(exist_ok=True)
        steps = [
            {"owner": f"Make {subject} export finish in under a second."},
            {"machine": "The root cause was a missing index. The export now takes 0.2 seconds."},
        ]
        write_session(folder, str(tmp_path / project), noon - timedelta(days=back), steps)
    for words in (
        ["init", "-q"],
        ["remote", "add", "origin", "https://me:swordfish@example.com/me/lantern.git"],
    ):
        subprocess.run(["git", "-C", tmp_path / "lantern", *words], check=True)
    return user


def init(*flags):
    cli.build(["init"])(["init", *map(str, flags)], standalone_mode=False)
    return settings.load(Home.find().settings)


def converse(monkeypatch, answers, secrets=()):
    """Answer each question by its opening words, or with Enter. A list is answered in turn."""
    asked, secrets = [], list(secrets)

    def answer(prompt):
        asked.append(prompt)
        assert len(asked) < 40
        given = next((text for opening, text in answers.items() if prompt.startswith(opening)), "")
        return given.pop(0) if isinstance(given, list) else given

    monkeypatch.setattr(sys, "stdin", Terminal())
    monkeypatch.setattr("builtins.input", answer)
    monkeypatch.setattr(getpass, "getpass", lambda _: secrets.pop(0))
    return asked


def terms(home):
    return [line for line in home.denylist.read_text().splitlines() if not line.startswith("#")]


def test_by_default_nothing_is_written_about_and_nothing_leaves(busy_user, capsys):
    chosen = init("--yes")
    assert not (chosen.projects or chosen.sends_mail or chosen.reads_mail or chosen.writer.model)
    assert chosen.publication.url == (busy_user.root / "site").as_uri() + "/"
    assert terms(busy_user) == [] and "# globex-crm\n" in busy_user.denylist.read_text()
    assert stat.S_IMODE(busy_user.root.stat().st_mode) == 0o700
    said = capsys.readouterr().out
    assert "Found Claude Code" in said and "nightdesk doctor" in said


def test_flags_list_a_project_and_count_the_days_that_each_term_would_stop(busy_user, tmp_path, capsys):
    chosen = init("--project", "Lantern=Exports, fast.", "--deny", "Initech")
    (project,) = chosen.projects
    assert (project.path, project.description, project.repository) == (
        tmp_path / "lantern",
        "Exports, fast.",
        None,
    )
    assert terms(busy_user) == ["Initech", "globex-crm"]
    said = " ".join(capsys.readouterr().out.split())
    assert "Initech would stop 1 of the last 5 days" in said
    assert "globex-crm would stop 0 of the last 5 days" in said


def test_questions_do_the_same_and_a_wrong_answer_is_asked_again(busy_user, monkeypatch, capsys):
    answers = {
        "Your time zone": ["Berlin", "Europe/Berlin"],
        "Which may": ["9", "1"],
        "What is lantern": 'It says "hello".',
        "Is https://example.com/me/lantern.git public": "y",
        "A git remote": "git@github.com:Me/log.git",
        "Send through": "Fastmail",
        "The desk's own": ["desk", "desk@example.com"],
        "Your own address": ["desk@example.com", "me@example.org"],
        "Your ntfy": "https://ntfy.example.com",
        "Minutes": ["soon", "90"],
        "Numbers to leave out": "1",
    }
    converse(monkeypatch, answers, secrets=["for sending", "for reading", ""])
    chosen = init()
    assert chosen.day.timezone == "Europe/Berlin"
    assert chosen.projects[0].repository == "https://example.com/me/lantern.git"
    assert chosen.projects[0].description == 'It says "hello".'
    assert chosen.publication.url == "https://me.github.io/log/"
    assert (chosen.review.minutes, chosen.review.delays) == (90, "publishing")
    assert chosen.mail.owner == "me@example.org" and len(chosen.ntfy.topic) > 20
    assert terms(busy_user) == []
    assert busy_user.secret("mailbox").read_text() == "for reading\n"
    assert stat.S_IMODE(busy_user.secret("smtp").stat().st_mode) == 0o600
    said = capsys.readouterr().out
    assert "nightdesk drill" in said and "Send desk@example.com a message" in said
    assert "did you mean Europe/Berlin?" in said and "secrets/ntfy" in said
    assert not any(word in said + busy_user.settings.read_text() for word in ("swordfish", "for sending"))


def test_a_slash_forgotten_after_the_tilde_is_asked_again(idle_user, monkeypatch, capsys):
    converse(monkeypatch, {"A folder of transcripts": ["~transcripts", ""]})
    assert not init().harvest.transcripts
    assert "~transcripts does not exist" in capsys.readouterr().out


def test_a_term_that_starts_with_a_hash_is_not_written_as_a_comment(idle_user):
    init("--deny", "#project-falcon")
    assert terms(idle_user) == ["project-falcon"]


def test_a_number_that_is_also_a_projects_name_lists_neither(user, monkeypatch):
    found = [FoundProject(name=name, folders=[f"/work/{name}"], activity=()) for name in ("2", "lantern")]
    monkeypatch.setattr(harvesting, "survey", lambda *_: Survey(projects=found))
    with pytest.raises(Misconfigured, match="/work/2 or /work/lantern"):
        init("--project", "2")


def test_enter_alone_gets_through_in_few_questions(idle_user, monkeypatch):
    asked = converse(monkeypatch, {})
    assert not init().sends_mail
    assert len(asked) <= 10


@pytest.mark.parametrize(
    ("flags", "smtp", "imap", "authserv_id"),
    [
        (
            ["fastmail"],
            "smtp.fastmail.com 465 implicit password",
            "imap.fastmail.com",
            "*.messagingengine.com",
        ),
        (["gmail"], "smtp.gmail.com 587 starttls password", "imap.gmail.com", "mx.google.com"),
        (["microsoft"], "smtp.office365.com 587 starttls xoauth2", "outlook.office365.com", "microsoft"),
        (["postmark"], "smtp.postmarkapp.com 587 starttls password", None, None),
        (
            ["ses", "--smtp", "email-smtp.eu-west-1.amazonaws.com", "--smtp-user", "u", "--mailbox", "gmail"],
            "email-smtp.eu-west-1.amazonaws.com 587 starttls password",
            "imap.gmail.com",
            "mx.google.com",
        ),
        (
            ["other", "--smtp", "a.example:465", "--imap", "b.example:143"],
            "a.example 465 implicit password",
            "b.example",
            None,
        ),
    ],
)
def test_presets(idle_user, flags, smtp, imap, authserv_id):
    chosen = init(*WEB, "--mail", *flags)
    assert f"{chosen.smtp.host} {chosen.smtp.port} {chosen.smtp.tls} {chosen.smtp.auth}" == smtp
    assert (chosen.imap and chosen.imap.host, chosen.mail.authserv_id) == (imap, authserv_id)
    assert (chosen.smtp.username is None) == chosen.smtp.is_postmark


def test_a_maildir_takes_the_place_of_the_providers_imap(idle_user, tmp_path):
    chosen = init(*WEB, "--mail", "fastmail", "--set", "mail.inbox=~/Mail/desk")
    assert chosen.smtp.host == "smtp.fastmail.com"
    assert (chosen.imap, chosen.mail.inbox) == (None, tmp_path / "Mail/desk")


def test_with_two_maildirs_only_the_addresses_are_asked_for(idle_user, monkeypatch, capsys):
    asked = converse(monkeypatch, {"The desk's own": "desk@example.com", "Your own": "me@example.org"})
    chosen = init("--set", "mail.inbox=in", "--set", "mail.outbox=out")
    assert (chosen.publication.address, chosen.mail.owner) == ("desk@example.com", "me@example.org")
    assert not [question for question in asked if question.startswith(("Send through", "Read replies"))]
    assert "Mail stays off" not in capsys.readouterr().out


def test_secrets_come_from_files_standard_input_or_commands(idle_user, tmp_path, monkeypatch):
    (tmp_path / "saved").write_bytes("from a file\r\n".encode("utf-8-sig"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"first\nsecond\n")))
    secrets = ("--secret", f"model={tmp_path}/saved", "--secret", "smtp=-", "--secret", "ntfy=-")
    chosen = init(
        *secrets, "--credential", "mailbox=pass show 'my desk'", "--set", 'links.allow=["a.example"]'
    )
    stored = [idle_user.secret(name).read_text() for name in ("model", "smtp", "ntfy")]
    assert stored == ["from a file\n", "first\n", "second\n"]
    assert chosen.credentials == {"mailbox": ("pass", "show", "my desk")}
    assert chosen.links.allow == ("a.example",)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--secret", "smtp=swordfish"], "never the secret itself"),
        (["--secret", "swordfish"], "starts with one of"),
        (["--deploy", "https://me:swordfish@example.com/log.git"], "must hold no login"),
        ([*WEB, "--deploy", "HTTPS://me:swordfish@example.com/log.git"], "must hold no login"),
        ([*WEB, "--deploy", "https://me:swordfish/1@example.com/log.git"], "malformed"),
        ([*WEB, "--set", "deploy.remote=https://me:swordfish@example.com/log.git"], "must hold no login"),
        ([*WEB, "--deploy", "http://[x/a"], "malformed"),
        ([*WEB, "--deploy", "https:/example.com/log.git"], "malformed"),
        ([*WEB, "--deploy", "https:"], "malformed"),
        (["--deploy", "www-\udce9"], "is not UTF-8"),
        (["--credential", "smtp=echo swordfish\udce9"], "is not UTF-8"),
        (["--deny", "Zo\udceb"], "is not UTF-8"),
        (["--deploy", "git@example.com:me/log.git"], "give --url"),
        (["--deploy", "C:\\www"], "Linux path"),
        (["--project", "nowhere"], "neither a folder nor a project"),
        (["--project", "~no-such-user/lantern"], "neither a folder nor a project"),
        (["--review", "inf"], "review.minutes must be a finite number"),
        (["--repository", "lantern"], "that --project lists"),
        (["--mail", "gmail"], "give --address"),
        (["--mail", "gmail", "--address", "desk@example.com"], "cannot be mailed"),
        ([*WEB, "--mail", "ses"], "give --smtp"),
        (["--set", "review.minuts=5"], "did you mean review.minutes?"),
        (["--set", "projects.name=x"], "write it in the file"),
        (["--day-starts", "4"], "24-hour clock"),
    ],
)
def test_a_wrong_flag_is_named_and_nothing_is_written(idle_user, flags, expected):
    with pytest.raises(Misconfigured) as raised:
        init(*flags)
    assert expected in str(raised.value) and "swordfish" not in str(raised.value)
    assert not idle_user.root.exists()


def test_nothing_in_a_home_is_replaced(idle_user, tmp_path):
    idle_user.folder("secrets")
    idle_user.denylist.write_text("Initech\n")
    idle_user.secret("model").write_text("old")
    (tmp_path / "new").write_text("new")
    for flags in (["--deny", "Globex"], ["--secret", f"model={tmp_path}/new"]):
        with pytest.raises(Misconfigured, match="replaces nothing"):
            init(*flags)
    init("--title", "First", "--model", "openai/x")
    with pytest.raises(Misconfigured, match="replaces nothing"):
        init("--title", "Second")
    assert settings.load(idle_user.settings).publication.title == "First"
    assert (idle_user.denylist.read_text(), idle_user.secret("model").read_text()) == ("Initech\n", "old")


@pytest.fixture
def claude(idle_user, tmp_path, monkeypatch):
    """Found, and never run."""
    path = tmp_path / ".local/bin/claude"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"\x7fELF")
    path.chmod(0o755)
    monkeypatch.setenv("PATH", str(path.parent))


def test_an_installed_agent_is_offered_first_and_consent_has_no_default(claude, monkeypatch, capsys):
    answers = {"A model": ["codex", "cluade", "Claude Code"], "May Anthropic": ["", "yes"], "The agent": "no"}
    converse(monkeypatch, answers)
    writer = init().writer
    assert (writer.agent, writer.program, writer.reads_dialogue) == ("claude", "~/.local/bin/claude", True)
    said = capsys.readouterr().out
    assert said.index("Your Claude Code") < said.index("PROVIDER/MODEL") and "Your Codex" not in said
    assert "Codex is not on the PATH" in said and "nightdesk login" in said


@pytest.mark.parametrize("flags", [(), ("--reads-dialogue",), ("--set", "writer.reads_dialogue=true")])
def test_no_provider_sees_dialogue_unless_a_flag_says_so(claude, capsys, flags):
    assert init("--yes", "--agent", "claude", *flags).writer.reads_dialogue == bool(flags)
    assert ("plain log" in capsys.readouterr().out) != bool(flags)


def test_a_local_model_needs_no_price_or_key(idle_user, capsys):
    assert init("--yes", "--model", "ollama_chat/qwen3").writer.input_price == 0
    assert "Still to add" not in capsys.readouterr().out


def test_only_distinctive_names_are_offered():
    common = [
        "blog",
        "Notes",
        "my-app",
        "data_pipeline",
        "dotfiles",
        "parser2",
        "api",
        "webApp",
        "x1",
        "#hash",
    ]
    printed = ["tidepool", "TidePool"]
    found = ["globex-crm", "GlobexCRM", "blue-harbor", "initech"]
    offered = names.distinctive([*common, *printed, *found], ["https://example.com/me/tide-pool-web"])
    assert offered == ["globex-crm", "blue-harbor", "initech"]


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@github.com:me/lantern.git", "https://github.com/me/lantern"),
        ("ssh://git@example.com:2222/group/sub/lantern.git/", "https://example.com/group/sub/lantern"),
        ("https://swordfish@example.com:8443/me/lantern", "https://example.com:8443/me/lantern"),
        (
            "https://me:sword/f@ish@example.com/me/lantern.js?token=swordfish",
            "https://example.com/me/lantern.js",
        ),
        ("/srv/git/lantern.git", ""),
        ("file:///srv/git/lantern.git", ""),
        ("work:me/lantern", ""),
        ("", ""),
    ],
)
def test_a_remote_becomes_an_address_with_no_login(remote, address):
    assert remotes.public_address(remote) == address


def test_the_search_models_are_fetched_only_if_replies_are_read(idle_user, monkeypatch, capsys):
    def unreachable(home):
        asked.append(home)
        raise Later("huggingface.co did not answer")

    asked = []
    monkeypatch.setattr(search_models, "fetch", unreachable)
    init("--yes")
    assert asked == []
    idle_user.settings.unlink()
    assert init("--yes", *WEB, "--mail", "fastmail", "--owner-address", "me@example.com").reads_mail
    assert asked == [idle_user] and "doctor` tries again" in capsys.readouterr().out
