"""Every line of tests/fixtures/interface-1.txt, which version 1.0.0 gave, must still be true.

A line is one fact: an option, a job key, an exit status, a JSON member with its type, a column of a
view, a route or a metric. For a release, run this with RECORD=FILE, and keep that file as it is.
"""

import json
import os
import re
import subprocess
import unittest
import urllib.request

from released_state import ReleasedState
from service import BISECT, SOURCE

TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number",
         float: "number"}


def members(value, path):
    yield path
    if value is not None:
        yield f"{path} is {TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, member in value.items():
            yield from members(member, f"{path}.{key}")
    for element in value if isinstance(value, list) else []:
        yield from members(element, f"{path}[]")


def job_keys(schema, node, path, entered=()):
    """`entered` holds the definitions above this node, since one may refer to itself."""
    if "$ref" in node and node["$ref"] not in entered:
        yield from job_keys(schema, schema["$defs"][node["$ref"].split("/")[-1]], path,
                            (*entered, node["$ref"]))
    yield from (f"{path} may be {word}" for word in node.get("enum", []))
    for key, inner in node.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from job_keys(schema, inner, f"{path}.{key}", entered)
    if "items" in node:
        yield from job_keys(schema, node["items"], f"{path}[]", entered)
    for inner in node.get("anyOf", []) + node.get("oneOf", []) + node.get("allOf", []):
        yield from job_keys(schema, inner, path, entered)


class ReleasedInterface(ReleasedState):
    def hold_to(self, topic, facts):
        facts = {f"{topic} {fact}" for fact in facts}
        if "RECORD" in os.environ:
            with open(os.environ["RECORD"], "a") as file:
                # That a member has a type says that it is there.
                typed = {fact.split(" is ")[0] for fact in facts if " is " in fact}
                file.writelines(f"{fact}\n" for fact in sorted(facts - typed))
            return
        lines = (SOURCE / "tests/fixtures/interface-1.txt").read_text().splitlines()
        released = {line for line in lines if line.startswith(f"{topic} ")}
        self.assertTrue(released)
        self.assertFalse(released - facts, "\n" + "\n".join(sorted(released - facts)))

    def ask(self, label, name, *arguments):
        done = subprocess.run(self.command(name, "--json", *arguments), env=self.env,
                              cwd=self.folder, capture_output=True, timeout=600)
        yield f"{label}: exits {done.returncode}"
        self.assertTrue(done.stdout, f"{label} exits {done.returncode}: {done.stderr}")
        yield from members(json.loads(done.stdout), f"{label}: ")

    def test_options(self):
        def options():
            for name in re.findall(r"^  ([a-z]+)  ", help_of(), re.M):
                for short, long in re.findall(r"^  (?:(-\w), )?(--[\w-]+=?)", help_of(name), re.M):
                    yield from {f"{name} {long}", f"{name} {long} {short}".strip()}

        def help_of(*command):
            return subprocess.check_output([BISECT, *command, "--help"], text=True)

        self.hold_to("option", options())

    def test_job_keys(self):
        """tests/unit/job_schema.c holds the reader of job files to the schema."""
        schema = json.loads((SOURCE / "docs/job.schema.json").read_text())
        self.hold_to("key", job_keys(schema, schema, ""))

    def test_views(self):
        self.unpack()
        self.bisect("status")
        self.hold_to("view", [" ".join(map(str, row)) for row in self.sql(
            "SELECT view.name, cid, field.name FROM sqlite_schema AS view,"
            " pragma_table_info(view.name) AS field WHERE view.type = 'view'")])

    def test_commands(self):
        self.unpack()
        job, sha = self.jobs["cc-O2"], self.reported
        (self.folder / "fix.patch").write_text(self.git("diff", sha, self.first) + "\n")
        for name, cost in [("a", 10000), ("b", 20000)]:
            (self.folder / name).write_text(f"main;f {cost}\nmain;g 90000\nmain;h 90000\n")
        (self.folder / "f.c").write_text("int f(void) { return 1; }\n")
        subprocess.run(["cc", "-shared", "f.c", "-o", "f.so"], cwd=self.folder, check=True)
        faster = self.commit("Emit less", emit=0.5)
        questions = {
            "status": [], "list": [], "show": [sha], "triage": [sha, "acknowledged", "-m", "why"],
            "top commit": [sha, "--job", "cc-O2"], "top file": ["a", "--inclusive"],
            "top callers": ["a", "--callers", "f"], "diff files": ["a", "b", "--all"],
            "diff commits": [self.first, sha, "--job", "cc-O2"],
            "export": ["csv", "-o", "counts.csv"], "symbols": ["f.so"],
            "import": ["a", "--job", job, "--commit", self.first, "--benchmark", "regex"],
            "cancel": ["5", "6"], "run slower": [job, "--good", self.first, "--bad", sha],
            "run faster": [job, "--good", self.tip, "--bad", faster],
            "run mistaken": [job, "--good", "nowhere"],
            "reproduce": [sha, "--job", "cc-O2", "--fix", "fix.patch"],
            "submit range": [job, "--good", sha], "submit look": [job],
            "init": ["new.json", "--repo", self.repo], "doctor": [self.jobs["cc-Os"]],
            "backup": ["copy.db"], "gc": ["--all"]}
        facts = {fact for label, arguments in questions.items()
                 for fact in self.ask(label, label.split()[0], *arguments)}
        # What the doctor finds depends on the machine.
        self.hold_to("json", {fact for fact in facts if not re.match(
            r"doctor: (exits|.*remedy is)|status: .work\[\].pid is", fact)})

    def test_routes(self):
        self.unpack()
        server = subprocess.Popen(self.command("web", "--json", "--listen", "127.0.0.1:0"),
                                  env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        greeting = b""
        while b"}" not in greeting and server.poll() is None:
            greeting += server.stdout.readline()
        site = json.loads(greeting)["url"]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        facts = set()

        def get(path):
            with opener.open(site + path.format(good=self.first, bad=self.reported)) as reply:
                facts.add(f"/{path}: {reply.headers.get_content_type()}")
                return reply.read()

        history = "history?job=cc-O2&benchmark=regex"
        for path in ["", "findings", "finding/{bad}", "job/cc-O2", "hunt/1", "hunt/6", history,
                     f"{history}&function=find_class", "commit/{bad}", "search?q=in",
                     "compare?before={good}&after={bad}&job=cc-O2"]:
            get(path)
            facts.update(members(json.loads(get(f"api/v1/{path}")), f"/api/v1/{path}: "))
        get("file/reports/cc-O2/1-{bad:.12}/manifest.json")
        for name, labels in re.findall(r"^(\w+)(\{.*\})? ", get("metrics").decode(), re.M):
            facts.update(f"/metrics: {name} {label}".strip()
                         for label in ["", *re.findall(r'(\w+)="', labels)])
        self.hold_to("route", facts)


if __name__ == "__main__":
    unittest.main()
