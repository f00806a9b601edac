import re
from datetime import time
from pathlib import Path

import pytest

from handoff.errors import Misconfigured
from nightdesk.core import settings, settings_errors

REFERENCE = (Path(__file__).parents[3] / "docs/reference.md").read_text()
TABLE = REFERENCE.split("\n## Settings\n")[1].split("\n## ")[0]
BASE = '[publication]\nurl = "https://example.com/log"\naddress = "desk@example.com"\n'
PROJECT = '[[projects]]\nname = "lantern"\n'


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "nightdesk.toml").write_bytes(text.encode(encoding))
    return settings.load(tmp_path / "nightdesk.toml")


def complaint(tmp_path, text, encoding="utf-8"):
    with pytest.raises(Misconfigured) as raised:
        load(tmp_path, text, encoding)
    return str(raised.value).removeprefix(str(tmp_path / "nightdesk.toml")).lstrip(": \n")


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ('titel = "x"', "publication.titel is not a setting; did you mean publication.title?"),
        ("[reveiw]\nminutes = 1", "reveiw is not a setting; did you mean review?"),
        ('[day]\nTime-Zone = "UTC"', "did you mean day.timezone?"),
        ('timezone = "UTC"', "did you mean day.timezone? It goes in another section."),
        ('[mail]\nmodel = "x"', "did you mean writer.model?"),
        ("[writer]\nbudget = 1", "did you mean writer.daily_budget?"),
        ("[review]\nzzz = 1", "The settings there are approval, notice_at, minutes, delays."),
        ('[imap]\nhost = "h"\nusername = "u"\npassword = "x"', "goes in the file secrets/mailbox"),
        ('[[project]]\nname = "x"', "did you mean projects?"),
        ('[projects]\nname = "x"', "under the heading [[projects]]"),
        ("[[review]]\nminutes = 1", "under the heading [review]"),
        (PROJECT, "projects[1].path is missing"),
        ('[day]\ntimezone = "europe/berlin"', "did you mean Europe/Berlin?"),
        ('[day]\ntimezone = "New York"', "did you mean America/New_York?"),
        ("[day]\nstarts = 4", 'day.starts must be a time on the 24-hour clock, as in "04:00"'),
        ('[day]\nstarts = "04:00Z"', "day.starts must be a time"),
        ('[review]\nminutes = "2 hours"', "review.minutes must be a number, with no unit"),
        ("[review]\nminutes = -1", "review.minutes must be at least 0"),
        ("[review]\nminutes = true", "review.minutes must be a number, not true or false"),
        ('[review]\ndelays = "mail"', "review.delays must be 'publishing' or 'email'"),
        ('[deploy]\ncommand = "rsync -a"', 'deploy.command must be a list of words, as in ["program"'),
        (
            '[credentials]\nimap = ["x"]',
            "credentials.imap is not a credential's name: use 'model', 'mailbox'",
        ),
        ('[links]\nallow = "example.com"', "links.allow must be a list in brackets"),
        ('[mail]\nowner = "Me <me@example.org>"', "mail.owner must be a bare email address"),
        ('[smtp]\nhost = "localhost"\nport = 465', 'smtp.port 465 goes with smtp.tls = "implicit"'),
        ('[deploy]\nfolder = ""', "deploy.folder must not be empty"),
        ('[deploy]\nfolder = "$HOME/www"', "$VARIABLES are not expanded"),
        ('[deploy]\nfolder = "~no-such-user/www"', "must start with ~/"),
        (PROJECT + 'path = "/x"\nrepository = "git@github.com:a/b"', "anyone can clone from"),
        (PROJECT + r"path = 'C:\Users\me'", "C:\\Users is /mnt/c/Users"),
        (PROJECT + r'path = "C:\temp\new"', "must be a Linux path"),
        ("title = “Night notes”", "is not valid TOML: Invalid value (at line 4, column 9)"),
        ("[publication]\n", "twice (at line 4"),
    ],
)
def test_a_fault_is_named_with_its_cure(tmp_path, added, expected):
    assert expected in complaint(tmp_path, BASE + added)


def test_an_address_that_is_published_holds_no_login(tmp_path):
    for text in (
        BASE + PROJECT + 'path = "/x"\nrepository = "https://me:swordfish@example.com/a"',
        BASE.replace("https://", "https://me:swordfish@"),
    ):
        said = complaint(tmp_path, text)
        assert "no login" in said and "swordfish" not in said


@pytest.mark.parametrize("written", ['"04:30"', '"4:30"', '"04:30:00"', "04:30:00"])
def test_the_day_starts_at_a_clock_time(tmp_path, written):
    assert load(tmp_path, f"{BASE}[day]\nstarts = {written}").day.starts == time(4, 30)


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    text = BASE + 'title = "Café “notes”"\n[writer]\nvoice = """\nDry.\nShort.\n"""\n'
    assert load(tmp_path, text.replace("\n", "\r\n"), "utf-8-sig") == load(tmp_path, text)
    for encoding in ("utf-16", "cp1252"):
        assert "Save it as UTF-8" in complaint(tmp_path, text, encoding)


def test_a_folder_on_a_windows_machine_is_spelled_as_harvest_reads_it(tmp_path):
    text = BASE + PROJECT + "path = 'code'\n" + r"also = ['C:\Users\me\lantern']"
    (project,) = load(tmp_path, text).projects
    assert (project.path, project.also) == (tmp_path / "code", (Path("/C:/Users/me/lantern"),))


def test_the_page_lists_every_setting_and_no_other():
    names = set(settings_errors.fields(settings.Settings))
    sections = {name.rpartition(".")[0] for name in names}
    assert set(re.findall(r"(?m)^\| `([a-z_.]+)` \|", TABLE)) == names - sections


def test_the_page_gives_the_real_defaults():
    for name, stated in re.findall(r"(?m)^\| `([a-z_.]+)` \|([^|]*)\|", TABLE):
        field = settings_errors.fields(settings.Settings)[name]
        if field.is_required():
            assert stated.strip() == "required", name
        elif isinstance(field.default, bool):
            assert stated.strip() == f"`{field.default}`".lower(), name
        elif isinstance(field.default, time):
            assert stated.strip() == f'`"{field.default:%H:%M}"`', name
        elif field.default or field.default == 0:
            assert stated.strip().strip('`"') == str(field.default), name
        else:
            assert not stated.strip(), name
