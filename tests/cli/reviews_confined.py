"""What a pull request's code can reach. All that it reaches for belongs to the test."""

import os
import shutil
import unittest

import forges
from reviewing import ReviewTest, can_confine

# Prints a word for each thing that it could do.
PRY = """
attempt() {{ if (eval "$2") >/dev/null 2>&1; then echo "$1"; fi; }}
attempt token 'grep -q secret {folder}/token'
attempt variable 'env | grep -q private-value || grep -q private-value /proc/1/environ'
attempt database 'grep -q SQLite {state}/bisect.db'
attempt network 'curl -q --noproxy "*" {url}/pry'
attempt cache 'for entry in {state}/prefixes/*; do touch -c $entry; test -f $entry/entry.json &&
    touch $entry/entry.json || exit; done'
attempt payloads 'for entry in {state}/payloads/*; do touch $entry/code.json || exit; done'
attempt checkouts 'touch {state}/builders/0/trees/*/finished -ch && ls {state}/builders/0/jobs/*'
attempt mirror 'for entry in {state}/mirrors/*.git; do touch $entry/objects/mark || exit; done'
attempt ccache 'touch {folder}/ccache/mark'
attempt board 'touch {folder}/board/mark'
attempt readable 'cat {folder}/ccache/entry'
"""
EVERYTHING = {"token", "variable", "database", "network", "cache", "payloads", "checkouts",
              "mirror", "ccache", "board", "readable"}
BUILD = 'cp costs pry "$BISECT_PREFIX" && sh pry >"$BISECT_PREFIX/by-component"'


class Case(ReviewTest):
    def setUp(self):
        super().setUp()
        self.start_forge(forges.GitHub)
        self.env["PRIVATE"] = "private-value"
        (self.folder / "ccache").mkdir()
        (self.folder / "ccache" / "entry").touch()
        (self.repo / "pry").touch()
        self.commit("Add a script")
        self.job = {
            "components": [{"name": "cc", "repo": str(self.repo), "branch": "main",
                            "build": BUILD}],
            "benchmarks": [{
                "name": "regex", "build": 'cp "$BISECT_PREFIX"/* . && sh pry >by-benchmark',
                "run": "sh pry | sed 's/.*/by_run_& 1/' | cat costs - >folded",
                "profile": "folded"}]}

    def propose(self, script, **factors):
        self.branch("topic")
        (self.repo / "pry").write_text(script)
        self.head = self.commit("Pry", **factors)
        self.pull = self.forge.open(self.head)
        self.forge.label(self.pull)

    def review(self):
        self.follow()
        return self.forge.statuses[self.head]["state"]

    def kept(self):
        return {path: path.lstat().st_ctime_ns for folder in ("prefixes", "builders/0", "payloads")
                for path in (self.state / folder).rglob("*")}

    def pry(self, **keys):
        """Gives what the component's build, the benchmark's and the run could do."""
        self.write_reviews(self.job, **keys)
        self.commit("Fill the cache", emit=1.001)
        self.bisect("run", self.jobs["cc-O2"], "--good", "main~1", "--bad", "main")
        self.follow()
        self.before = self.kept()
        self.propose(PRY.format(folder=self.folder, state=self.state, url=self.forge.url))
        self.review()
        payload, = {path.parent for path in self.state.glob("payloads/*/files/pry")
                    if path.stat().st_size}
        runs = self.sql("SELECT substr(name, 8) FROM function WHERE name GLOB 'by_run_*'")
        return [set((payload / "by-component").read_text().split()),
                set((payload / "by-benchmark").read_text().split()), {word for word, in runs}]


class Unconfined(Case):
    def test_a_trusted_pull_request_reaches_everything(self):
        # Which shows that each attempt can succeed.
        self.assertEqual(self.pry(trusted=True), [EVERYTHING] * 3)

    def test_without_bubblewrap_reviews_are_refused(self):
        tools = self.folder / "bin"
        tools.mkdir()
        for name in "git", "git-upload-pack", "sh", "cp":
            (tools / name).symlink_to(shutil.which(name))
        self.env["PATH"] = str(tools)
        self.write_reviews(self.job)
        self.propose("")
        self.assertRegex(self.follow(status=2), 'are refused: bubblewrap.*"trusted": true')
        self.assertEqual(self.forge.statuses[self.head]["state"], "error")
        self.assertFalse(self.was_fetched(self.head))


@unittest.skipUnless(can_confine(), "bubblewrap is not installed, or may not make namespaces")
class Confined(Case):
    def test_a_pull_request_can_neither_read_the_token_nor_change_the_cache(self):
        # The token and the state folder lie within what is readable, and stay hidden.
        self.assertEqual(self.pry(readable=["."]), [{"readable"}] * 3)
        now = self.kept()
        self.assertTrue(any("prefixes" in path.parts for path in self.before))
        self.assertEqual({path: now.get(path) for path in self.before}, self.before)
        added = now.keys() - self.before
        self.assertEqual({path.relative_to(self.state).parts[0] for path in added}, {"payloads"})
        self.assertEqual(os.listdir(self.state / "builders" / "0-confined"), [])
        self.assertFalse(any("pry" in path for _, path, _ in self.forge.requests))
        self.assert_token_is_nowhere()

    def test_a_link_brings_no_file_from_outside_into_a_payload(self):
        self.job["benchmarks"][0].update(
            build='cp "$BISECT_PREFIX/costs" . && sh "$BISECT_PREFIX/pry"', run="cp costs folded")
        self.write_reviews(self.job)
        self.propose(f'cd "$BISECT_PREFIX" && ln -sfn {self.folder} out && cd - && '
                     'ln -sf "$BISECT_PREFIX/out/token" "$BISECT_PREFIX/costs" .', scan=1.5)
        self.assertEqual(self.review(), "failure")
        self.assertEqual({(path.name, path.is_symlink())
                          for path in self.state.glob("payloads/*/files/*")},
                         {("costs", False), ("token", True)})

    def test_a_finding_is_reproduced_in_confinement_too(self):
        self.write_reviews(self.job)
        self.propose(f"touch {self.folder}/ccache/mark 2>/dev/null; true", scan=1.5)
        self.assertEqual(self.review(), "failure")
        builds = self.sql("SELECT count(*) FROM build")
        self.bisect("reproduce", self.head, status=1)
        self.assertGreater(self.sql("SELECT count(*) FROM build"), builds)
        self.assertEqual(os.listdir(self.folder / "ccache"), ["entry"])

    def test_a_changed_submodule_is_not_fetched(self):
        self.write_reviews(self.job)
        self.branch("topic")
        (self.repo / ".gitmodules").write_text(
            f'[submodule "a"]\n\tpath = a\n\turl = {self.folder}/private.git\n')
        self.commit("Add a submodule")
        (self.repo / ".gitmodules").unlink()
        self.head = self.commit("Remove it")
        self.forge.label(pull := self.forge.open(self.head))
        self.assertEqual(self.review(), "error")
        self.assertIn("changes a submodule", pull.comments[0]["body"])

    def test_builds_see_their_sources_and_history_and_are_timed_in_confinement(self):
        (self.folder / "recipe").write_text(f"git log -1 && {BUILD}")
        self.job["components"][0]["build"] = 'sh "$BISECT_JOB_DIR/recipe"'
        self.job.update(thresholds={"build_time": "1000%"}, budget={"runs": 12})
        self.job["benchmarks"][0].update(
            build='sh "$BISECT_PREFIX/pry" && cp "$BISECT_PREFIX/costs" .', run="cp costs folded")
        self.write_reviews(self.job)
        self.propose(f"! test -e {self.folder}/ccache/entry")
        self.review()
        self.assertEqual(self.sql("SELECT DISTINCT outcome FROM run JOIN board ON board.id = board"
                                  " WHERE name = '(builder)'"), [("ok",)])


if __name__ == "__main__":
    unittest.main(verbosity=2)
