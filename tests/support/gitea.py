"""A real Gitea on loopback, with a maintainer, a bot and a stranger."""

import base64
import json
import os
import pathlib
import pwd
import shutil
import socket
import subprocess
import tempfile
import urllib.error
import urllib.request

from service import wait_until

PROGRAM = shutil.which(os.environ.get("GITEA", "gitea"))
PASSWORD = "correct-horse-1"
SETTINGS = """
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 2
DEFAULT_PAGING_NUM = 2
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[oauth2]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    """Its lists have two items a page, and its links start with `public_url`."""

    def __init__(self, public_url):
        self.folder = pathlib.Path(tempfile.mkdtemp())
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.server = None
        # It refuses to run as root.
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self.options = {"cwd": self.folder, "env": {
            "PATH": "/usr/bin:/bin", "HOME": str(self.folder), "USER": account.pw_name}}
        if os.geteuid() == 0:
            self.options.update(user=account.pw_uid, group=account.pw_gid, extra_groups=[])
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        (self.folder / "app.ini").write_text(
            SETTINGS.format(user=account.pw_name, folder=self.folder, port=port, url=public_url))
        # That account may be unable to enter the folder that has the program.
        shutil.copy(PROGRAM, self.folder / "gitea")
        for path in self.folder, self.folder / "app.ini":
            os.chown(path, account.pw_uid, account.pw_gid)
        self.command = [self.folder / "gitea", "--config", self.folder / "app.ini"]

    def start(self):
        with open(self.folder / "log", "wb") as log:
            self.server = subprocess.Popen([*self.command, "web"], stdout=log, stderr=log,
                                           **self.options)
        wait_until(self.answers, pause=0.2)
        subprocess.run([*self.command, "admin", "user", "create", "--admin", "--username",
                        "maintainer", "--password", PASSWORD, "--email", "maintainer@example.org"],
                       check=True, capture_output=True, **self.options)
        for name in "bot", "stranger":
            self.ask("POST", "admin/users", username=name, password=PASSWORD,
                     email=f"{name}@example.org", must_change_password=False)

    def answers(self):
        assert self.server.poll() is None, (self.folder / "log").read_text()
        try:
            return self.opener.open(f"{self.url}/api/healthz", timeout=60).status == 200
        except urllib.error.URLError:
            return False

    def ask(self, method, path, user="maintainer", **members):
        login = base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()
        request = urllib.request.Request(
            f"{self.url}/api/v1/{path}", json.dumps(members).encode() if members else None,
            {"Authorization": f"Basic {login}", "Content-Type": "application/json"}, method=method)
        with self.opener.open(request, timeout=60) as reply:
            return json.loads(reply.read() or "null")

    def remote(self, user):
        return self.url.replace("//", f"//{user}:{PASSWORD}@") + f"/{user}/cc.git"

    def close(self):
        if self.server:
            self.server.kill()
            self.server.wait()
        shutil.rmtree(self.folder, ignore_errors=True)
