"""Each export, read back by another program's reader."""

import csv
import datetime
import io
import json
import re
import shutil
import subprocess
import unittest
import urllib.parse
import xml.etree.ElementTree

from service import ServiceTest

FORMULA = '=HYPERLINK("x","y")'
NTS_METRICS = {"compile_time", "compile_status", "execution_time", "execution_status", "score",
               "mem_bytes", "hash", "hash_status", "code_size"}


class ExportTest(ServiceTest):
    def export(self, *arguments, **options):
        return self.bisect("export", *arguments, **options).stdout.decode()

    def rows(self, *arguments):
        text = self.export(*arguments)
        self.assertEqual(text.count("\n"), text.count("\r\n"))
        return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))

    def pprof(self, *arguments):
        """The flat and cumulative columns of `pprof -top`, by function."""
        pprof = ["pprof"] if shutil.which("pprof") else ["go", "tool", "pprof"]
        if not shutil.which(pprof[0]):
            self.skipTest("neither pprof nor Go is installed")
        self.export("pprof", *arguments, "-o", "profile.pb.gz")
        top = subprocess.run([*pprof, "-top", "-symbolize=none", "profile.pb.gz"], check=True,
                             cwd=self.folder, env=dict(self.env, HOME=str(self.folder)),
                             stdout=subprocess.PIPE, text=True).stdout
        rows = re.findall(r"^ *\S+ +([\d.]+)% +\S+% +\S+ +([\d.]+)% +(.+)$", top, re.MULTILINE)
        return {name: (float(flat), float(cumulative)) for flat, cumulative, name in rows}


class OfAFile(ExportTest):
    STACKS = "main 10\nmain;parse 30\nmain;parse;memcpy 60\n"

    def setUp(self):
        super().setUp()
        (self.folder / "stacks").write_text(self.STACKS)

    def test_pprof_reads_self_and_inclusive_cost(self):
        self.assertEqual(self.pprof("stacks"),
                         {"memcpy": (60, 60), "parse": (30, 90), "main": (10, 100)})

    def test_folded_stacks_come_back_from_standard_input(self):
        self.assertEqual(self.export("folded", "-", input=self.STACKS.encode()), self.STACKS)
        self.assertFalse(self.state.exists())

    def test_csv_has_self_and_inclusive_shares(self):
        self.assertEqual([(row["function"], row["share"], row["inclusive_share"])
                          for row in self.rows("csv", "stacks")],
                         [("memcpy", "0.6", "0.6"), ("parse", "0.3", "0.9"), ("main", "0.1", "1")])

    def test_mistakes_are_named_and_spare_an_earlier_export(self):
        self.assert_refused("is not a format", "export", "xls")
        self.assert_refused("missing.data", "export", "folded", "missing.data", "-o", "stacks")
        self.assert_refused("has no event", "export", "folded", "stacks", "--event", "cycles")
        self.assert_refused("--board does not apply", "export", "csv", "stacks", "--board", "a")
        self.assert_refused("has no measurements of commit abcd", "export", "pprof", "abcd")
        self.assert_refused("No space left", "export", "folded", "stacks", "-o", "/dev/full")
        self.assertEqual((self.folder / "stacks").read_text(), self.STACKS)
        self.assertEqual(list(self.folder.glob("*.part")), [])


class OfAHunt(ExportTest):
    def setUp(self):
        super().setUp()
        self.costs = {"match": 700000, FORMULA: 200000, "find_class": 99000, "cold": 1000}
        self.good = self.commit("Add a function")
        self.culprit = self.commit("@SUM(A1) <b>|`x`", find_class=1.3)
        self.write_job()
        self.hunt("--junit", "junit.xml", "--markdown", "summary.md", good=self.good)

    def test_csv_has_every_count_and_no_formula(self):
        rows = self.rows("csv", self.good[:8])
        self.assertEqual({(row["function"], row["samples"], row["share"]) for row in rows},
                         {("match", "700000", "0.7"), ("'" + FORMULA, "200000", "0.2"),
                          ("find_class", "99000", "0.099"), ("cold", "1000", "0.001")})
        history = self.rows("csv", "--function", "find_class")
        self.assertEqual([len(history)], list(self.sql("SELECT count(*) FROM run")[0]))
        self.assertEqual((history[-1]["commit"], history[-1]["samples"]), (self.culprit, "128700"))
        finding, = self.rows("findings")
        self.assertEqual((finding["first_bad"], finding["subject"][:5]), (self.culprit, "'@SUM"))
        self.assertAlmostEqual(float(finding["change"]), 0.3, delta=0.01)

    def test_a_commit_with_an_equal_payload_has_the_same_profile(self):
        same = self.commit("Mend a comment")
        self.hunt(good=self.culprit, status=0)
        self.assertEqual(self.export("folded", same), self.export("folded", self.culprit))
        self.assertEqual(self.pprof(self.good)["match"], (70, 70))

    def test_an_lnt_report_keeps_to_the_nts_schema_and_sorts_by_history(self):
        old, new = json.loads(self.export("lnt", self.good)), json.loads(self.export("lnt"))
        self.assertEqual((old["format_version"], new["run"]["commit"]), ("2", self.culprit))
        self.assertEqual(old["machine"], new["machine"])
        self.assertLess(*[list(map(int, report["run"]["llvm_project_revision"].split(".")))
                          for report in (old, new)])
        datetime.datetime.strptime(old["run"]["start_time"], "%Y-%m-%dT%H:%M:%S")
        tests = {test.pop("name"): test for test in old["tests"]}
        self.assertEqual(set(tests),
                         {"regex", "regex/match", "regex/find_class", "regex/" + FORMULA})
        self.assertLessEqual(set().union(*tests.values()), NTS_METRICS)
        self.assertAlmostEqual(sum(tests["regex/match"]["execution_time"]) /
                               sum(tests["regex"]["execution_time"]), 0.7)

    def test_lnt_reports_are_submitted_as_its_own_client_does(self):
        lnt = self.web_server()
        url = lnt.url + "/db_default/v4/nts/submitRun"
        lnt.reply = b'{"success": true, "error": null, "result_url": "http://lnt.example.org/1"}'
        self.assertEqual(self.export("lnt", "--all", "--submit", url),
                         "http://lnt.example.org/1\n" * 2)
        forms = [urllib.parse.parse_qs(body.decode()) for _, _, body in lnt.posts]
        self.assertEqual([json.loads(form["input_data"][0])["run"]["commit"] for form in forms],
                         [self.good, self.culprit])
        self.assertEqual(forms[0]["merge"], ["replace"])
        lnt.status, lnt.reply = 400, b'{"success": false, "error": "import failure: why"}'
        self.assert_refused("import failure: why", "export", "lnt", "--submit", url)
        lnt.status, lnt.reply = 200, b"<html>Log in</html>"
        self.assert_refused("is not LNT's", "export", "lnt", "--submit", url)

    def test_a_run_leaves_junit_and_markdown_whatever_its_end(self):
        def case():
            suite, = xml.etree.ElementTree.parse(self.folder / "junit.xml").getroot()
            return suite.get("failures"), suite.get("errors"), suite.find("testcase")

        failures, _, regex = case()
        self.assertEqual((failures, regex.get("classname"), regex.get("name")),
                         ("1", "cc-O2", "regex"))
        self.assertIn("@SUM(A1) <b>", regex.find("failure").text)
        self.assertIn("`` @SUM(A1) <b>|`x` ``", (self.folder / "summary.md").read_text())

        self.commit("Mend a comment")
        self.hunt("--junit", "junit.xml", good=self.culprit, status=0)
        self.assertEqual(case()[:2], ("0", "0"))
        self.hunt("--junit", "junit.xml", "--markdown", "summary.md", good="no-such-tag", status=2)
        self.assertIn("no-such-tag", case()[2].find("error").get("message"))
        self.assertIn("no-such-tag", (self.folder / "summary.md").read_text())


if __name__ == "__main__":
    unittest.main()
