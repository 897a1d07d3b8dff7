"""Killed processes and a full disk change no verdict and lose no report."""

import collections
import os
import pathlib
import random
import re
import signal
import subprocess
import sys
import time
import unittest

from service import AUTHOR, LIST, ServiceTest, wait_until

KILLS = 200
SEED = int(os.environ.get("SEED", "1"))
OWN_MOUNTS = ["unshare", "--mount"] + (["--map-root-user"] if os.geteuid() else [])


class FaultTest(ServiceTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(SEED)
        self.costs = {f"f{number}": 1000000 for number in range(12)}
        self.commit("Add the functions")
        self.planted = {}
        self.mail_server()
        self.write_job(mail=self.mail(daily_cap=1000), watch={"poll": 1, "anchor": 0})

    def push_regression(self):
        function = min(self.costs, key=self.costs.get)
        place = self.random.randrange(4)
        for number in range(4):
            if number == place:
                self.planted[self.commit(f"Slow {function}", **{function: 1.2})] = function
            else:
                self.costs["f0"] += 1
                self.commit("Change the payload", "Bystander <bystander@example.org>")

    def all_reported(self):
        reports = {(to, raw) for to, raw in self.server.deliveries}
        return len(reports) >= 2 * len(self.planted)

    def assert_nothing_lost(self):
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
        self.assertEqual(self.sql("PRAGMA foreign_key_check"), [])
        self.assertCountEqual(
            self.sql("SELECT status, first_bad, function FROM finding"),
            [("confirmed", commit, function) for commit, function in self.planted.items()])
        ids = collections.defaultdict(set)
        for address in (AUTHOR, LIST):
            self.assertEqual(len({message["Subject"] for message in self.server.messages(address)}),
                             len(self.planted))
            for message in self.server.messages(address):
                ids[message["Subject"].split()[-1]].add(message["Message-ID"])
                self.assertEqual(len(list(message.iter_attachments())), 1)
        self.assertEqual({commit: len(found) for commit, found in ids.items()},
                         {commit[:12]: 1 for commit in self.planted})
        self.assertEqual(set(self.server.recipients()), {AUTHOR, LIST})


class Kills(FaultTest):
    def kill_if_ours(self, lock):
        """The descriptor keeps a reused id from leading to another process."""
        try:
            pid = int(lock.read_text())
            process = os.pidfd_open(pid)
        except (OSError, ValueError):
            return False
        try:
            if os.fsencode(self.state) not in pathlib.Path(f"/proc/{pid}/cmdline").read_bytes():
                return False
            signal.pidfd_send_signal(process, signal.SIGKILL)
            return True
        except OSError:
            return False
        finally:
            os.close(process)

    def kill_workers(self):
        return sum(map(self.kill_if_ours, sorted(self.state.glob("work/*.lock"))))

    def let_work(self, daemon, attempts):
        """Counts work, not time, so that a slow machine is not only ever killed as it starts."""
        def started():
            return self.sql("SELECT seq FROM sqlite_sequence WHERE name = 'attempt'")[0][0]

        goal = started() + attempts
        wait_until(lambda: started() >= goal or daemon.poll() is not None, pause=0.005)
        time.sleep(self.random.expovariate(1 / 0.015))

    def test_a_kill_just_as_the_server_takes_the_message_keeps_its_id(self):
        def kill_all(connection):
            self.server.before_final_reply = None
            wait_until(lambda: daemons)
            daemons[0].kill()
            self.kill_workers()

        self.follow()
        self.push_regression()
        daemons = []
        self.server.before_final_reply = kill_all
        daemons.append(self.start_daemon())
        wait_until(lambda: daemons[0].poll() is not None and not self.kill_workers())
        self.follow()
        self.assertEqual(len(self.server.deliveries), 3)
        self.assert_nothing_lost()

    def test_200_kills_change_no_verdict_and_no_message_id(self):
        self.follow()
        killed = collections.Counter()
        daemon = None
        while killed.total() < KILLS:
            if self.all_reported():
                self.push_regression()
            if not daemon or daemon.poll() is not None:
                self.assertIn(daemon and daemon.returncode, (None, 0, -signal.SIGKILL))
                daemon = self.start_daemon("--once")
            self.let_work(daemon, self.random.randrange(4))
            victim = self.random.choice(["daemon", "workers", "both"])
            if victim != "workers" and daemon.poll() is None:
                daemon.kill()
                killed["daemon"] += daemon.wait() == -signal.SIGKILL
            if victim != "daemon":
                killed["workers"] += self.kill_workers()
        daemon.wait()
        self.start_daemon()
        wait_until(self.all_reported)
        print(f"{dict(killed)}, {len(self.planted)} culprits, {len(self.server.deliveries)} sent")
        self.assertGreater(min(killed["daemon"], killed["workers"]), KILLS / 10)
        self.assert_nothing_lost()


class FullDisk(FaultTest):
    def fill_disk(self, room):
        with open(self.state / "ballast", "wb", buffering=0) as ballast:
            try:
                while ballast.write(bytes(1 << 16)):
                    pass
            except OSError:
                ballast.truncate(max(ballast.tell() - room, 0))

    def free_disk(self):
        (self.state / "ballast").unlink()
        wait_until(self.all_reported)

    def test_a_full_disk_at_any_step_loses_nothing(self):
        if "HAS_OWN_MOUNTS" not in os.environ:
            if subprocess.run([*OWN_MOUNTS, "true"], capture_output=True).returncode:
                self.skipTest("a small disk needs a mount namespace")
            subprocess.run([*OWN_MOUNTS, sys.executable, "-B", __file__, "FullDisk"], check=True,
                           env=dict(os.environ, HAS_OWN_MOUNTS="1"))
            return
        self.state.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "small", self.state], check=True)
        self.addCleanup(subprocess.run, ["umount", "--lazy", self.state])
        self.follow()
        daemon = self.start_daemon()
        wait_until(lambda: self.bisect_json("status")["daemon"])
        self.fill_disk(0)
        self.push_regression()
        wait_until(lambda: re.search("disk is full|No space", self.log.read_text()))
        self.free_disk()
        for kind in ("look", "build", "measure", "publish", "deliver"):
            self.push_regression()
            wait_until(lambda: self.all_reported() or
                       self.sql("SELECT 1 FROM attempt WHERE kind = ?", kind))
            self.fill_disk(self.random.choice([0, 4096, 40960]))
            time.sleep(1.5)
            self.free_disk()
        self.assertIsNone(daemon.poll())
        self.assert_nothing_lost()


if __name__ == "__main__":
    unittest.main()
