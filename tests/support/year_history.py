"""A project's history, drawn at random, and the truth about it.

Each regression is a file in slow/ that multiplies one function's cost. A function changes at most
once between two moments at which all is judged, since changes that cancel out cannot be seen.
"""

import dataclasses
import subprocess

BENCHMARKS = ("a", "b")
FUNCTIONS = [f"{benchmark}.f{number}" for benchmark in BENCHMARKS for number in range(8)]
FACTORS = (1.25, 1.7)


@dataclasses.dataclass(eq=False)
class Change:
    """What a commit does. A rebase gives it another id."""
    subject: str
    author: str
    files: dict
    function: str = None
    factor: float = None  # of a regression
    mends: "Change" = None
    says_so: bool = False  # in the words of `git revert`
    ids: list = dataclasses.field(default_factory=list)


class History:
    def __init__(self, repo, random):
        self.repo, self.random = repo, random
        self.line, self.all, self.touched = [], [], set()
        self.clock = 1700000000
        self.broken = None
        self.add("Start", {"slow/none": "", "stamp": "0", "builds/a": "", "builds/b": ""})

    def write(self, change):
        self.clock += 3600
        message = change.subject + "\n"
        if change.says_so:
            message += f"\nThis reverts commit {change.mends.ids[-1]}.\n"
        stream = (f"commit refs/heads/main\nmark :1\n"
                  f"author Someone <{change.author}> {self.clock} +0000\n"
                  f"committer Someone <committer@example.org> {self.clock} +0000\n"
                  f"data {len(message)}\n{message}")
        stream += f"from {self.line[-1].ids[-1]}\n" if self.line else "deleteall\n"
        for path, text in change.files.items():
            stream += (f"D {path}\n" if text is None
                       else f"M 644 inline {path}\ndata {len(text) + 1}\n{text}\n")
        change.ids.append(subprocess.run(
            ["git", "-C", self.repo, "fast-import", "--quiet", "--force"], check=True, text=True,
            input=stream + "\nget-mark :1\n", stdout=subprocess.PIPE).stdout.strip())
        self.line.append(change)
        self.touched.add(change.function)

    def add(self, subject, files, **truth):
        number = len(self.all)
        change = Change(f"{subject} ({number})", f"author{number}@example.org", files, **truth)
        self.all.append(change)
        self.write(change)
        return change

    def fix_of(self, regression):
        return next((change for change in self.line if change.mends is regression), None)

    def lasting(self):
        return [change for change in self.line if change.factor and not self.fix_of(change)]

    def may_touch(self, function):
        return function not in self.touched and not (self.broken and function.startswith("b"))

    def regress(self):
        """Two regressions of one function differ in size, so that a fix tells which it mends."""
        taken = [(change.function, change.factor) for change in self.lasting()]
        free = [(function, factor) for function in FUNCTIONS for factor in FACTORS
                if self.may_touch(function) and (function, factor) not in taken]
        if free:
            function, factor = self.random.choice(free)
            self.add(f"Slow {function}", {f"slow/{len(self.all)}": f"{function} {factor}"},
                     function=function, factor=factor)

    def mend(self):
        choice = [change for change in self.lasting() if self.may_touch(change.function)]
        if choice:
            culprit = self.random.choice(choice)
            self.add(f"Mend {culprit.function}", dict.fromkeys(culprit.files), mends=culprit,
                     function=culprit.function, says_so=self.random.random() < 0.5)

    def break_or_repair(self):
        if self.broken:
            self.add("Repair the build of b", {"builds/b": ""})
            self.broken = None
        else:
            self.broken = self.add("Break the build of b", {"builds/b": None})

    def tidy(self):
        self.add("Tidy up", {self.random.choice(["stamp", "notes", "notes"]): str(len(self.all))})

    def commit(self):
        self.random.choices([self.tidy, self.regress, self.mend], [85, 9, 6])[0]()

    def force_push(self):
        """Rebases a few commits onto a new one, and may lose one of them."""
        tail, functions = [], set()
        for _ in range(self.random.randint(1, 8)):
            last = self.line[-1]
            if last.function in functions or any(path.startswith("builds/") for path in last.files):
                break
            functions |= {last.function} - {None}
            tail.insert(0, self.line.pop())
        self.touched |= functions
        self.tidy()
        # A lost fix brings its regression back, beside any of that size that came later.
        lost = self.random.choice(tail) if tail and self.random.random() < 0.5 else None
        for change in tail:
            if change is not lost:
                self.write(change)
