"""The JSON Schema and the reader accept the same job files."""

import copy
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    from jsonschema import Draft202012Validator
except ImportError:
    print("skipped: python3-jsonschema is not installed")
    sys.exit(77)

SOURCE = Path(os.environ.get("BISECT_SOURCE", Path(__file__).resolve().parents[2]))
BISECT = os.environ.get("BISECT", str(SOURCE / "build" / "bisect"))
SCHEMA = json.loads((SOURCE / "docs" / "job.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)

JOB = {
    "name": "j",
    "components": [{"name": "cc", "repo": "missing", "build": "make"}],
    "benchmarks": [{"name": "b", "build": "make", "run": "./b"}],
    "boards": [{"name": "here"}],
    "mail": {"dry_run": True, "from": "ci@example.org", "to": "list@example.org"},
}
REVIEWS = {"forge": "gitea", "url": "http://127.0.0.1:1", "project": "a/b", "token_env": "UNSET"}
MISSING = object()

# A place in the job, values that are right there, and values that are wrong.
CASES = [
    ("name", ["a b", "é"], [MISSING, "", ".a", "a/b", 1, "a" * 101]),
    ("comment", ["text", ["a", "b"]], []),
    ("unknown", [], [1]),
    ("flags", [], [None]),
    ("benchmarks.0.verify", [], [None]),
    ("benchmark_defaults", [{"run": "a"}], [[], {"rnu": "a"}]),
    ("matrix", [{"O2": {"env": {"A": "1"}}}], [{}, {"a/b": {}}, {"a": 1}, {"a": {"name": "b"}}]),
    ("benchmarks.0.build", [], [MISSING]),
    ("metric", ["size"], ["speed"]),
    ("env", [{"A_1": ""}], [{"1A": ""}, {"A": 1}, ["A=1"]]),
    ("cache_limit", [0, "0G", "1.5 GiB"], [-1, "20", "20 apples"]),
    ("thresholds.function", [0.5, "150%"], [0, 10, "0%", "10"]),
    ("time_limits.build", [0.5, "2h"], [0, "2 weeks", 1e9]),
    ("builders.count", [256], [0, 257, 1.5, "2"]),
    ("watch.stall", [0, "1d"], [False]),
    ("components", [], [[], {}]),
    ("components.0.repo", ["../elsewhere"], ["-x", "https://u:p@example.org/r"]),
    ("components.0.commit_url", ["https://example.org/{commit}"], ["https://example.org/"]),
    ("benchmarks.0.run", [["a", "b"]], [MISSING, " ", [1]]),
    ("benchmarks.0.warmup", [True, "a"], [1]),
    ("benchmarks.0.event", ["r1F"], ["cylces"]),
    ("benchmarks.0.artifacts", ["*.s", "a..b"], ["../a", "/a"]),
    ("boards.0.cpus", ["2-3,6"], [3, "a"]),
    ("boards.0.ssh_options", [], [["-v"]]),
    ("boards.0", [{"name": "a", "slurm": {}}], [{"name": "a", "ssh": "a", "exec": "a"}]),
    ("mail.dry_run", [], [MISSING, False]),
    ("mail.from", ["CI <ci@example.org>"], ["ci", "a@example.org, b@example.org"]),
    ("mail.user", [], ["without a password"]),
    ("mail.format", ["text"], ["plain"]),
    ("mail.size_limit", ["100K"], ["big"]),
    ("mail.ehlo_name", ["ci.example.org"], ["a b"]),
    ("webhook", [{"url_env": "U", "format": "teams"}], [{"url_env": "U", "format": "irc"}]),
    ("reviews", [REVIEWS, {**REVIEWS, "project": "a/b/c", "label": "run perf", "trusted": True}],
     [{}, {**REVIEWS, "forge": "svn"}, {**REVIEWS, "project": "cc"}, {**REVIEWS, "label": "a,b"},
      {**REVIEWS, "token_file": "t"}]),
    ("webhook", [{"url_env": "U"}], [{}, {"url_env": "U", "url_file": "u"}]),
]


# Whole files beside JOB, which is base.json: right ones, and wrong ones.
BASE = {"extends": "base.json"}
RIGHT_FILES = [
    {**BASE, "mail": {"to": "other@example.org"}, "env": {"A": None}, "metric": None},
    {**BASE, "mail": None, "boards": None, "watch": {"anchor": None, "poll": None}},
    {**BASE, "mail": {"dry_run": None, "smtp": None, "sendmail": "sendmail"}},
    {**BASE, "matrix": {"O2": {"env": {"A": None}, "flags": None}, "O3": None}},
    {**JOB, "mail": {"dry_run": True}, "matrix": {"O2": {"mail": JOB["mail"]}}},
    {**JOB, "benchmark_defaults": {"build": "make", "run": "./b", "period": 1000},
     "benchmarks": [{"name": "b", "period": None, "profile": "out"}]},
]
WRONG_FILES = [
    {"extends": None},
    {**BASE, "mail": {"to": "nobody"}},
    {**BASE, "ignore": [None]},
    {**BASE, "benchmarks": [None]},
    {**BASE, "boards": [{"name": "a", "ssh": None}]},
]


def vary(place, value):
    job = node = copy.deepcopy(JOB)
    *parents, last = [int(key) if key.isdigit() else key for key in place.split(".")]
    for key in parents:
        node = node[key] if isinstance(key, int) else node.setdefault(key, {})
    if value is MISSING:
        del node[last]
    else:
        node[last] = value
    return job


def reader_accepts(job):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "base.json").write_text(json.dumps(JOB))
        Path(folder, "job.json").write_text(json.dumps(job))
        # No board has this name, so none is visited.
        command = [BISECT, "doctor", "job.json", "--json", "--state=state", "--board=none"]
        output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout
    return all(check["subject"] != "job" for check in json.loads(output)["checks"])


class Schema(unittest.TestCase):
    def test_it_is_a_valid_schema(self):
        Draft202012Validator.check_schema(SCHEMA)

    def check(self, job, expected):
        self.assertEqual(VALIDATOR.is_valid(job), expected)
        self.assertEqual(reader_accepts(job), expected)

    def test_it_agrees_with_the_reader(self):
        for place, right, wrong in CASES:
            for value, expected in [(v, True) for v in right] + [(v, False) for v in wrong]:
                with self.subTest(place=place, value=value):
                    self.check(vary(place, value), expected)

    def test_a_null_or_part_of_a_section_is_right_where_it_is_merged(self):
        for job in RIGHT_FILES + WRONG_FILES:
            with self.subTest(job=job):
                self.check(job, job in RIGHT_FILES)

    def test_the_shipped_jobs_follow_it(self):
        paths = list((SOURCE / "jobs").glob("*.json"))
        self.assertTrue(paths)
        for path in paths:
            VALIDATOR.validate(json.loads(path.read_text()))


unittest.main()
