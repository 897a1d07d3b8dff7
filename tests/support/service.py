"""A watched repository whose costs stand in a file, and the commands that follow it."""

import json
import os
import pathlib
import sqlite3
import subprocess
import tempfile
import time
import unittest

import servers

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BISECT = os.environ.get("BISECT", str(SOURCE / "build" / "bisect"))
LIST = "toolchain@example.org"
AUTHOR = "author@example.org"


def wait_until(condition, pause=0.05):
    """The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)


def text_of(message):
    return message.get_body(("plain",)).get_content().replace("\r\n", "\n")


def prose_of(message):
    return " ".join(text_of(message).split())


class ServiceTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)
        self.state, self.repo = self.folder / "state", self.folder / "cc"
        self.env = dict(os.environ, GIT_CONFIG_GLOBAL="/dev/null", GIT_CONFIG_NOSYSTEM="1",
                        XDG_CONFIG_HOME=str(self.folder / "config"),
                        BISECT_BOARD_DIR=str(self.folder / "board"))
        self.costs = {"match": 4000000, "scan": 1500000, "find_class": 300000, "emit": 300000}
        self.log = self.folder / "daemon.log"
        self.jobs = {}
        self.commits = 0
        self.repo.mkdir()
        self.git("init", "-q", "-b", "main")
        self.first = self.commit("Start")

    def git(self, *arguments, **options):
        return subprocess.run(["git", "-C", self.repo, *arguments], env=self.env, check=True,
                              stdout=subprocess.PIPE, **options).stdout.decode().strip()

    def commit(self, message, author=f"Test Author <{AUTHOR}>", headers="", **factors):
        """Multiplies the costs of functions. Texts may be bytes that `git commit` would refuse."""
        for function, factor in factors.items():
            self.costs[function] = round(self.costs[function] * factor)
        (self.repo / "costs").write_text(
            "".join(f"{function} {cost}\n" for function, cost in self.costs.items()))
        self.git("add", "-A")
        when = f"{1700000000 + 60 * self.commits} +0000"
        parent = f"parent {self.git('rev-parse', 'HEAD')}\n" if self.commits else ""
        parts = [f"tree {self.git('write-tree')}\n{parent}author ", author,
                 f" {when}\ncommitter Test Committer <committer@example.org> {when}\n{headers}\n",
                 message, "\n"]
        commit = self.git("hash-object", "-t", "commit", "-w", "--literally", "--stdin",
                          input=b"".join(map(os.fsencode, parts)))
        self.git("update-ref", "HEAD", commit)
        self.commits += 1
        return commit

    def write_job(self, name="cc-O2", **keys):
        job = {
            "name": name,
            "components": [{"name": "cc", "repo": str(self.repo), "branch": "main",
                            "build": 'cp costs "$BISECT_PREFIX"'}],
            "benchmarks": [{"name": "regex", "build": 'cp "$BISECT_PREFIX/costs" .',
                            "run": "cp costs folded", "profile": "folded"}],
            "experiments": {"on_demand": True},
            **keys}
        self.jobs[name] = self.folder / f"{name}.json"
        self.jobs[name].write_text(json.dumps(job))
        return self.jobs[name]

    def command(self, name, *arguments):
        return [BISECT, name, "--state", self.state, *arguments]

    def bisect(self, name, *arguments, status=0, **options):
        result = subprocess.run(self.command(name, *arguments), env=self.env, cwd=self.folder,
                                capture_output=True, timeout=600, **options)
        self.assertEqual(result.returncode, status, result.stderr.decode(errors="replace"))
        return result

    def bisect_json(self, name, *arguments, status=0):
        return json.loads(self.bisect(name, "--json", *arguments, status=status).stdout)

    def assert_refused(self, cause, *arguments):
        self.assertIn(cause, self.bisect(*arguments, status=2).stderr.decode())

    def hunt(self, *options, job="cc-O2", good=None, status=1):
        return self.bisect("run", self.jobs[job], "--good", good or self.first, "--bad", "main",
                           *options, status=status)

    def follow(self, status=0):
        """One visit of cron; gives what it printed."""
        result = self.bisect("daemon", "--once", *self.jobs.values(), status=status)
        return (result.stdout + result.stderr).decode()

    def start_daemon(self, *options):
        with open(self.log, "ab") as log:
            daemon = subprocess.Popen(self.command("daemon", *options, *self.jobs.values()),
                                      env=self.env, stdout=log, stderr=log)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)
        return daemon

    def sql(self, statement, *values):
        database = sqlite3.connect(self.state / "bisect.db", timeout=60, isolation_level=None)
        try:
            return database.execute(statement, values).fetchall()
        finally:
            database.close()

    def outbox(self):
        return self.bisect_json("status")["outbox"]

    def mail_server(self, started=True, **options):
        self.server = servers.MailServer(self.folder, **options)
        self.addCleanup(self.server.close)
        if started:
            self.server.start()
        return self.server

    def mail(self, **keys):
        return {"from": "Toolchain CI <ci@example.org>", "to": [LIST], "authors": True,
                **self.server.settings, **keys}

    def web_server(self):
        server = servers.WebServer()
        self.addCleanup(server.close)
        return server
