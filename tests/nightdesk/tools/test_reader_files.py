import pytest

from handoff.errors import Misconfigured
from nightdesk.tools import reader_files
from tests.support.homes import make_home, nightdesk

ONE_LEFT = {"ann@example.net": "subscribed", "bob@example.net": "unsubscribed"}
FILES = {
    "buttondown": "id,email,notes,subscriber_type,unsubscription_date\n"
    '1,ann@example.net,"met at x, wrote to cy@example.net",regular,\n'
    "2,bob@example.net,,unsubscribed,2026-01-02\n",
    "substack": "email,active_subscription,expiry,plan,email_disabled,created_at\n"
    "ann@example.net,false,,other,false,2024-01-01\nbob@example.net,true,,yearly,true,2024-01-01\n",
    "mailchimp": '"Email Address","First Name",UNSUB_TIME\n'
    'ann@example.net,Ann,\nbob@example.net,Bob,"2026-01-02 10:00"\n',
    "listmonk": "uuid,email,name,attributes,status\n"
    '1,ann@example.net,Ann,"{""a"": 1, ""b"": 2}",enabled\n2,bob@example.net,Bob,{},blocklisted\n',
    "a spreadsheet": "\ufeffMy readers;;\r\n;;\r\nName;E-Mail;Subscribed?\r\n"
    "Net, Ann; ANN@Example.net ;Yes\r\n;;\r\n"
    "Bob;bob@example.net;NO\r\n",
    "tabs and old Mac lines": "Email\tStatus\rmailto:ann@example.net\tActive\r"
    "Bob <bob@example.net>\tOpted out\r",
    "no header": "ann@example.net\nbob@example.net,unsubscribed\n",
    "another language": "Nombre,Correo,Estado\nAnn,ann@example.net,\nBob,bob@example.net,unsubscribed\n",
    "German Excel": "email;email_disabled\nann@example.net;FALSCH\nbob@example.net;WAHR\n",
    "French Excel": "email;subscribed\nann@example.net;VRAI\nbob@example.net;FAUX\n",
    "checkboxes": "email,Active\nann@example.net,TRUE\nbob@example.net,FALSE\n",
    "ticks": "email,Unsubscribed\nann@example.net,-\nbob@example.net,✓\n",
    "numbers": "email,opted out\nann@example.net,0.0\nbob@example.net,1.0\n",
    "words for who stays": "email,Subscribed\nann@example.net,3 May\nbob@example.net,unsubscribed\n",
    "words for who left": "email,Unsubscribed\nann@example.net,subscribed\nbob@example.net,opted out\n",
    "a subscription": "email,Subscription\nann@example.net,weekly\nbob@example.net,unsubscribed\n",
    "a column twice": "email,status,status\nann@example.net,,active\nbob@example.net,unsubscribed,\n",
    "an unused column": "email,active,status\nann@example.net,,\nbob@example.net,,unsubscribed\n",
    "padded cells": 'email  , data  , status\nann@example.net  , "{""a"": 1}"  , active\n'
    'bob@example.net  , "" , "unsubscribed" \n',
    "a column with no title": "email\nann@example.net,Ann\nbob@example.net,unsubscribed\n",
    "Substack's deleted readers": "email,email_disabled\nann@example.net,false\nbob@example.net,true\n"
    "1@deletion-request.substack.com,false\n@deletion-request.substack.com,false\n",
    "twice": "email,status,state\nbob@example.net,unsubscribed,NY\n"
    "ann@example.net,,CA\nBob@example.net,active,NY\n",
}


def statuses(tmp_path, data, name="list.csv"):
    (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return {reader.address: reader.status for reader in reader_files.read(tmp_path / name).readers}


@pytest.mark.parametrize("kind", FILES)
def test_whoever_left_there_stays_off(tmp_path, kind):
    assert statuses(tmp_path, FILES[kind]) == ONE_LEFT


def test_keilas_unreachable_readers_are_suppressed(tmp_path):
    assert statuses(tmp_path, "Email,Status\ncy@example.net,unreachable\n") == {
        "cy@example.net": "suppressed"
    }


def test_whoever_has_no_tick_is_left_out(tmp_path):
    found = statuses(tmp_path, "email,Newsletter\nann@example.net,x\nbob@example.net,\ncy@example.net\n")
    assert list(found.values()) == ["subscribed", "unconfirmed", "unconfirmed"]


def test_a_name_in_a_windows_code_page_does_no_harm(tmp_path):
    assert statuses(tmp_path, "name,email\nZoë,ann@example.net\n".encode("cp1252")) == {
        "ann@example.net": "subscribed"
    }


def test_a_file_of_those_who_left_says_so_in_its_name(tmp_path):
    found = statuses(tmp_path, "Email Address\nbob@example.net\n", "unsubscribed_members_export_1.csv")
    assert found == {"bob@example.net": "unsubscribed"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("email,status\nann@example.net,active\nbob@example.net,maybe\n", "line 3: the status 'maybe'"),
        ("email\nann@example.net\nbob@example\n", "line 3: 'bob@example' is not"),
        ("name,email\nNet, Ann,ann@example.net\n", "line 2: its address is not in the email column"),
        ('email,name\nann@example.net,"Ann\nbob@example.net,Bob\n', "not closed"),
        ("email\nann@example.net\n".encode("utf-16"), "Save it as CSV UTF-8"),
        ("email\nzoë@example.net\n".encode("cp1252"), "CSV UTF-8"),
        ("email,Opted in\nann@example.net,no longer\n", "line 2: 'no longer' under 'Opted in' is neither"),
        ("email;unsubscribed\nann@example.net;EPÄTOSI\n", "line 2: 'EPÄTOSI' under 'unsubscribed'"),
        ("Owner,me@example.org\nemail,status\nbob@example.net,no\n", "line 1: .* above the header"),
        ("just words\n", "no email address"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, data, cause):
    with pytest.raises(Misconfigured, match=cause):
        statuses(tmp_path, data)


def test_an_export_stays_text_and_comes_back_the_same(tmp_path):
    def readers(home, *arguments):
        return nightdesk("readers", *arguments, "--home", home.root).stdout

    first, second = make_home(tmp_path / "first"), make_home(tmp_path / "second")
    readers(first, "add", "=1+1@example.net", "'+x@example.net", "Ann@example.net", "--vetted")
    readers(first, "remove", "ann@example.net")
    (tmp_path / "old.csv").write_text("email\nann@example.net\n")
    assert "1 kept off the list" in readers(first, "import", tmp_path / "old.csv")

    exported = readers(first, "export")
    assert "\n'=1+1@example.net,subscribed,yes" in exported
    (tmp_path / "export.csv").write_text(exported)
    readers(second, "import", tmp_path / "export.csv")
    assert readers(second, "list") == readers(first, "list")
    assert "ann@example.net\tunsubscribed" in readers(second, "list")


def test_an_export_keeps_who_chose_daily_or_weekly(tmp_path):
    listed = "email,status,vetted,every\n" + "".join(
        f"{name}@example.net,subscribed,no,{every}\n"
        for name, every in (("a", "day"), ("b", "week"), ("c", ""))
    )
    home = make_home(tmp_path / "home")
    for text in (listed, listed.replace("week", "day")):  # An old file does not undo a reader's choice.
        (tmp_path / "list.csv").write_text(text)
        nightdesk("readers", "import", tmp_path / "list.csv", "--home", home.root)
    assert nightdesk("readers", "export", "--home", home.root).stdout == listed
