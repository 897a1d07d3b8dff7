"""What ten times the stored counts cost."""

import contextlib
import os
import random
import re
import shutil
import sqlite3
import statistics
import subprocess
import time
import urllib.request

from . import growth
from .bench import ask, is_at_rest, processor_seconds, ring, stacks, status_field, wait_until

SIZES = 5_000_000, 50_000_000
BENCHMARKS = [f"b{number:02}" for number in range(30)]
SLOWED = BENCHMARKS[:16]  # half of them on even days, half on odd ones
FUNCTIONS, SAMPLED = 3000, 500
ROUNDS, HUNTS, RINGS = 21, 3, 100
MOST_SLOWDOWN, MOST_BYTES = 1.5, 24
HOT = "llvm::SelectionDAG::visit"


def profile(benchmark, version, slow):
    """Ten hot functions, and a long tail of which each version shows another part."""
    chance = random.Random(f"{benchmark} {version}")
    costs = {f"{HOT}{number}": 20000 for number in range(10)}
    costs[HOT + "0"] += 6000 * slow
    for number in chance.sample(range(10, FUNCTIONS), SAMPLED - 10):
        costs[f"{HOT}{number}(llvm::SDNode*)"] = 1 + 3000 // number
    return stacks(costs)


def commit_a_day(bench):
    """Twenty commits. One changes every benchmark and mends the last regression; one regresses."""
    day = bench.count_commits() // 20
    changes = [{"notes": f"{day} {number}\n"} for number in range(20)]
    changes[5] = {name: profile(name, day, False) for name in BENCHMARKS}
    changes[12] = {name: profile(name, day, True) for name in SLOWED[day % 2::2]}
    bench.commit(changes)


def generate(bench, states):
    bench.empty()
    seed = bench.folder / "seed"
    job = bench.job(BENCHMARKS)
    bench.commit([{name: profile(name, "first", False) for name in BENCHMARKS}])
    bench.bisect(seed, "daemon", "--once", job)
    commit_a_day(bench)
    bench.bisect(seed, "daemon", "--once", job)
    assert ask(seed, "SELECT count(*) FROM finding WHERE status = 'confirmed'") >= 8
    for state, size in zip(states, SIZES):
        shutil.copytree(seed, state, symlinks=True, ignore=shutil.ignore_patterns("work"))
        growth.grow(state / "bisect.db", seed / "bisect.db", size // bench.divisor)


def compare(bench, what, subjects, sample, rounds=ROUNDS):
    """`sample` gives seconds of processor time and of the clock. Its first call only warms up."""
    samples = [[sample(subject) for subject in subjects] for _ in range(rounds + 1)][1:]
    (small, small_clock), (large, large_clock) = (
        map(statistics.median, zip(*side)) for side in zip(*samples))
    figures = f"{small * 1000:.3g}, {large * 1000:.3g} ms"
    if small_clock:
        figures += f" (clock: {small_clock * 1000:.3g}, {large_clock * 1000:.3g})"
    bench.judge(what, figures, large / small, most=MOST_SLOWDOWN)


def time_command(command):
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0, command
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start


def time_view(state):
    with contextlib.closing(sqlite3.connect(state / "bisect.db")) as database:
        used, start = time.process_time(), time.perf_counter()
        rows = len(database.execute("SELECT * FROM function_history WHERE benchmark = ?"
                                    " AND function = ?", [SLOWED[0], HOT + "0"]).fetchall())
        return (time.process_time() - used) / rows, (time.perf_counter() - start) / rows


def time_page(server, url):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    used, start = processor_seconds(server), time.perf_counter()
    with opener.open(url) as reply:
        reply.read()
    clock = time.perf_counter() - start
    time.sleep(0.01)  # The kernel adds up a thread's time when it stops running.
    return processor_seconds(server) - used, clock


def compare_pages(bench, states):
    with contextlib.ExitStack() as stack:
        sites = []
        for state in states:
            server = stack.enter_context(bench.serving(
                state, "web", "--listen", "127.0.0.1:0", stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT, text=True))
            address = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            culprit = ask(state, "SELECT first_bad FROM finding ORDER BY id DESC LIMIT 1")
            sites.append((server, address, culprit))
        history = f"/history?job=spec&benchmark={SLOWED[0]}"
        for what, path in [("a function's history", f"{history}&function={HOT}0"),
                           ("a benchmark's history", history), ("home page", "/"),
                           ("findings page", "/findings"), ("a finding's page", "/finding/{}"),
                           ("a job's page", "/job/spec"), ("metrics", "/metrics")]:
            compare(bench, what, sites,
                    lambda site: time_page(site[0], site[1] + path.format(site[2])))


def time_idle_tick(daemon, state):
    def sleeps():
        return int(status_field(daemon, "voluntary_ctxt_switches"))

    used = processor_seconds(daemon)
    for _ in range(RINGS):
        before = sleeps()
        ring(state)
        wait_until(lambda: sleeps() > before and status_field(daemon, "State") == "S", daemon,
                   pause=0.0005)
    return (processor_seconds(daemon) - used) / RINGS, 0


def time_working_tick(bench, daemon, state, is_first):
    """Each result of a worker brings a tick, which stores it and plans the next step."""
    def attempts():
        return ask(state, "SELECT seq FROM sqlite_sequence WHERE name = 'attempt'")

    if is_first:
        commit_a_day(bench)
    used, before = processor_seconds(daemon), attempts()
    bench.bisect(state, "submit", bench.folder / "job.json")
    wait_until(lambda: is_at_rest(state), daemon)
    return (processor_seconds(daemon) - used) / (attempts() - before), 0


def compare_ticks(bench, states):
    with contextlib.ExitStack() as stack:
        daemons = [(stack.enter_context(bench.serving(state, "daemon", "--quiet")), state)
                   for state in states]
        compare(bench, "engine tick, in a hunt", daemons,
                lambda pair: time_working_tick(bench, *pair, pair[1] == states[0]), HUNTS)
        compare(bench, "engine tick, with nothing to do", daemons,
                lambda pair: time_idle_tick(*pair), HUNTS)


def measure(bench):
    states = [bench.folder / "smaller", bench.folder / "larger"]
    generate(bench, states)
    for state in states:
        print("A database of " + ", ".join(
            f"{ask(state, f'SELECT count(*) FROM {table}'):,} {table}s"
            for table in ["count", "run", "hunt", "finding"]))
    print("The smaller against the larger: processor time, ratio", flush=True)
    for command in "status", "list":
        compare(bench, command, states,
                lambda state: time_command(bench.command(state, "--quiet", command)))
    compare_pages(bench, states)
    compare(bench, "function_history, for each row", states, time_view)
    compare_ticks(bench, states)
    size = (states[1] / "bisect.db").stat().st_size
    bench.judge("bytes a count", f"the whole file has {size / 1e6:,.0f} MB",
                size / ask(states[1], "SELECT count(*) FROM count"), most=MOST_BYTES)
