"""Each way of installing, outside the checkout and not as root. It uses the machine's package index."""

import json
import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import uv

from nightdesk.core.jail import PACKAGES
from tests.support.folders import in_memory

ROOT = Path(__file__).parents[1]
INDEX_SETTINGS = re.compile(r"(PIP|UV)_.*(INDEX|LINKS|CERT|TLS).*|SSL_CERT_.*|.*_PROXY", re.IGNORECASE)


def working_tree():
    """What a commit made now would hold."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


class User:
    """Under root it is `nobody`, if there is a Python that nobody can run."""

    def __init__(self, home):
        self.home = home
        self.python, self._account = Path(sys.executable).resolve(), {}
        self._environment = {name: os.environ[name] for name in filter(INDEX_SETTINGS.fullmatch, os.environ)}
        self._environment |= {"HOME": str(home), "PATH": f"{home}/bin:{os.defpath}"}
        for name in ("PIP_CONSTRAINT", "UV_CONSTRAINT", "UV_BUILD_CONSTRAINT"):
            self._environment[name] = str(home / "pins.txt")
        if os.getuid() == 0:
            self._drop_root()

    def _drop_root(self):
        nobody = pwd.getpwnam("nobody")
        account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        for python in (self.python, Path("/usr/bin/python3")):
            trial = ["env", python, "-c", "import ensurepip, tomllib"]
            if subprocess.run(trial, cwd="/", capture_output=True, **account).returncode == 0:
                self.python, self._account = python, account
                return

    def take_home(self):
        if self._account:
            subprocess.run(["chown", "-R", "{user}:{group}".format_map(self._account), self.home], check=True)

    def run(self, *command, **variables):
        environment = self._environment | {name: str(value) for name, value in variables.items()}
        options = {"cwd": self.home, "env": environment, "stdin": subprocess.DEVNULL, "timeout": 900}
        done = subprocess.run(command, capture_output=True, text=True, **options, **self._account)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def user():
    """Has uv, pipx, a repository of the working tree, and a wheel built from that."""
    # pytest's folders, and perhaps TMPDIR, are closed to other users.
    with tempfile.TemporaryDirectory(prefix="nightdesk-install-", dir=in_memory() or "/tmp") as folder:
        home = Path(folder)
        for name in working_tree():
            (home / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, home / "source" / name)
        pins = re.findall(r"^\w[^\\\n]*", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
        (home / "pins.txt").write_text("\n".join(pins))
        (home / "bin").mkdir()
        shutil.copy(uv.find_uv_bin(), home / "bin")

        user = User(home)
        user.take_home()
        git = ("git", "-C", "source", "-c", "user.name=Test", "-c", "user.email=test@example.com")
        for step in (["init"], ["add", "."], ["commit", "-m", "The working tree"]):
            user.run(*git, *step)
        user.run("uv", "build", "--python", user.python, "--wheel", "--out-dir", "dist", "source")
        user.run("uv", "tool", "install", "--python", user.python, "pipx", UV_TOOL_BIN_DIR=home / "bin")
        yield user


def install(user, installer, source):
    """Returns the program, and the folder of its libraries."""
    place = user.home / f"{installer}-{source}"
    (wheel,) = user.home.glob("dist/*.whl")
    spec = wheel if source == "wheel" else f"git+file://localhost{user.home}/source"
    # Only the first installation has to ask the index.
    cached = {"UV_OFFLINE": 1} if any(user.home.glob("*/venvs/nightdesk")) else {}
    if installer == "uv":
        places = {"UV_TOOL_DIR": place / "venvs", "UV_TOOL_BIN_DIR": place}
        user.run("uv", "tool", "install", "--python", user.python, spec, **places, **cached)
    else:
        # Through pip, each installation would take half a minute more.
        user.run("pipx", "install", "--backend", "uv", spec, PIPX_HOME=place, PIPX_BIN_DIR=place, **cached)
    (libraries,) = place.glob("venvs/nightdesk/lib/*/site-packages")
    return place / "nightdesk", libraries


def borrow_bytecode(user, libraries):
    """Only the first installation has to compile all its libraries."""
    for stamp in list(user.home.glob("*/venvs/nightdesk/lib/*/site-packages/.nightdesk-compiled"))[:1]:
        link = 'cd "$1" && find . -name __pycache__ -exec cp -aln --parents -t "$2" {} +'
        user.run("sh", "-c", link, "sh", stamp.parent, libraries)


@pytest.mark.parametrize(
    ("installer", "source", "drills"),
    # A drill is slow, and all four hold the same files: each installer and each source gets one.
    [("uv", "wheel", True), ("uv", "git", False), ("pipx", "wheel", False), ("pipx", "git", True)],
)
def test_an_installation_works(user, installer, source, drills):
    nightdesk, libraries = install(user, installer, source)
    for name in working_tree():
        if name.split("/")[0] in PACKAGES:
            assert (libraries / name).read_bytes() == (user.home / "source" / name).read_bytes(), name
    borrow_bytecode(user, libraries)

    out = nightdesk.with_name("demo")
    assert "It passes every gate again, and the reader gets" in user.run(nightdesk, "demo", "--out", out)
    (page,) = out.glob("site/issues/*.html")
    assert "tidepool" in page.read_text()
    assert list(libraries.glob("pydantic/__pycache__/main.*.pyc"))

    if drills:
        drill = json.loads(user.run(nightdesk, "drill", "--only", "unpushed work", "--json"))
        assert drill["passed"] and drill["runs"] and drill["controls_answered"] == drill["controls"] > 0
        assert "unpushed work" in Path(drill["page"]).read_text()
