import copy
import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from nightdesk.core import scratch
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home, shared_cache
from nightdesk.steps import gate
from nightdesk.steps.search_models import mounts
from tests.support import jails
from tests.support.folders import Saved, in_memory, spares
from tests.support.homes import make_home
from tests.support.office import Office
from tests.support.smtp import SmtpServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Otherwise examples also come from the constants of whichever modules this worker happens to have loaded.
providers._get_local_constants = lambda: providers._local_constants
tempfile.tempdir = os.environ["TMPDIR"] = in_memory() or tempfile.gettempdir()
# Many containers set this, and then each of hundreds of commands would compile Nightdesk again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

LONGEST = ("test_whole_drill.py", "test_install.py")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.name not in LONGEST)


@pytest.fixture(scope="session", autouse=True)
def throwaway_home(tmp_path_factory):
    """No test sees the real user's transcripts, settings or git identity."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("user")))
        # Kept between runs, because compiling the scanner's rules takes seconds.
        patch.setenv("XDG_CACHE_HOME", str(Path(__file__).parents[1] / ".tools" / "cache"))
        rules = shared_cache("scanner")
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        shared_cache("mailings").with_name("scanner").symlink_to(rules)
        spares.keep_in(tmp_path_factory.mktemp("spares"), patch)
        patch.setenv("HF_HUB_OFFLINE", "1")
        for name in ("NIGHTDESK_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def shared_jails(request):
    with pytest.MonkeyPatch.context() as patch:
        if not {"core", "canaries"} & set(request.path.relative_to(Path(__file__).parent).parts):
            jails.share(patch)
        yield


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Empty for each test but always at one path, since a jail is shared only for the same mounts."""
    folder, counts = tmp_path_factory.getbasetemp() / "test", shared_cache("mailings")
    earlier = set(counts.iterdir())
    scratch.remove(folder)  # Only now, so that after `pytest -x` it holds what the failed test left.
    folder.mkdir(mode=0o700)
    yield folder
    for count in set(counts.iterdir()) - earlier:  # They are filed under a home's path.
        count.unlink()


@pytest.fixture(scope="session")
def samples():
    folder = os.environ.get("NIGHTDESK_SAMPLES")
    if not folder or not Path(folder).is_dir():
        pytest.skip("NIGHTDESK_SAMPLES does not name the public samples")
    return Path(folder)


@pytest.fixture(scope="session")
def search_models():
    folder = Path(__file__).parents[1] / ".tools" / "models"
    if not mounts(Home(folder.parent)):
        pytest.skip("the search models are missing: run scripts/setup --test")
    return folder


@pytest.fixture
def open_desk(tmp_path):
    """Opens a desk in a new home: `open_desk(denylist="Acme", writer={...})`."""
    desks = []

    def opener(**arguments):
        desks.append(Desk(make_home(tmp_path / f"home{len(desks)}", **arguments), "test"))
        return desks[-1]

    yield opener
    for desk in desks:
        desk.__exit__(None, None, None)


@pytest.fixture
def smtp():
    with SmtpServer() as server:
        yield server


@pytest.fixture(scope="session")
def office_at(tmp_path_factory):
    """One office in one place, so that tests share its jails. It is put back for each."""
    folder = tmp_path_factory.mktemp("office")
    office = Office(folder / "office")
    office.do(lambda desk: gate.hop(desk).close())  # Which makes what the gate mounts.
    saved = {"fresh": Saved(office, folder / "fresh")}

    def at(scene):
        if scene not in saved:
            at("fresh").nightly()
            saved[scene] = Saved(office, folder / scene)
        saved[scene].put_back()
        return copy.copy(office)

    return at


@pytest.fixture
def office(office_at, request):
    return request.getfixturevalue("published") if "published" in request.fixturenames else office_at("fresh")


@pytest.fixture
def published(office_at):
    """An office whose sample day is published and mailed."""
    return office_at("published")
