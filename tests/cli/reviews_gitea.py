"""Reviews against a real Gitea, to whose API the daemon speaks through a relay of the test's."""

import http.client
import os
import signal
import subprocess
import sys
import unittest

import gitea
import servers
from reviewing import ReviewTest, can_confine
from service import wait_until

REPO = "repos/maintainer/cc"


class OnGitea(ReviewTest):
    def setUp(self):
        super().setUp()
        self.victim = None
        self.forge = servers.HttpServer(self.relay)
        self.forge.name = "gitea"
        self.addCleanup(self.forge.close)
        self.gitea = gitea.Gitea(self.forge.url)
        self.addCleanup(self.gitea.close)
        self.gitea.start()
        self.ask = self.gitea.ask
        self.ask("POST", "user/repos", name="cc")
        self.push("main", "maintainer")
        wait_until(lambda: not self.ask("GET", REPO)["empty"], pause=0.3)
        self.ask("POST", f"{REPO}/forks", user="stranger", name="cc")
        self.ask("PUT", f"{REPO}/collaborators/bot", permission="write")
        self.label_id = self.ask("POST", f"{REPO}/labels", name="perf", color="#000000")["id"]
        self.secret = self.ask("POST", "users/bot/tokens", user="bot", name="bisect",
                               scopes=["write:repository", "write:issue"])["sha1"]
        self.token.write_text(self.secret)
        component = {"name": "cc", "repo": f"{self.gitea.url}/maintainer/cc.git",
                     "build": 'cp costs "$BISECT_PREFIX"'}
        self.write_reviews({"components": [component]}, project="maintainer/cc",
                           trusted=not can_confine())

    def relay(self, method, path, headers, body):
        connection = http.client.HTTPConnection(self.gitea.url.removeprefix("http://"))
        connection.request(method, path, body, dict(headers))
        reply = connection.getresponse()
        answer = reply.status, {name: value for name, value in reply.getheaders()
                                if name in ("Link", "Content-Type")}, reply.read()
        connection.close()
        if not (self.victim and method == "POST" and path.endswith("/comments")):
            return answer
        # Gitea has the comment, and whoever sent it will never know.
        workers = [each["pid"] for each in self.bisect_json("status")["work"] if each["pid"]]
        for pid in self.victim.pid, *workers:
            os.kill(pid, signal.SIGKILL)
        self.victim = None
        return None

    def push(self, branch, user="stranger"):
        self.git("push", "-q", self.gitea.remote(user), branch, stderr=subprocess.DEVNULL)

    def open(self, branch):
        self.push(branch)
        return self.ask("POST", f"{REPO}/pulls", user="stranger", head=f"stranger:{branch}",
                        base="main", title=branch)["number"]

    def await_push(self, number, head):
        wait_until(lambda: any(event["type"] == "pull_push" and head in event["body"] for event
                               in self.ask("GET", f"{REPO}/issues/{number}/timeline") or []), 0.3)

    def label(self, number):
        self.ask("DELETE", f"{REPO}/issues/{number}/labels/{self.label_id}")
        self.ask("POST", f"{REPO}/issues/{number}/labels", labels=[self.label_id])

    def state_of(self, commit):
        statuses = self.ask("GET", f"{REPO}/commits/{commit}/status")["statuses"]
        return statuses[0]["status"] if statuses else None

    def comments(self, number):
        return [each["body"] for each in self.ask("GET", f"{REPO}/issues/{number}/comments")
                if each["user"]["login"] == "bot"]

    def test_a_slow_commit_is_named_once_and_its_mending_passes(self):
        self.branch("unlabelled")
        unlabelled = self.commit("Match with care", match=2)
        self.open("unlabelled")
        self.branch("topic")
        self.commit("Tidy up")
        slow = self.commit("Scan with care, @maintainer", scan=1.5)
        head = self.commit("Tidy up again")
        number = self.open("topic")
        self.await_push(number, head)
        self.label(number)
        for text in "One", "Two":
            self.ask("POST", f"{REPO}/issues/{number}/comments", user="stranger", body=text)

        daemon = self.victim = self.start_daemon()
        self.assertEqual(daemon.wait(timeout=180), -signal.SIGKILL)
        self.assertEqual(len(self.comments(number)), 1)
        self.follow()
        self.assertGreater(self.outbox()["waiting"], 0)
        self.bisect("resend")
        self.follow()
        self.assertEqual((self.outbox()["waiting"], self.outbox()["failed"]), (0, 0))
        comment, = self.comments(number)
        self.assertIn(f"- {slow} `Scan with care", comment)
        self.assertEqual(self.state_of(head), "failure")

        mended = self.commit("Scan as before", scan=1 / 1.5)
        self.push("topic")
        self.follow()
        self.await_push(number, mended)
        self.follow()
        self.assertEqual((self.state_of(mended), self.was_fetched(mended)), ("pending", False))
        self.label(number)
        self.follow()
        self.assertEqual(self.state_of(mended), "success")
        self.assertEqual(["No regression" in each for each in self.comments(number)], [False, True])
        self.assertEqual((self.state_of(unlabelled), self.was_fetched(unlabelled)), (None, False))
        self.assert_token_is_nowhere(self.log.read_text(), token=self.secret)


if __name__ == "__main__":
    if not gitea.PROGRAM:
        print("skipped: there is no gitea in $PATH, and $GITEA names none")
        sys.exit(77)
    unittest.main()
