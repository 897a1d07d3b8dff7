"""What a user would do instead, written from the published descriptions of two methods.

threshold  One run per commit, a 10% / 2% rule and plain bisection (Linaro's CI, 2021).
rank-test  Ten runs per commit, doubled while rank tests are unsure, then 30 fresh pairs to
           verify (Chromium's Pinpoint), applied here to every hot function.
"""

from __future__ import annotations

import math
import os
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import NormalDist, median, quantiles
from typing import Any

HOT, FUNCTION_LIMIT, BENCHMARK_LIMIT, TOTAL = 0.05, 1.10, 1.02, ""
PHI = NormalDist().cdf
Profile = dict[str, int]
Finding = dict[str, Any]


class Rig:
    """Builds and runs a job's commits, each built once. Commits are named by position."""

    def __init__(self, job: dict[str, Any], commits: list[str], work: Path) -> None:
        self.component, self.commits, self.work = job["components"][0], commits, work
        self.benchmarks = {benchmark["name"]: benchmark for benchmark in job["benchmarks"]}
        self.built: dict[int, bool] = {}

    def payload(self, index: int, name: str) -> Path:
        return self.work / str(index) / name

    def builds(self, index: int) -> bool:
        if index not in self.built:
            source, prefix = self.payload(index, "src"), self.payload(index, "prefix")
            env = os.environ | {"BISECT_PREFIX": str(prefix), "BISECT_COMMIT": self.commits[index]}
            prefix.mkdir(parents=True)
            checkout = f"git -C '{self.component['repo']}' archive $BISECT_COMMIT | tar x && "
            steps = [(source, checkout + self.component["build"])]
            steps += [(self.payload(index, n), b["build"]) for n, b in self.benchmarks.items()]
            self.built[index] = all(self._step(folder, line, env) for folder, line in steps)
        return self.built[index]

    @staticmethod
    def _step(folder: Path, line: str, env: dict[str, str]) -> bool:
        folder.mkdir()
        return subprocess.run(line, shell=True, cwd=folder, env=env, check=False).returncode == 0

    def run(self, index: int, name: str) -> Profile:
        self.builds(index)
        folder, benchmark = self.payload(index, name), self.benchmarks[name]
        subprocess.run(benchmark["run"], shell=True, cwd=folder, check=True)
        rows = (line.split() for line in (folder / benchmark["profile"]).read_text().splitlines())
        profile = {stack.split(";")[-1]: int(count) for stack, count in rows}
        return profile | {TOTAL: sum(profile.values())}

    def middle(self, low: int, high: int) -> int | None:
        """The commit nearest the middle that builds, if any lies between."""
        inside = sorted(range(low + 1, high), key=lambda i: abs(2 * i - low - high))
        return next((i for i in inside if self.builds(i)), None)

    def blame(self, index: int, name: str, function: str) -> Finding:
        where = {"benchmark": name, "function": function or None}
        return where | {"status": "confirmed", "first_bad": self.commits[index]}


def hot_functions(profile: Profile) -> list[str]:
    return [f for f, count in profile.items() if f != TOTAL and count >= HOT * profile[TOTAL]]


def threshold(rig: Rig) -> list[Finding]:
    def slower(index: int, name: str, base: Profile, among: list[str]) -> list[str]:
        now = rig.run(index, name)
        limit = {f: BENCHMARK_LIMIT if f == TOTAL else FUNCTION_LIMIT for f in among}
        return [f for f in among if now.get(f, 0) > limit[f] * base[f]]

    findings, last = [], len(rig.commits) - 1
    for name in rig.benchmarks:
        base = rig.run(0, name)
        flagged = slower(last, name, base, [*hot_functions(base), TOTAL])[:1]
        low, high = 0, last
        while flagged and (probe := rig.middle(low, high)) is not None:
            low, high = (low, probe) if slower(probe, name, base, flagged) else (probe, high)
        findings += [rig.blame(high, name, function) for function in flagged]
    return findings


def _rank_p(a: list[int], b: list[int]) -> float:
    """The smaller two-sided p-value of the Mann-Whitney and Kolmogorov-Smirnov tests."""
    n, m = len(a), len(b)
    u = sum((x < y) + (x == y) / 2 for x in a for y in b)
    z = (abs(u - n * m / 2) - 0.5) / math.sqrt(n * m * (n + m + 1) / 12)
    gap = max(abs(sum(x <= v for x in a) / n - sum(y <= v for y in b) / m) for v in a + b)
    e = math.sqrt(n * m / (n + m))
    t = (e + 0.12 + 0.11 / e) * gap
    ks = 2 * sum((-1) ** k * math.exp(-2 * ((k + 1) * t) ** 2) for k in range(50)) if t > 0.3 else 1
    return min(2 * PHI(-z), ks)


def _same_above(n: float, shift_in_iqrs: float) -> float:
    """The p-value that a real shift of this size stays under 99 times in 100."""
    area = PHI(1.349 * min(max(shift_in_iqrs, 0.3), 4) / math.sqrt(2))
    extra = area / (2 - area) + 2 * area**2 / (1 + area) - 2 * area**2
    low_area = area - 2.326 * math.sqrt(area * (1 - area) + (n - 1) * extra) / n
    return min(0.97, max(0.10, 2 * PHI(-(low_area - 0.5) * n / math.sqrt((2 * n + 1) / 12))))


def _signed_rank_p(changes: list[float]) -> float:
    n, ordered = len(changes), sorted(changes, key=abs)
    w = sum(rank for rank, change in enumerate(ordered, 1) if change > 0)
    return 2 * PHI(-abs(w - n * (n + 1) / 4) / math.sqrt(n * (n + 1) * (2 * n + 1) / 24))


class _RankSearch:
    def __init__(self, rig: Rig, name: str) -> None:
        self.rig, self.name = rig, name
        self.runs: dict[int, list[Profile]] = defaultdict(list)
        self.fresh: dict[tuple[int, int], list[dict[int, Profile]]] = defaultdict(list)

    def values(self, low: int, high: int, function: str, count: int) -> list[list[int]]:
        while short := [i for i in (low, high) if len(self.runs[i]) < count]:
            for index in short:
                self.runs[index].append(self.rig.run(index, self.name))
        return [[run.get(function, 0) for run in self.runs[i]] for i in (low, high)]

    def differs(self, low: int, high: int, function: str, expected: float) -> bool:
        for count in (10, 20, 40, 80, 160):
            a, b = self.values(low, high, function, count)
            if median(b) - median(a) < 0.1 * expected:
                return False
            p, spread = _rank_p(a, b), max(quantiles(v)[2] - quantiles(v)[0] for v in (a, b))
            if p <= 0.05 or p > _same_above((len(a) + len(b)) / 2, expected / max(spread, 1e-3)):
                return p <= 0.05
        return False

    def verified(self, low: int, high: int, function: str) -> bool:
        pairs = self.fresh[low, high]  # shared by all the functions that one commit slows
        while len(pairs) < 30:
            order = (low, high) if len(pairs) % 2 else (high, low)
            pairs.append({index: self.rig.run(index, self.name) for index in order})
        changes = [math.log(p[high].get(function, 1) / p[low].get(function, 1)) for p in pairs]
        return median(changes) > 0 and _signed_rank_p(changes) < 0.05

    def culprits(self, low: int, high: int, function: str, expected: float) -> list[int]:
        if not self.differs(low, high, function, expected):
            return []
        probe = self.rig.middle(low, high)
        if probe is None:
            return [high] if self.verified(low, high, function) else []
        earlier = self.culprits(low, probe, function, expected)
        return earlier + self.culprits(probe, high, function, expected)


def rank_test(rig: Rig) -> list[Finding]:
    findings, last = [], len(rig.commits) - 1
    for name in rig.benchmarks:
        search = _RankSearch(rig, name)
        search.values(0, last, TOTAL, 10)
        for function in hot_functions(search.runs[0][0]):
            before, after = map(median, search.values(0, last, function, 10))
            if after > FUNCTION_LIMIT * before:
                found = search.culprits(0, last, function, after - before)
                findings += [rig.blame(index, name, function) for index in found]
    return findings


BASELINES = {"threshold": threshold, "rank-test": rank_test}
