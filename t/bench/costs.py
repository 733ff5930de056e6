"""What a command gains from several CPUs, and whether it stays within the memory limits."""

import collections
import os

from measure import Table, peak_megabytes, timings
from peers import our_command, our_label, their_command

CPUS = len(os.sched_getaffinity(0))
TURN = 0.5  # seconds
TURNS, CLOSE_TURNS = 6, 18  # the second where pd is held against itself, and a tenth matters
LONGEST_TURN = 15  # seconds: a slower perf takes none
MOST_MEGABYTES, MOST_WITH_STACKS = 64, 128
KEEP_STACKS = "folded", "pd-flame", "pprof", " -g"

# `ceiling` is what is gained by running one single-threaded copy on each CPU. `peer` may be None.
Cost = collections.namedtuple("Cost", "wall one_job ceiling megabytes peer")


def cost_of(case, peer=None, turns=TURNS):
    """The peer takes turns with pd, as a shared machine's speed changes from minute to minute."""
    command = our_command(case)
    one_job = f"export PD_JOBS=1; {command}"
    rivals = [their_command(case, peer.perf)] if peer and peer.wall < LONGEST_TURN else []
    default, alone, together, *theirs = timings(command, one_job, CPUS * f"({one_job}) & " + "wait", *rivals,
                                                turn=TURN, turns=turns)
    if peer and theirs:
        peer = peer._replace(wall=min(peer.wall, theirs[0].wall))
    return Cost(default.wall, alone, CPUS * alone.wall / together.wall, peak_megabytes(command), peer)


def serial_share(case, cost):
    """By Amdahl's law: the share that explains the gain, if all the rest is sped up by the ceiling."""
    if "|" in case.ours or cost.ceiling < 1.2:  # a pipeline uses several CPUs even with one job
        return ""
    serial = (cost.wall / cost.one_job.wall - 1 / cost.ceiling) / (1 - 1 / cost.ceiling)
    return f"{min(1, max(0, serial)):.0%}"


def cpus_and_memory(costs):
    table = Table("input", "ours", f"{CPUS} CPUs, s", "`--jobs 1`, s", "its CPU time, s", "gain", "ceiling",
                  "serial share", "MB", "limit")
    for case, cost in costs.items():
        most = MOST_WITH_STACKS if any(word in case.ours for word in KEEP_STACKS) else MOST_MEGABYTES
        copies = case.ours.count("{file}")
        table.row(f"{copies} of {case.input}" if copies > 1 else case.input, our_label(case), f"{cost.wall:.3f}",
                  f"{cost.one_job.wall:.3f}", f"{cost.one_job.cpu:.3f}", f"{cost.one_job.wall / cost.wall:.2f}x",
                  f"{cost.ceiling:.2f}x", serial_share(case, cost), f"{cost.megabytes:.0f}",
                  table.verdict(str(most), cost.megabytes < most))
    return table.missed
