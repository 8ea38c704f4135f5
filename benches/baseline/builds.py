"""Times whole commands under several builds of `shallow-ebm`, back to back, in empty folders.

It needs Linux, and only Python's standard library.
"""

import argparse
import os
import subprocess
import tempfile
import threading
import time
from pathlib import Path


def solved(space: str, n: int, dimension: int = 15, teacher: str = 'paper = "four_7.5"') -> str:
    return f"""name = "solved"
dimension = {dimension}
sizes = [{n}]
estimators = ["mle"]
spaces = ["{space}"]
solver = "converged"
neurons = "infinite"
repetitions = 1
teacher.{teacher}
"""


# Each case's arguments, and its experiment file if it has one.
CASES = {
    "f1-30k": ("run e.toml", solved("f1", 30_000)),
    "f1-300k": ("run e.toml", solved("f1", 300_000)),
    "f2-30k": ("run e.toml", solved("f2", 30_000)),
    "f2-300k": ("run e.toml", solved("f2", 300_000)),
    "f1-d150": (
        "run e.toml --threads 1",
        solved("f1", 30_000, 150, "weights = [-20, -20, 20, 20]"),
    ),
    "figure3": ("figure 3", ""),
    "rate": ("study rate", ""),
}


def measure(program: Path, case: str, limit: float) -> str:
    """The wall time and the peak memory of one command."""
    arguments, experiment = CASES[case]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "e.toml").write_text(experiment)
        start, command = time.perf_counter(), [str(program.resolve()), *arguments.split()]
        child = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
        timer = threading.Timer(limit, child.kill)
        timer.start()
        _, status, usage = os.wait4(child.pid, 0)
        timer.cancel()
        seconds = time.perf_counter() - start
    ending = "" if status == 0 else ", unfinished" if seconds >= limit else ", failed"
    return f"{seconds:7.1f} s {usage.ru_maxrss / 1024:5.0f} MB{ending}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, nargs="+")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--limit", type=float, default=900, help="seconds for one command")
    options = parser.parse_args()
    for case in options.cases:
        columns = [measure(program, case, options.limit) for program in options.programs]
        print(f"{case:8}", *columns, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
