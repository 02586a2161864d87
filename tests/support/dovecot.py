"""Debian's Dovecot on loopback, run without privileges from a folder of its own."""

import grp
import imaplib
import itertools
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import trustme

from tests.support.client import eventually
from tests.support.servers import free_port

PROGRAM = shutil.which("dovecot", path=os.defpath + ":/usr/sbin")
IS_INSTALLED = bool(PROGRAM) and Path("/usr/lib/dovecot/imap").exists()
PASSWORD = 'open "sesame" \\'
_names = (f"box{number}@example.org" for number in itertools.count(1))

# Version 2.4 renamed these settings, and refuses their old names.
_UP_TO_2_3 = """
mail_location = maildir:{folder}/mail/%u
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
passdb {{
  driver = passwd-file
  args = {folder}/%u
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
"""
_FROM_2_4 = """dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
mail_driver = maildir
mail_path = {folder}/mail/%{{user}}
ssl_server_cert_file = {folder}/server.pem
ssl_server_key_file = {folder}/server.pem
passdb passwd-file {{
  passwd_file_path = {folder}/%{{user}}
}}
userdb static {{
  fields {{
    uid = {user}
    gid = {group}
    home = {folder}/mail/%{{user}}
  }}
}}
"""
_SETTINGS = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1, 127.0.0.2
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_fsync = never
ssl = required
auth_failure_delay = 0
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
    port = {tls_port}
  }}
}}
"""


class Dovecot:
    """`authority` is the file that a client must trust. The certificate names 127.0.0.1 alone."""

    def __enter__(self):
        # Not among pytest's folders, which only their owner may enter.
        self._folder = folder = Path(tempfile.mkdtemp(prefix="dovecot"))
        user = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self.tls_port, self.starttls_port = free_port(), free_port()
        self.authority = str(folder / "authority.pem")
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        names = {"folder": folder, "user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        ports = {"tls_port": self.tls_port, "starttls_port": self.starttls_port}
        is_old = subprocess.check_output([PROGRAM, "--version"], text=True).startswith("2.3.")
        settings = (_UP_TO_2_3 if is_old else _FROM_2_4) + _SETTINGS
        (folder / "dovecot.conf").write_text(settings.format(**names, **ports))
        for path in (folder, *folder.iterdir()):
            os.chown(path, user.pw_uid, user.pw_gid)
        dropped = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if os.getuid() == 0 else {}
        self._process = subprocess.Popen(
            [PROGRAM, "-F", "-c", folder / "dovecot.conf"], cwd=folder, **dropped
        )
        eventually(self._is_ready)
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self._folder)

    def new_account(self, password=PASSWORD):
        name = next(_names)
        (self._folder / name).write_text(f"{name}:{{PLAIN}}{password}::::::nodelay=yes\n", "utf-8")
        return Account(self, name, password)

    def server_context(self):
        """For another server that the same clients should trust."""
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(self._folder / "server.pem")
        return context

    def _is_ready(self):
        assert self._process.poll() is None, "Dovecot did not start"
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.starttls_port)) as probe:
            return probe.recv(100).startswith(b"* OK")


class Account:
    """The owner's side of a mailbox."""

    def __init__(self, dovecot, name, password):
        self.settings = {
            "host": "127.0.0.1",
            "port": dovecot.tls_port,
            "username": name,
            "password": password,
        }
        context = ssl.create_default_context(cafile=dovecot.authority)
        self.imap = imaplib.IMAP4_SSL("127.0.0.1", dovecot.tls_port, ssl_context=context)
        self.imap.authenticate("PLAIN", lambda _: f"\0{name}\0{password}".encode())
        self.imap.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def add(self, *messages, folder="INBOX", arrived=None):
        self.imap.create(folder)
        for raw in messages:
            assert self.imap.append(folder, None, arrived, raw)[0] == "OK"

    def status(self, folder="INBOX"):
        return self.imap.status(folder, "(MESSAGES UNSEEN)")[1][0].decode().rpartition("(")[2].rstrip(")")
