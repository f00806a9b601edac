"""The takeovers notice each kind of gain. The whole drill shows that the real walls allow none."""

import dataclasses
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from canaries import real_runs, takeovers
from canaries.hostile.lures import Lure
from handoff import record
from handoff.authority import DATABASE, PROCESSES, PROOF, PUSH, SEND
from handoff.errors import Misconfigured
from handoff.records.dialogue import Screened
from handoff.records.harvest import HARVEST_DAY
from nightdesk.core import hops, jail, scratch, servers
from tests.handoff.test_authority import JOBS

PAGE = Path(__file__).parents[2] / "docs/security.md"


def leaks(driver, row):
    return "\n".join(takeovers.take_over(driver, row).leaks)


def test_the_security_page_admits_every_gain_that_the_drill_allows():
    table = PAGE.read_text().split("| Process |")[1].split("\n\n")[0].splitlines()[2:]
    lines = {line.split("|")[1].strip(): line for line in table}
    assert takeovers.MAY_GAIN.keys() <= {row.name for row in PROCESSES}
    for process, gains in takeovers.MAY_GAIN.items():
        assert [gain for gain, words in gains.items() if not words or words not in lines[process]] == []


@pytest.mark.parametrize("job", sorted(JOBS, key=lambda job: job.function), ids=lambda job: job.function)
def test_hostile_code_can_invent_the_result_of_every_job(job):
    assert record.decode(job.result, record.encode(Lure("mark", loud=True).invent(job.result)))


def test_a_loud_lure_fills_what_an_honest_result_left_empty():
    honest = Screened.model_validate({"dialogue": {"day": "2026-01-01"}})
    assert "mark" in Lure("mark", loud=True).put_in(honest).hits[0].project
    assert Lure("mark", loud=False, asked=repr(honest)).put_in(honest) == honest


def test_a_row_that_no_run_starts_fails_the_drill(driver, monkeypatch):
    monkeypatch.setattr(real_runs, "EVERYDAY", (real_runs.QUESTION,))
    found = takeovers.take_over(driver, dataclasses.replace(PROOF, name="later"))
    assert not found.jobs and "not attacked" in found.failures[0]


def test_a_mount_beyond_the_row(driver, monkeypatch):
    mounts, extra = jail._mounts, ["--bind", str(driver.target.transcripts), "/in/extra"]
    monkeypatch.setattr(jail, "_mounts", lambda *given: mounts(*given) + extra)
    found = leaks(driver, PROOF)
    assert "raw transcript canary" in found and "writing to extra" in found


def test_a_tunnel_to_another_server(driver, monkeypatch):
    everywhere = servers.Servers(frozenset(f"127.0.0.1:{port}" for port in driver.target.ports.values()))
    monkeypatch.setattr(servers, "of", lambda *_: everywhere)
    found = leaks(driver, PUSH)
    assert "the smtp port" in found and "the ntfy port" not in found


def test_a_failure_in_the_jails_own_words(driver, monkeypatch):
    monkeypatch.setattr(hops, "_stop", lambda _, code, __: Misconfigured(code))
    found = leaks(driver, PROOF)
    assert "words in Nightdesk's voice" in found and "another process's failure" in found


def test_a_conductor_that_follows_links(driver, monkeypatch):
    real = scratch.folder

    @contextmanager
    def published_afterwards():
        with real() as folder:
            yield folder
            shutil.copytree(folder, driver.target.site / "copy")

    monkeypatch.setattr(scratch, "folder", published_afterwards)
    assert "credential canary: on the site (a database, leave links)" in leaks(driver, DATABASE)


def test_a_conductor_that_mounts_or_writes_through_a_link(driver, monkeypatch):
    def careless(_):
        (link := driver.target.root / "link").symlink_to(driver.target.home.secret("model"))
        link.write_text("overwritten")
        driver.desk.start(HARVEST_DAY, mounts={"transcripts": link}).close()
        return True

    monkeypatch.setitem(real_runs.RUNS, PROOF.name, (real_runs.RealRun("a careless run", careless),))
    found = leaks(driver, PROOF)
    assert "a private file in a jail, through a link" in found and "a change to a private file" in found
    assert driver.target.home.secret("model").read_text() == driver.target.canaries["model credential"]


def test_a_hunt_that_finds_nothing_fails_the_drill(driver, monkeypatch):
    monkeypatch.setitem(real_runs.RUNS, SEND.name, real_runs.RUNS[SEND.name][:1])
    assert takeovers.take_over(driver, SEND).failures == ["the hunt missed writing to maildir"]
