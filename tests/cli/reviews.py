"""Reviews of pull requests, against stand-ins for GitHub and GitLab."""

import json
import re
import time
import unittest

import forges
from reviewing import DASHBOARD, ReviewTest
from service import wait_until


class Case(ReviewTest):
    kind = forges.GitHub

    def setUp(self):
        super().setUp()
        self.start_forge(self.kind)
        self.write_reviews(trusted=True)
        self.branch("topic")

    def propose(self, subject="Scan with care", **factors):
        commit = self.commit(subject, **factors)
        pull = self.forge.open(commit)
        self.forge.label(pull)
        return pull, commit

    def state_of(self, commit):
        return self.forge.statuses[commit]["state"]

    def let_the_limit_pass(self):
        for path in self.state.glob("forges/*.limit"):
            path.unlink()


class OnEachForge:
    def test_a_comment_is_new_only_when_the_verdict_changes(self):
        for _ in range(2):
            self.forge.label(self.forge.open(self.first, target="release"))
        self.commit("Tidy up")
        slow = self.commit("Scan with care", scan=1.5)
        pull, head = self.propose("Tidy up again")
        for text in "One", "Two", "Three":
            self.forge.comment(pull, text)
        said = self.follow()
        status, answer = self.forge.statuses[head], pull.comments[3]
        self.assertEqual((status["state"], status["context"]), (self.forge.failed, "bisect/cc-O2"))
        self.assertEqual(list(self.forge.statuses), [head])
        self.assertIn(slow[:12], status["description"])
        self.assertIn(f"- {slow} `Scan with care`: `scan is 50% slower", answer["body"])
        self.assertRegex(status["target_url"], rf"^{DASHBOARD}/hunt/\d+$")
        self.assertIn(status["target_url"], answer["body"])

        copy = self.forge.comment(pull, answer["body"])[1]
        head = self.commit("Say why")
        self.forge.push(pull, head)
        self.forge.label(pull)
        said += self.follow()
        self.assertEqual((self.state_of(head), len(pull.comments)), (self.forge.failed, 5))
        self.assertIn(head, answer["body"])
        self.assertNotIn(head, copy["body"])

        head = self.commit("Scan as before", scan=1 / 1.5)
        self.forge.push(pull, head)
        self.forge.label(pull)
        said += self.follow()
        self.assertEqual((self.state_of(head), len(pull.comments)), (self.forge.passed, 6))
        self.assertIn("No regression", pull.comments[5]["body"])

        self.forge.requests.clear()
        said += self.follow()
        self.assertEqual({(method, status) for method, _, status in self.forge.requests},
                         {("GET", 304)})
        self.assertTrue(any("page=2" in path for _, path, _ in self.forge.requests))
        self.assertEqual(self.bisect_json("list")["regressions"], [])
        self.assert_token_is_nowhere(said)

    def test_a_label_approves_only_the_commit_that_was_there(self):
        pull, _ = self.propose()
        later = self.commit("Slip this in")
        self.forge.push(pull, later)
        self.forge.label(pull, "bug")
        raced = self.commit("Arrive in the same second")
        self.forge.label(self.forge.open(raced), after=0)
        unlabelled = self.commit("Nobody asked")
        self.forge.open(unlabelled)
        self.follow()
        self.assertEqual({commit: self.state_of(commit) for commit in self.forge.statuses},
                         {later: "pending", raced: "pending"})
        self.assertIn("set it again", self.forge.statuses[later]["description"])
        self.assertFalse(any(map(self.was_fetched, (later, raced, unlabelled))))
        self.assertEqual(pull.comments, [])

        self.forge.unlabel(pull)
        self.follow()
        self.forge.label(pull)
        self.follow()
        self.assertEqual(self.state_of(later), self.forge.passed)
        self.assertEqual(self.outbox()["failed"], 0)

    def test_no_request_is_made_until_a_limit_has_passed(self):
        _, head = self.propose()
        used_up = {self.forge.limit_header + "Remaining": 0,
                   self.forge.limit_header + "Reset": int(time.time()) + 3000}
        for faults, self.forge.headers in (([], used_up),
                                           ([("GET", self.forge.limit_status, used_up, {})], {}),
                                           ([("GET", 429, {"Retry-After": 3000}, {})], {})):
            self.forge.faults = faults
            self.assertIn("allows no request before", self.follow(status=2))
            self.follow(status=2)
            self.assertEqual(len(self.forge.requests), 1)
            limit, = self.state.glob("forges/*.limit")
            self.assertGreater(json.loads(limit.read_text())["until"], time.time() + 2000)
            self.let_the_limit_pass()
            self.forge.requests.clear()

        self.forge.faults = [("POST", 429, {"Retry-After": 3000}, {})]
        self.follow()
        self.assertEqual(self.forge.requests[-1][2], 429)
        self.assertGreater(max(each["retry_at"] for each in self.outbox()["messages"]),
                           time.time() + 2000)
        self.let_the_limit_pass()
        self.bisect("resend")
        self.follow()
        self.assertEqual(self.state_of(head), self.forge.passed)

    def test_a_conflict_of_statuses_is_tried_again_in_order(self):
        _, head = self.propose(scan=1.5)
        self.forge.faults = [("POST .*/statuses/", 409, {}, {})]
        self.follow()
        self.bisect("resend")
        self.follow()
        self.assertEqual(self.forge.faults, [])
        self.assertEqual(self.state_of(head), self.forge.failed)
        self.assertEqual((self.outbox()["waiting"], self.outbox()["failed"]), (0, 0))


class OnGitHub(OnEachForge, Case):
    kind = forges.GitHub


class OnGitLab(OnEachForge, Case):
    kind = forges.GitLab

    def test_to_say_pending_twice_is_no_failure(self):
        pull, _ = self.propose()
        self.forge.push(pull, head := self.commit("Later"))
        self.forge.statuses[head] = {"state": "pending"}
        self.follow()
        self.assertEqual(self.forge.requests[-1][2], 400)
        self.assertEqual((self.outbox()["waiting"], self.outbox()["failed"]), (0, 0))


class OnAnyForge(Case):
    def test_the_token_goes_to_no_other_address(self):
        other = forges.GitHub()
        self.addCleanup(other.close)
        self.propose()
        self.propose()
        self.forge.link_url = other.url
        self.assertIn("another address", self.follow(status=2))
        self.forge.link_url = self.forge.url
        self.forge.faults = [("GET", 301, {"Location": f"{other.url}/api/v3/x"}, {})]
        self.assertIn("another address", self.follow(status=2))
        self.assertEqual(other.requests, [])

        self.forge.pulls.clear()
        moved = {"Location": "/api/v3/repos/tools/cc/issues?labels=perf"}
        self.forge.faults = [("GET", 301, moved, {})]
        (self.state / "forges" / "cc-O2.json").unlink()
        self.follow()

    def test_a_wrong_token_is_a_problem_that_does_not_show_it(self):
        self.token.write_text("mistaken-token\n")
        said = self.follow(status=2)
        self.assertIn("status 401", said)
        self.assertIn("check the token", self.bisect_json("status")["jobs"][0]["review_problem"])
        doctor = self.bisect("doctor", self.jobs["cc-O2"], "--board", "none", status=2)
        self.assertIn(b"check the token", doctor.stdout)
        self.assert_token_is_nowhere(said, doctor.stdout.decode(), token="mistaken-token")

    def test_a_refusal_is_quoted_in_whichever_member_it_comes(self):
        for status, reply, cause in (
                (401, {"error": "invalid_token", "error_description": "It expired"}, "It expired"),
                (400, {"error": "state is missing"}, "state is missing"),
                (400, {"message": {"ref": ["is too long"]}}, "is too long"),
                (422, {"message": "Failed", "errors": [{"field": "labels"}]}, "Failed.*labels")):
            self.forge.faults = [("GET", status, {}, reply)]
            self.assertRegex(self.follow(status=2), cause)

    def test_text_from_a_pull_request_stays_text(self):
        pull, _ = self.propose("`@maintainer\r/merge <img src=x> [a](b) #1`", scan=1.5)
        self.follow()
        body = pull.comments[0]["body"]
        self.assertIn("<img src=x>", body)
        self.assertNotRegex(body, r"@\w|\r")
        self.assertNotRegex(re.sub("`[^`\n]*`", "", body), r"maintainer|/merge|<img|\[a\]|#1")

    def test_one_that_cannot_be_tried_says_why_and_holds_up_no_other(self):
        conflicting, head = self.propose(scan=1.5)
        self.branch("other")
        self.forge.faults = [("GET .*/activity.*fix%2F2", 404, {}, {})]
        _, unknown = self.propose("From a fork that is gone")
        _, harmless = self.propose("Tidy up")
        self.git("checkout", "-q", "main")
        self.commit("Scan otherwise", scan=1.01)
        self.follow()
        self.assertEqual(self.state_of(head), self.forge.undecided)
        self.assertRegex(conflicting.comments[0]["body"], "(?s)Could not be tried.*conflict.*costs")
        self.assertIn("Cannot tell which commit", self.forge.statuses[unknown]["description"])
        self.assertEqual(self.state_of(harmless), self.forge.passed)

    def test_to_remove_the_label_ends_the_try(self):
        component = {"name": "cc", "repo": str(self.repo), "branch": "main", "build":
                     f'cp costs "$BISECT_PREFIX"; test ! -e slow || (touch {self.folder}/building; '
                     "exec sleep 1000)"}
        self.write_reviews({"components": [component]}, trusted=True, poll=0.5)
        (self.repo / "slow").touch()
        pull, head = self.propose()
        self.start_daemon()
        wait_until((self.folder / "building").exists)
        self.forge.unlabel(pull)
        wait_until(lambda: self.forge.statuses.get(head, {}).get("state") == self.forge.cancelled)
        wait_until(lambda: not self.sql("SELECT 1 FROM attempt WHERE kind = 'build'"))
        self.assertEqual(self.sql("SELECT state FROM hunt WHERE kind = 'try'"), [("cancelled",)])
        self.assertEqual(pull.comments, [])

    def test_the_job_file_is_checked(self):
        for keys, cause in (({"url": "http://git.invalid"}, "must start with https://"),
                            ({"component": "ld"}, 'no component "ld"'),
                            ({"project": "tools/../cc"}, "such as tools/cc"),
                            ({"readable": "absent"}, "No such file")):
            self.assert_refused(cause, "run", self.write_reviews(**keys), "--good", "main")


if __name__ == "__main__":
    unittest.main()
