"""Runs one tool through one trial and scores its verdicts against the planted truth."""

from __future__ import annotations

import json
import random
import shutil
import subprocess
import sys
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path

from baselines import BASELINES, Finding, Rig
from lab import Lab
from scenarios import Scenario

TIME_LIMIT_S = 300


@dataclass
class Score:
    trials: int = 0
    wrong: int = 0  # trials in which an innocent commit was confirmed
    planted: int = 0
    found: int = 0  # culprits confirmed, with the right function
    explained: int = 0  # of those, with the right word for what happened to its code
    builds: int = 0
    runs: int = 0
    errors: int = 0

    def __add__(self, other: Score) -> Score:
        return Score(*(a + b for a, b in zip(astuple(self), astuple(other))))


def check(wrong: int, errors: int, found: int, wanted: float) -> None:
    if wrong or errors or found < wanted:
        sys.exit(f"wrong blame in {wrong}, errors in {errors}; found {found}, wanted {wanted:g}")


def ask(tool: str, lab: Lab) -> list[Finding] | None:
    """The findings that the tool confirms, or None if it gave no valid answer."""
    state = lab.root / "state"
    if tool in BASELINES:
        return BASELINES[tool](Rig(lab.job, lab.commits, state))
    command = [tool, "run", str(lab.job_file), "--good", lab.commits[0], "--bad", lab.commits[-1]]
    command += ["--state", str(state), "--json"]
    with open(lab.root / "stderr", "w") as log:
        try:
            done = subprocess.run(
                command, stdout=subprocess.PIPE, stderr=log, timeout=TIME_LIMIT_S, check=False
            )
            findings: list[Finding] = json.loads(done.stdout)["regressions"]
            real = any(f["status"] in ("confirmed", "narrowed", "gradual") for f in findings)
        except (subprocess.TimeoutExpired, ValueError, KeyError, TypeError):
            return None
    return [f for f in findings if f["status"] == "confirmed"] if done.returncode == real else None


def _agrees(truth: tuple[str | None, ...], said: tuple[str | None, ...]) -> bool:
    return all(expected in (None, got) for expected, got in zip(truth, said))


def play(
    tool: str, scenario: Scenario, noise: tuple[float, ...], seed: str, board: Path, keep: bool
) -> Score:
    rng = random.Random(seed)
    plan, root = scenario(rng), Path(tempfile.mkdtemp(prefix="trial-"))
    lab = Lab(root, plan, noise, board, rng)
    answer = ask(tool, lab)
    findings = answer or []

    allowed = {lab.commits[i] for i in plan.excused | {c.index for c in plan.culprits}}
    said = [(f.get("first_bad"), f.get("function"), f.get("code")) for f in findings]
    truth = [(lab.commits[c.index], c.function, c.code) for c in plan.culprits]
    score = Score(
        trials=1,
        wrong=any(commit not in allowed for commit, _, _ in said),
        planted=len(truth),
        found=sum(any(_agrees(t[:2], s[:2]) for s in said) for t in truth),
        explained=sum(any(_agrees(t, s) for s in said) for t in truth),
        builds=lab.builds(),
        runs=lab.runs(),
        errors=answer is None,
    )
    if keep and (score.wrong or score.errors or score.found < score.planted):
        print(f"kept {root}: seed {seed}, planted {truth}, said {said}", flush=True)
    else:
        shutil.rmtree(root)
    return score
