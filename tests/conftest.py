import copy
import os
from pathlib import Path

import pytest
from hypothesis import settings

from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.steps.search_models import mounts
from tests.support import jails
from tests.support.folders import Saved
from tests.support.homes import make_home
from tests.support.office import Office
from tests.support.smtp import SmtpServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def throwaway_home(tmp_path_factory):
    """No test sees the real user's transcripts, settings or git identity."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("user")))
        # Shared between runs, because compiling the scanner's rules takes seconds.
        patch.setenv("XDG_CACHE_HOME", str(Path(__file__).parents[1] / ".tools" / "cache"))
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


@pytest.fixture
def office(tmp_path, request):
    return request.getfixturevalue("published") if "published" in request.fixturenames else Office(tmp_path)


@pytest.fixture(scope="session")
def published_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    office = Office(folder / "office")
    office.nightly()
    return office, Saved(office, folder / "saved")


@pytest.fixture
def published(published_once):
    """An office whose sample day is published and mailed."""
    office, saved = published_once
    saved.put_back()
    return copy.copy(office)
