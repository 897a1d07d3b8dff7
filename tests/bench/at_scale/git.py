"""Ranges and checkouts against git, by way of tests/bench/repo.c."""

import json
import subprocess


def measure(bench):
    subprocess.run(["make", "-s", "-C", bench.build, "tests/bench/repo"], check=True,
                   stdout=subprocess.DEVNULL)
    print("Against git: bisect, git, ratio", flush=True)
    output = subprocess.check_output(
        [bench.build / "tests/bench/repo", bench.folder, str(bench.divisor)], text=True)
    for what, ours, gits in map(json.loads, output.splitlines()):
        bench.judge(what, f"{ours * 1000:.1f} ms, {gits * 1000:.1f} ms", ours / gits, most=2)
