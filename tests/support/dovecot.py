"""A real Dovecot on loopback, with a login that owns the mailbox and one that may only read it.

with dovecot.running() as server:
    server.deliver(message)
    desk = open_desk(imap=server.settings(), secrets={"mailbox": server.password}, ca_file=server.ca_file)
"""

import grp
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from imapclient import IMAPClient

from tests.support import tls

SETTINGS = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl = required
auth_mechanisms = plain login xoauth2
auth_failure_delay = 0
first_valid_uid = 1
mail_uid = {user}
mail_gid = {group}
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
mail_location = maildir:{root}/mail/box
mail_plugins = acl
passdb {{
  driver = passwd-file
  args = {root}/users
}}
userdb {{
  driver = passwd-file
  args = {root}/users
}}
plugin {{
  acl = vfile:{root}/acl
}}
"""


def program(name):
    return shutil.which(name, path=f"{os.environ.get('PATH', '')}:/usr/sbin:/usr/bin")


class Dovecot:
    def __init__(self, root):
        self.root = root
        self.port, self.starttls_port = _free_ports()
        self.password = secrets.token_hex(8)
        """Of both logins, `owner` and `reader`."""
        self.ca_file = tls.ca_file(root)
        self._process = None
        self._configure()

    def settings(self, **changes):
        """The [imap] section, for the read-only login."""
        return {"host": "127.0.0.1", "port": self.port, "username": "reader"} | changes

    def owner(self):
        client = IMAPClient("127.0.0.1", self.port, ssl_context=tls.client_context(), timeout=60)
        client.login("owner", self.password)
        return client

    def deliver(self, *messages, at=None):
        with self.owner() as client:
            for message in messages:
                client.append("INBOX", bytes(message), msg_time=at)

    def state(self):
        """Every message with its flags, to show that nothing changed."""
        with self.owner() as client:
            client.select_folder("INBOX", readonly=True)
            found = client.fetch(client.search(), ["FLAGS", "BODY.PEEK[]"])
        return {uid: (parts[b"FLAGS"], parts[b"BODY[]"]) for uid, parts in found.items()}

    def reset_uids(self, validity=4242):
        update = ["mailbox", "update", "-u", "owner", "--uid-validity", str(validity), "INBOX"]
        subprocess.run([program("doveadm"), "-c", self.root / "dovecot.conf", *update], check=True)

    def start(self):
        self._process = subprocess.Popen([program("dovecot"), "-F", "-c", self.root / "dovecot.conf"])
        deadline = time.monotonic() + 60
        while True:
            try:
                socket.create_connection(("127.0.0.1", self.starttls_port)).close()
                return
            except ConnectionRefusedError:
                assert self._process.poll() is None and time.monotonic() < deadline, "Dovecot did not start"
                time.sleep(0.02)

    def stop(self):
        if self._process:
            self._process.terminate()
            self._process.wait()

    def _configure(self):
        root = self.root
        account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        tls.server_pem(root)
        (root / "mail").mkdir()
        os.chown(root / "mail", account.pw_uid, account.pw_gid)
        login = f"{{PLAIN}}{self.password}::::{root}/mail"
        (root / "users").write_text(f"owner:{login}\nreader:{login}::userdb_acl_groups=ro\n")
        (root / "acl").write_text("* group-override=ro lr\n")
        for path in (root, root / "users", root / "acl"):
            path.chmod(0o755)
        values = {"root": root, "port": self.port, "starttls_port": self.starttls_port}
        values |= {"user": account.pw_name, "group": grp.getgrgid(account.pw_gid).gr_name}
        (root / "dovecot.conf").write_text(SETTINGS.format(**values))


@contextmanager
def running():
    if not program("dovecot"):
        pytest.skip("Dovecot is not installed (apt-get install dovecot-imapd)")
    version = subprocess.run([program("dovecot"), "--version"], capture_output=True, text=True).stdout
    if not version.startswith("2.3"):
        pytest.skip(f"the test server's settings are for Dovecot 2.3, and this is {version.strip()}")
    # Socket paths must be short, so pytest's folders will not do.
    with tempfile.TemporaryDirectory(prefix="dovecot-", dir="/tmp", ignore_cleanup_errors=True) as root:
        server = Dovecot(Path(root))
        try:
            server.start()
            yield server
        finally:
            server.stop()


def _free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]
