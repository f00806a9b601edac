import pytest

from tests.support.smtp import SmtpServer
from tests.support.stage import Stage


@pytest.fixture(scope="session")
def stage(tmp_path_factory):
    """Begin with `stage.at(scene)`."""
    with SmtpServer() as smtp:
        yield Stage(tmp_path_factory.mktemp("stage"), smtp)
