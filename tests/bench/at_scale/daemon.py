"""The daemon's memory over many hunts, and its processor time afterwards."""

import os
import time

from .bench import ask, is_at_rest, processor_seconds, ring, stacks, status_field, wait_until

HUNTS = 1000
IDLE_SECONDS = 60
MOST_GROWTH = 1.1
FOLLOWED = "SELECT count(*) FROM hunt WHERE state = 'done' AND kind = 'watch'"


def version(number):
    """Every payload is new. Every 20th commit is a regression, and the 10th after it the fix."""
    costs = {"parse": 6500 if number % 20 >= 10 else 5000, "emit": 95000}
    return {"b": stacks({**costs, **{f"cold{number + other}": 1 for other in range(200)}})}


def footprint(daemon):
    return int(status_field(daemon, "RssAnon")) / 1024, len(os.listdir(f"/proc/{daemon.pid}/fd"))


def measure_idling(bench, daemon, state):
    seconds = IDLE_SECONDS // bench.divisor
    # The sweep that follows work is still to come, and is not idling.
    ask(state, "UPDATE sweep SET swept_at = 0 RETURNING 1")
    ring(state)
    time.sleep(1)
    wait_until(lambda: is_at_rest(state), daemon)
    time.sleep(1)
    used, sleeps = processor_seconds(daemon), int(status_field(daemon, "voluntary_ctxt_switches"))
    time.sleep(seconds)
    wakes = int(status_field(daemon, "voluntary_ctxt_switches")) - sleeps
    bench.judge("processor time while idle, ms", f"{wakes} wake-ups in {seconds} s",
                (processor_seconds(daemon) - used) * 1000, most=0)


def measure(bench):
    hunts, state = HUNTS // bench.divisor, bench.folder / "state"
    bench.empty()
    job = bench.job(["b"], watch={"poll": "1d", "every": 1, "anchor": 0})
    bench.commit([version(0)])
    bench.bisect(state, "daemon", "--once", job)
    bench.commit(map(version, range(1, hunts + 1)))
    print(f"One daemon over {hunts:,} hunts", flush=True)
    with bench.serving(state, "daemon", "--quiet", job) as daemon:
        footprints = []
        for fifth in range(1, 6):
            wait_until(lambda: ask(state, FOLLOWED) >= hunts * fifth // 5, daemon, pause=0.5)
            footprints.append(footprint(daemon))
        memory, files = zip(*footprints)
        wait_until(lambda: is_at_rest(state), daemon)
        assert ask(state, "SELECT count(*) FROM finding WHERE triage = 'fixed'") >= hunts // 20
        bench.judge("memory after each fifth", ", ".join(f"{size:.2f}" for size in memory) + " MiB",
                    memory[-1] / memory[0], most=MOST_GROWTH)
        bench.judge("open files after each fifth", ", ".join(map(str, files)),
                    files[-1] / files[0], most=1.5)
        measure_idling(bench, daemon, state)
