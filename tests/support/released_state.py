"""The story of tests/fixtures/state-2 and later, for the tests that end it and for making another.

To make one for a release, on a host named "example", with an empty /srv/ci and port 2525 free:
    BISECT=THE_RELEASE PYTHONPATH=tests/support python3 -m released_state tests/fixtures/state-N
"""

import pathlib
import shutil
import socket
import sqlite3
import subprocess
import sys

from service import LIST, SOURCE, ServiceTest, wait_until

HOME, SMTP = pathlib.Path("/srv/ci"), "smtp://127.0.0.1:2525"


class ReleasedState(ServiceTest):
    """The commits have fixed dates, so that they have the same ids every time."""

    def first_regression(self):
        self.reported = self.commit("Inline less", find_class=1.3)

    def second_regression(self):
        self.commit("Tidy up", emit=1.001)
        self.culprit = self.commit("Scan twice", scan=1.5)
        self.tip = self.commit("Tidy up again", emit=1.001)

    def write_jobs(self, smtp):
        """While there is a file "hold", one job's runs wait and the other's builds."""
        def benchmark(held):
            commands = {"build": 'cp "$BISECT_PREFIX/costs" .', "run": "cp costs folded"}
            commands[held] += (f"; cd {self.folder}; while [ -e hold ]; "
                               f"do touch held-{held}; sleep 0.1; done")
            return [{"name": "regex", "profile": "folded", **commands}]

        self.write_job("cc-O2", benchmarks=benchmark("run"), builders={"count": 2},
                       mail={"from": "ci@example.org", "to": [LIST], "smtp": smtp})
        self.write_job("cc-Os", benchmarks=benchmark("build"), builders={"count": 2})

    def unpack(self, smtp=None, fixture="state-2"):
        if not smtp:
            # A port of the test's own that refuses, so that no other server gets its mail.
            refusing = socket.socket()
            self.addCleanup(refusing.close)
            refusing.bind(("127.0.0.1", 0))
            smtp = f"smtp://127.0.0.1:{refusing.getsockname()[1]}"
        shutil.copytree(SOURCE / "tests/fixtures" / fixture, self.state)
        subprocess.run(["chmod", "-R", "u+w", self.state], check=True)
        script = (self.state / "bisect.sql").read_text()
        database = sqlite3.connect(self.state / "bisect.db")
        database.executescript(script.replace(str(HOME), str(self.folder)).replace(SMTP, smtp))
        database.close()
        self.first_regression()
        self.second_regression()
        self.write_jobs(smtp)

    def make(self, target):
        self.folder, self.state = HOME, HOME / "state"
        self.repo = pathlib.Path(shutil.move(self.repo, HOME))
        self.write_jobs(SMTP)
        self.follow()
        self.first_regression()
        self.follow()
        patch = self.git("diff", self.reported, self.first)
        (HOME / "fix.patch").write_text(patch.replace("class 300000", "class 300100") + "\n")
        self.bisect("reproduce", self.reported, "--job", "cc-O2", "--fix", "fix.patch")

        self.second_regression()
        self.sql("UPDATE delivery SET retry_at = 0")
        (HOME / "hold").touch()
        with socket.create_server(("127.0.0.1", int(SMTP.split(":")[-1]))) as silent:
            daemon = self.start_daemon()
            for job in self.jobs.values():
                self.bisect("submit", job)
            with silent.accept()[0]:
                wait_until(lambda: len(list(HOME.glob("held-*"))) == 2)
                daemon.kill()
                daemon.wait()
        (HOME / "hold").unlink()
        wait_until(lambda: all((self.state / f"work/{number}.result").exists()
                               for number, in self.sql("SELECT id FROM attempt")))
        self.keep(target)

    def keep(self, target):
        for pattern in ["payloads/*/**/*", "profiles/*/*", "reports/*/*/*", "work/*.result"]:
            for path in self.state.glob(pattern):
                if path.is_file() and path.suffix not in (".html", ".log", ".svg", ".png"):
                    copy = target / path.relative_to(self.state)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, copy)
        pragmas = "".join(f"PRAGMA {name} = {self.sql(f'PRAGMA {name}')[0][0]};\n"
                          for name in ("application_id", "user_version"))
        dump = subprocess.check_output(["sqlite3", self.state / "bisect.db", ".dump"], text=True)
        (target / "bisect.sql").write_text(pragmas + dump)


if __name__ == "__main__":
    story = ReleasedState()
    story.setUp()
    try:
        story.make(pathlib.Path(sys.argv[1]))
    finally:
        story.doCleanups()
