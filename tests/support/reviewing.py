"""A job with reviews, and branches that stand for pull requests."""

import shutil
import subprocess

import forges
from service import ServiceTest

DASHBOARD = "https://perf.example.org"


def can_confine():
    return bool(shutil.which("bwrap")) and subprocess.run(
        ["bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc",
         "true"], capture_output=True).returncode == 0


class ReviewTest(ServiceTest):
    def setUp(self):
        super().setUp()
        self.token = self.folder / "token"
        self.token.write_text(forges.TOKEN + "\n")
        self.token.chmod(0o600)

    def start_forge(self, kind):
        self.forge = kind()
        self.addCleanup(self.forge.close)

    def write_reviews(self, job=None, **keys):
        reviews = {"forge": self.forge.name, "url": self.forge.url, "project": "tools/cc",
                   "token_file": "token", **keys}
        return self.write_job(reviews=reviews, dashboard=DASHBOARD, **job or {})

    def branch(self, name):
        """Later commits go there, and main stays as it is."""
        self.git("checkout", "-q", "-B", name, "main")
        self.costs = {function: int(cost) for function, cost
                      in map(str.split, (self.repo / "costs").read_text().splitlines())}

    def was_fetched(self, commit):
        return bool(self.sql("SELECT 1 FROM revision WHERE sha = ?", commit))

    def assert_token_is_nowhere(self, *texts, token=forges.TOKEN):
        files = [path for path in self.state.rglob("*") if path.is_file()]
        self.assertEqual([path for path in files if token.encode() in path.read_bytes()], [])
        self.assertNotIn(token, "".join(texts))
