import re

from tests.support.homes import make_home, nightdesk
from tests.support.office import ANN, Office
from tests.support.smtp import DROP, SmtpServer


def test_a_new_home_says_what_to_do(tmp_path):
    run = nightdesk("status", "--home", make_home(tmp_path).root)
    assert run.returncode == 0
    assert "has not run yet" in run.stdout


def test_the_screen_shows_the_night_what_waits_and_what_the_record_lacks(published):
    published.ask("What \x1b[2J is the best recipe for sourdough bread?")
    published.replies()
    screen = published.cli("status").stdout
    assert f"{published.slug} is published. Mail: 2 sent." in screen
    assert "1 draft to approve" in screen
    assert re.search(r"Unanswered +1 \| What .*sourdough", screen)
    assert "\x1b" not in screen
    assert re.search(r"input +\S+ +facts [0-9a-f]{64}", published.cli("status", "--audit", "nightly").stdout)

    published.cli("reject", 1)
    published.cli("kill", published.slug)
    screen = published.cli("status").stdout
    assert "1 kill after publishing" in screen
    assert "Rejected by you: 1 of 1 draft" in screen


def test_an_unknown_delivery_is_shown_and_resent_only_on_command(tmp_path):
    with SmtpServer() as smtp:
        office = Office(tmp_path, mail={"outbox": None}, **smtp.home(tmp_path))
        smtp.fail("DATA", DROP, to=ANN)
        office.cli("nightly")
        office.nightly()
        number = re.search(rf"(\d+): unknown, issue:\S+ to {ANN}", office.cli("status").stdout)[1]
        assert len(smtp.to(ANN)) == 1

        assert office.cli("status", "--resend", number).returncode == 0
        office.replies()
        assert len(smtp.to(ANN)) == 2
    assert "unknown" not in office.cli("status").stdout
    assert office.cli("status", "--dismiss", number).returncode == 2
