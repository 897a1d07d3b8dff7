"""A year of a project, at random, with all that goes wrong in one. SEED chooses it.

Without COMMITS it is a short cut, with each mishap once.
"""

import collections
import os
import random
import re
import shutil
import subprocess
import time
import unittest

from service import LIST, ServiceTest, prose_of
from year_history import BENCHMARKS, History

SEED = int(os.environ.get("SEED", "1"))
COMMITS = int(os.environ.get("COMMITS", "0"))

# One commit in five fails to build, the first time or the first two.
COMPONENT = """[ ! -e "$FARM/no-builds" ] || exit 1
case $BISECT_COMMIT in [0-2]*) ! mkdir "$FARM/tried/$BISECT_COMMIT" || exit 1 ;; esac
case $BISECT_COMMIT in 0*) ! mkdir "$FARM/tried/$BISECT_COMMIT/again" || exit 1 ;; esac
cp -r slow builds stamp "$BISECT_PREFIX"
"""
# The costs are not round: a common divisor would be read as the period, and leave few samples.
BENCHMARK = """p=$BISECT_PREFIX b=$BISECT_BENCHMARK; [ -e "$p/builds/$b" ] && awk -v b=$b '
    BEGIN { for (i = 0; i < 8; i++) cost[b ".f" i] = 1000003 + i }
    FILENAME ~ /stamp$/ { print >"stamp" }
    $1 in cost { cost[$1] *= $2 }
    END { for (i = 0; i < 8; i++) printf "f%d %d\\n", i, cost[b ".f" i] >"costs" }
' "$p/stamp" "$p"/slow/*
"""


class Year(ServiceTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(SEED)
        self.history = History(self.repo, self.random)
        self.mail_server(tls=None, login=False)
        (self.folder / "tried").mkdir()
        self.component, self.board, self.every, self.edits = "cc", {"name": "board"}, {}, 0
        self.repeats = collections.Counter()  # reports that a restore made the daemon forget
        self.happened = collections.Counter()
        self.write()

    def write(self):
        run = f"[ ! -e {self.folder}/no-runs ] && cp costs folded"
        self.job = self.write_job(
            env={"FARM": str(self.folder)}, boards=[self.board], watch=self.every,
            components=[{"name": self.component, "repo": str(self.repo), "branch": "main",
                         "build": COMPONENT}],
            benchmarks=[{"name": name, "build": f"{BENCHMARK}# edit {self.edits}", "run": run,
                         "profile": "folded"} for name in BENCHMARKS],
            mail=self.mail(daily_cap=10000), experiments={"wait": "1h"})

    def visit(self):
        done = subprocess.run(self.command("daemon", "--once", self.job), env=self.env,
                              capture_output=True, timeout=600)
        self.assertIn(done.returncode, (0, 2), done.stderr.decode())

    def owed(self):
        job, = self.bisect_json("status")["jobs"]
        return job["unjudged"] or job["behind"] or job["problem"]

    def push(self):
        for _ in range(self.random.randint(1, 7 if COMMITS else 2)):
            self.history.commit()

    def ordinary_day(self):
        self.push()
        self.visit()
        if not self.owed():
            self.history.touched.clear()

    def outage(self):
        flag = self.folder / self.random.choice(["no-builds", "no-runs"])
        flag.touch()
        self.push()
        self.visit()
        flag.unlink()

    def remote_away(self):
        self.push()
        self.repo.rename(self.folder / "away")
        self.visit()
        (self.folder / "away").rename(self.repo)

    def relay_away(self):
        self.server.refusals["MAIL"] = "451 Try later"
        self.ordinary_day()
        self.server.refusals.clear()

    def edit_job(self):
        self.push()
        self.edits += 1
        self.component = self.random.choice(["cc", "gcc", "compiler"])
        self.every = self.random.choice([{}, {}, {"every": 3}])
        self.write()

    def replace_board(self):
        self.board["exec"] = ["false"]
        self.write()
        self.push()
        self.visit()
        self.board = {"name": f"board-{len(self.history.all)}"}
        self.write()

    def force_push(self):
        self.history.force_push()

    def break_benchmark(self):
        self.history.commit()
        self.history.break_or_repair()
        for _ in range(self.random.randint(1, 2)):
            self.ordinary_day()
        self.history.break_or_repair()

    def kill(self):
        self.push()
        daemon = self.start_daemon("--once")
        time.sleep(self.random.uniform(0, 0.6))
        daemon.kill()
        daemon.wait()

    def restore(self):
        self.visit()
        self.bisect("backup", "copy.db")
        known = len(self.server.deliveries)
        self.push()
        self.visit()
        self.repeats.update({to for to, _ in self.server.deliveries[known:]})
        if self.random.random() < 0.5:
            self.history.force_push()
        shutil.rmtree(self.state)
        self.bisect("backup", "--restore", "copy.db")

    def play(self):
        mishaps = [self.outage, self.remote_away, self.relay_away, self.edit_job, self.force_push,
                   self.replace_board, self.break_benchmark, self.kill, self.restore]
        self.visit()
        self.history.regress()
        self.history.regress()
        self.ordinary_day()
        self.history.mend()
        while not self.happened or len(self.history.all) < COMMITS:
            for mishap in self.random.sample(mishaps, len(mishaps)):
                mishap()
                self.happened[mishap.__name__] += 1
                for _ in range(self.random.randint(0, 2) if COMMITS else 0):
                    self.ordinary_day()
        # Nobody asks for anything: new commits are all that it takes to catch up.
        self.sql("UPDATE delivery SET retry_at = 0")
        for _ in range(2):
            self.history.tidy()
            self.visit()

    def reports_to(self, address):
        return {message["Message-ID"] for message in self.server.messages(address)
                if "slower" in message["Subject"] and not message["In-Reply-To"]}

    def test_nothing_is_skipped_and_nobody_is_wronged(self):
        self.play()
        history = self.history
        self.assertFalse(self.owed())
        listed = self.bisect_json("list", "--real", "--limit", "0")["regressions"]
        findings = {(each["first_bad"], f"{each['benchmark']}.{each['function']}"): each
                    for each in listed}
        regressions = [change for change in history.all if change.factor]
        guilty = {(sha, change.function) for change in regressions for sha in change.ids}
        self.assertEqual(set(findings) - guilty, set())
        self.assertEqual(set(self.server.recipients()) - {change.author for change in regressions},
                         {LIST})

        fixes = 0
        for change in regressions:
            reports = len(self.reports_to(change.author))
            self.assertLessEqual(reports, 1 + self.repeats[change.author], change)
            if change not in history.line:
                continue
            fix = history.fix_of(change)
            found = [findings[sha, change.function] for sha in change.ids
                     if (sha, change.function) in findings]
            self.assertGreater(reports, 0, change)
            self.assertEqual(
                [(each["status"], each["first_bad"], each["triage"], each["fixed_by"])
                 for each in found],
                [("confirmed", change.ids[-1], "fixed" if fix else "open", fix and fix.ids[-1])],
                (change, fix))
            fixes += bool(fix)

        breakers = {sha[:12] for change in history.all for sha in change.ids
                    if change.subject.startswith("Break")}
        named = [re.search("[0-9a-f]{12}", prose_of(message))[0]
                 for message in self.server.messages(LIST) if "build" in message["Subject"]]
        self.assertTrue(named)
        self.assertEqual(set(named) - breakers, set())
        self.assertTrue(fixes and history.lasting())
        print(f"{len(history.all)} commits, {len(regressions)} regressions, {fixes} fixes; "
              f"{dict(self.happened)}")


if __name__ == "__main__":
    unittest.main()
