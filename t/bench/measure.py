"""Times shell commands with hyperfine, and prints Markdown rows."""

import collections
import json
import math
import re
import subprocess
import tempfile
import time

BASH = ["bash", "-o", "pipefail", "-c"]
SHORT = 3  # seconds

Timing = collections.namedtuple("Timing", "wall cpu")
Run = collections.namedtuple("Run", "wall megabytes")


def fastest(command, runs):
    shell = "bash -o pipefail" if re.search("[|;&]", command) else "none"
    with tempfile.NamedTemporaryFile() as times:
        subprocess.run(["hyperfine", "--style=none", f"--shell={shell}", f"--export-json={times.name}",
                        f"--runs={runs}", command], check=True, stderr=subprocess.DEVNULL)
        result = json.load(times)["results"][0]
        return Timing(result["min"], result["user"] + result["system"])


def runs_in_turn(wall, turn):
    """A short command gets one more, since the first finds the CPU's caches and the free memory cold."""
    return max(1, min(20, int(turn / wall))) + (wall < SHORT)


def timings(*commands, turn=1.0, turns=3):
    """The least times of each. They take turns of about `turn` seconds, so noise hits all alike."""
    best = [fastest(command, 1) for command in commands]
    for _ in range(turns - 1):
        best = [Timing(*map(min, old, fastest(command, runs_in_turn(old.wall, turn))))
                for command, old in zip(commands, best)]
    return best


def seconds(*commands):
    return [timing.wall for timing in timings(*commands)]


def run_once(command, limit=0):
    """The memory is that of the largest process. If it is stopped after `limit` seconds, its time is infinite."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.monotonic()
        status = subprocess.run(["timeout", "--signal=KILL", f"{limit:.3f}", "time", "-f%M", "-o", peak.name, *BASH, command],
                                check=False, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                stderr=subprocess.DEVNULL).returncode
        wall = time.monotonic() - start
        if status and limit and wall >= limit:
            return Run(math.inf, math.nan)
        if status:
            raise subprocess.CalledProcessError(status, command)
        return Run(wall, int(peak.read()) * 1024 / 1e6)


def peak_megabytes(command):
    return run_once(command).megabytes


def instructions(command):
    """With one job, so that the count does not depend on how threads take turns."""
    with tempfile.NamedTemporaryFile("r") as counts:
        subprocess.run(["env", "PD_JOBS=1", "valgrind", "--tool=cachegrind", "--cache-sim=no",
                        f"--cachegrind-out-file={counts.name}", *command.split()],
                       check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return int(re.search(r"^summary: (\d+)", counts.read(), re.MULTILINE)[1])


def lines_of(command):
    with subprocess.Popen([*BASH, command], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True, errors="replace") as process:
        yield from (line.rstrip("\n") for line in process.stdout)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)


class Table:
    def __init__(self, *headings):
        self.missed = False
        self.row(*headings)
        self.row(*["---"] * len(headings))

    def row(self, *cells):
        print("|", " | ".join(cell.replace("|", "\\|") for cell in cells), "|", flush=True)

    def verdict(self, target, is_met):
        self.missed |= not is_met
        return target if is_met else f"{target}: MISSED"
