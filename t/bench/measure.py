"""Times shell commands with hyperfine, and prints Markdown rows."""

import json
import subprocess
import tempfile


def fastest(command, runs):
    shell = "bash -o pipefail" if "|" in command else "none"
    with tempfile.NamedTemporaryFile() as times:
        subprocess.run(["hyperfine", "--style=none", f"--shell={shell}", f"--export-json={times.name}",
                        f"--runs={runs}", command], check=True, stderr=subprocess.DEVNULL)
        return json.load(times)["results"][0]["min"]


def seconds(*commands):
    """The least wall time of each. They take three turns of about a second, so noise hits all alike."""
    best = [fastest(command, 1) for command in commands]
    for _ in range(2):
        best = [min(time, fastest(command, max(1, min(20, int(1 / time))))) for command, time in zip(commands, best)]
    return best


def peak_megabytes(command):
    """Of the largest process in the command."""
    with tempfile.NamedTemporaryFile("r") as peak:
        subprocess.run(["time", "-f%M", "-o", peak.name, "bash", "-o", "pipefail", "-c", command],
                       check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return int(peak.read()) * 1024 / 1e6


def lines_of(command):
    with subprocess.Popen(["bash", "-o", "pipefail", "-c", command], stdout=subprocess.PIPE,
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
