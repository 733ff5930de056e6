"""Times a command of pd against the fastest perf at hand, and checks that the two agree.

The perfs are the one on PATH and the one that NEWEST_PERF names.
"""

import collections
import concurrent.futures
import functools
import math
import os
import subprocess

import answers
from measure import fastest, run_once

REPORT = "report --stdio -g none --no-inline --sort comm,dso,sym"
SCRIPT = "script --no-inline"
SORT = ("_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPmSt6vectorImSaImEEEElNS0_5__ops15_Iter_less_iter"
        "EEvT_S9_T0_T1_.isra.0 --no-demangle")
MANGLED = " --no-demangle"
LEAST_AGREEMENT = 0.99
CLEARLY_SLOWER = 1.3  # than the best perf so far: it is stopped there
RERUN_SECONDS = 3  # for each further turn of a perf

ROWS = answers.our_rows, answers.their_rows
CHILDREN = answers.our_children, answers.their_children
FOLDED = answers.our_folded, answers.their_stacks
INLINED = answers.our_inlined, answers.their_inlined

# `readers` reduce the two outputs to what can be compared.
Case = collections.namedtuple("Case", "input ours theirs readers")
Peer = collections.namedtuple("Peer", "wall megabytes perf")


def enter(folder):
    """Keeps the user's settings, caches and servers out of every command."""
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    os.environ.update(HOME=os.getcwd(), PERF_BUILDID_DIR=os.path.abspath("cache"), LC_ALL="C")
    for name in "DEBUGINFOD_URLS", "PD_JOBS":
        os.environ.pop(name, None)


PERFS = [os.path.abspath(os.environ["NEWEST_PERF"]), "perf"] if os.environ.get("NEWEST_PERF") else ["perf"]


@functools.cache
def version(perf):
    return ".".join(subprocess.check_output([perf, "--version"], text=True).split()[2].split(".")[:2])


def our_command(case, names=""):
    command = case.ours if "{file}" in case.ours else case.ours + " {file}{names}"
    return command.replace("SORT", SORT).format(file=case.input + ".data", names=names)


def their_command(case, perf, names=""):
    return f"{perf} --buildid-dir cache {case.theirs.replace('SORT', SORT)} -i {case.input}.data{names}"


def our_label(case):
    return f"`{case.ours.replace(' {file}', '').replace('{names}', '')}`"


def their_label(case):
    return f"`{case.theirs.replace(REPORT, 'report')}`"


def fastest_perf(case, limit=math.inf):
    """Its time is infinite if none ends within `limit` seconds. One that takes seconds is run only once."""
    peers = []
    for perf in PERFS:
        peers.append(Peer(*run_once(their_command(case, perf), 0 if limit == math.inf else limit), perf))
        limit = min(limit, CLEARLY_SLOWER * peers[-1].wall + 0.1)
    for _ in range(2):
        peers = [peer._replace(wall=min(peer.wall, fastest(their_command(case, peer.perf), 1).wall))
                 if peer.wall < RERUN_SECONDS else peer for peer in peers]
    return min(peers, key=lambda peer: peer.wall)


def agreements_with(reader, command, cases):
    theirs = reader(command)
    return {case: answers.agreement(case.readers[0](our_command(case, MANGLED)), theirs) for case in cases}


def agreements(peers):
    """Takes each case's peer, and gives the share of the period that both put in the same row or stack."""
    askers, shares = collections.defaultdict(list), {}
    for case, peer in sorted(peers.items(), key=lambda item: -item[1].wall):
        if peer.wall < math.inf:
            askers[case.readers[1], their_command(case, peer.perf, MANGLED)].append(case)
    with concurrent.futures.ProcessPoolExecutor(min(4, len(os.sched_getaffinity(0)))) as pool:
        for future in [pool.submit(agreements_with, *question, cases) for question, cases in askers.items()]:
            shares.update(future.result())
    return shares


def agreement_cell(table, share):
    table.missed |= share < LEAST_AGREEMENT
    return f"{share:.2%}" + (": DIFFERS" if share < LEAST_AGREEMENT else "")
