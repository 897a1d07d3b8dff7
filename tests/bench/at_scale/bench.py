"""What the parts of the benchmark share."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

YEAR_2015 = 1420070400


@dataclass
class Bench:
    build: Path
    folder: Path
    divisor: int
    misses: int = 0

    def empty(self):
        shutil.rmtree(self.folder)
        self.folder.mkdir()

    def command(self, state, *arguments):
        return [self.build / "bisect", "--state", state, *arguments]

    def bisect(self, state, *arguments):
        subprocess.run(self.command(state, "--quiet", *arguments), check=True,
                       stdout=subprocess.DEVNULL)

    @contextlib.contextmanager
    def serving(self, state, *arguments, **pipes):
        process = subprocess.Popen(self.command(state, *arguments), **pipes)
        try:
            yield process
        finally:
            process.terminate()
            process.wait()

    def job(self, benchmarks, runs=None, **more):
        """Its benchmarks are the files of the repository, which hold folded stacks."""
        runs = runs or ["cp costs OUT"] * len(benchmarks)
        job = {"name": "spec",
               "components": [{"name": "cc", "repo": "repo", "branch": "main",
                               "build": 'cp b* "$BISECT_PREFIX"'}],
               "benchmarks": [{"name": name, "build": f'cp "$BISECT_PREFIX/{name}" costs',
                               "run": run, "profile": "OUT"}
                              for name, run in zip(benchmarks, runs)],
               "boards": [self.board(0)], "watch": {"poll": "1d", "anchor": 0},
               "mail": {"from": "ci@example.org", "to": "list@example.org", "dry_run": True},
               **more}
        (self.folder / "job.json").write_text(json.dumps(job))
        return self.folder / "job.json"

    def board(self, number):
        return {"name": f"board-{number}", "exec": ["env"],
                "work_dir": f"{self.folder}/boards/{number}",
                "lock": f"{self.folder}/board-{number}.lock"}

    def count_commits(self):
        return int(subprocess.check_output(["git", "rev-list", "--count", "--all"],
                                           cwd=self.folder / "repo"))

    def commit(self, changes):
        """Adds a commit for each {file: text}."""
        repo = self.folder / "repo"
        if not repo.exists():
            subprocess.run(["git", "init", "-q", "-b", "main", repo], check=True)
        first = self.count_commits()
        stream = ["reset refs/heads/main\nfrom refs/heads/main^0\n"] if first else []
        for number, files in enumerate(changes, first):
            stream.append(f"commit refs/heads/main\ncommitter A <a@example.org> "
                          f"{YEAR_2015 + number} +0000\ndata <<END\nChange {number}\nEND\n")
            stream += [f"M 644 inline {name}\ndata <<END\n{text}END\n"
                       for name, text in files.items()]
        subprocess.run(["git", "-C", repo, "fast-import", "--quiet"], check=True, text=True,
                       input="".join(stream))

    def judge(self, what, figures, value, most=None, least=None):
        missed = (most is not None and value > most) or (least is not None and value < least)
        target = f"at most {most}" if least is None else f"at least {least}"
        self.misses += missed
        print(f"  {what:34}{figures:46}{value:7.2f}  {target}{'  MISSED' * missed}", flush=True)


def stacks(costs):
    return "".join(f"{name} {samples}\n" for name, samples in costs.items())


def ask(state, sql):
    with contextlib.closing(sqlite3.connect(state / "bisect.db", timeout=60)) as database:
        answer = database.execute(sql).fetchall()[0][0]
        database.commit()
        return answer


def wait_until(condition, process, pause=0.05):
    while not condition():
        if process.poll() is not None:
            raise SystemExit(f"bisect ended with status {process.returncode}")
        time.sleep(pause)


def is_at_rest(state):
    return not ask(state, """SELECT (SELECT count(*) FROM attempt) + (SELECT count(*) FROM news)
        + (SELECT count(*) FROM hunt WHERE state IN ('running', 'concluded'))
        + (SELECT count(*) FROM watch WHERE requested OR hunt)""")


def ring(state):
    with open(state / "work/wake", "r+b", buffering=0) as bell:
        bell.write(b"\0")


def processor_seconds(process):
    """Of its threads, without its children."""
    tasks = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def status_field(process, name):
    for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
        if line.startswith(name + ":"):
            return line.split()[1]
    raise KeyError(name)
