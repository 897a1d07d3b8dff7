"""How busy one daemon keeps a farm. Runs sleep, so that it fits on one machine."""

import shlex
import time

from .bench import processor_seconds, stacks, wait_until

BOARDS, RANGES = 64, 8
BENCHMARKS = [f"b{number:02}" for number in range(30)]
RUN_SECONDS, WINDOW_RUNS = 10, 9
LEAST_BUSY = 0.95


def version(number):
    tail = {f"cold{number + other}": 1 for other in range(500)}
    return {name: stacks({"parse": 5000, "emit": 95000, name: 1, **tail}) for name in BENCHMARKS}


def measure_with(bench, spread, label):
    seconds = RUN_SECONDS if bench.divisor == 1 else RUN_SECONDS / 4
    state, log = bench.folder / "state", bench.folder / "starts"
    bench.empty()
    log.touch()
    lengths = [round(seconds * (1 + spread * (number / len(BENCHMARKS) - 0.5)), 2)
               for number in range(len(BENCHMARKS))]
    runs = [f"date '+%s.%N {length}' >>{shlex.quote(str(log))} && sleep {length} && cp costs OUT"
            for length in lengths]
    job = bench.job(BENCHMARKS, runs, boards=[bench.board(number) for number in range(BOARDS)])
    bench.commit(map(version, range(RANGES + 1)))
    for back in range(RANGES):
        bench.bisect(state, "submit", job, "--good", f"main~{back + 1}", "--bad", f"main~{back}")
    print(f"{BOARDS} boards, {RANGES} queued hunts, runs of about {seconds} s", flush=True)
    with bench.serving(state, "daemon", "--quiet") as daemon:
        wait_until(lambda: len(log.read_text().splitlines()) >= 2 * BOARDS, daemon, pause=0.5)
        start, used = time.time(), processor_seconds(daemon)
        time.sleep(WINDOW_RUNS * seconds)
        end, used = time.time(), processor_seconds(daemon) - used
    runs = [map(float, line.split()) for line in log.read_text().splitlines()]
    busy = sum(max(0, min(began + length, end) - max(began, start)) for began, length in runs)
    bench.judge(f"busy, {label}",
                f"the daemon took {used / (end - start):.1%} of a core",
                busy / BOARDS / (end - start), least=LEAST_BUSY)


def measure(bench):
    measure_with(bench, 1, "runs of mixed lengths")
    # The hard case, in which all boards come back together.
    measure_with(bench, 0, "runs of one length")
