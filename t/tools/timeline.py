"""Checks a processed profile of the Firefox Profiler, whose own loader forgives too much.

usage: python3 -m timeline FILE tracks|stacks|samples|markers
Prints that view of it, with fields parted by |.
"""

import json
import sys
from collections import Counter
from typing import Any

Table = dict[str, Any]


def check_lengths(table: Table) -> None:
    for name, column in table.items():
        assert not isinstance(column, list) or len(column) == table["length"], name


def check_indexes(column: list[int], count: int) -> None:
    assert all(type(index) is int and 0 <= index < count for index in column), column


def check_shared(profile: Table) -> None:
    shared = profile["shared"]
    strings = len(shared["stringArray"])
    stacks, frames = shared["stackTable"], shared["frameTable"]
    functions, files = shared["funcTable"], shared["resourceTable"]
    for table in stacks, frames, functions, files:
        check_lengths(table)
    assert all(p is None or 0 <= p < i for i, p in enumerate(stacks["prefix"]))
    assert len(set(zip(stacks["prefix"], stacks["frame"]))) == stacks["length"]
    check_indexes(stacks["frame"], frames["length"])
    check_indexes(frames["func"], functions["length"])
    check_indexes(frames["category"], len(profile["meta"]["categories"]))
    check_indexes(functions["name"] + files["name"], strings)
    check_indexes([r for r in functions["resource"] if r != -1], files["length"])
    check_indexes(files["lib"], len(profile["libs"]))


def check_thread(profile: Table, thread: Table) -> None:
    meta, shared = profile["meta"], profile["shared"]
    samples, markers = thread["samples"], thread["markers"]
    check_lengths(samples)
    check_lengths(markers)
    causes = [data["cause"]["stack"] for data in markers["data"]]
    check_indexes(samples["stack"] + causes, shared["stackTable"]["length"])
    fields = [data["fields"] for data in markers["data"]]
    check_indexes(markers["name"] + fields, len(shared["stringArray"]))
    check_indexes(markers["category"], len(meta["categories"]))
    assert {d["type"] for d in markers["data"]} <= {s["name"] for s in meta["markerSchema"]}
    assert samples["time"] == sorted(samples["time"])
    times = samples["time"] + markers["startTime"] + markers["endTime"]
    assert all(0 <= time <= meta["profilingEndTime"] for time in times)


def check(profile: Table) -> None:
    threads = profile["threads"]
    check_shared(profile)
    for thread in threads:
        check_thread(profile, thread)
    assert len({thread["tid"] for thread in threads}) == len(threads)
    mains = [thread["pid"] for thread in threads if thread["isMainThread"]]
    assert len(set(mains)) == len(mains)


def spell_stack(shared: Table, stack: int | None) -> str:
    names = []
    while stack is not None:
        function = shared["frameTable"]["func"][shared["stackTable"]["frame"][stack]]
        names.append(shared["stringArray"][shared["funcTable"]["name"][function]])
        stack = shared["stackTable"]["prefix"][stack]
    return ";".join(reversed(names))


def rows(shared: Table, thread: Table, view: str) -> list[list[Any]]:
    samples, markers, strings = thread["samples"], thread["markers"], shared["stringArray"]
    if view == "tracks":
        keys = "name pid processName processStartupTime processShutdownTime"
        keys += " registerTime unregisterTime"
        return [[thread[key] for key in keys.split()] + [samples["weightType"]]]
    if view == "markers":
        return [
            [strings[name], start, end, strings[data["fields"]]]
            + [spell_stack(shared, data["cause"]["stack"])]
            for name, start, end, data in zip(
                markers["name"], markers["startTime"], markers["endTime"], markers["data"]
            )
        ]
    stacks = [spell_stack(shared, stack) for stack in samples["stack"]]
    if view == "samples":
        columns = samples["time"], samples["weight"], samples["threadCPUDelta"], stacks
        return [list(row) for row in zip(*columns)]
    totals: Counter[str] = Counter()
    for stack, weight in zip(stacks, samples["weight"]):
        totals[stack] += weight
    return [[stack, f"{total:.6f}".rstrip("0").rstrip(".")] for stack, total in totals.items()]


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        profile = json.load(file)
    check(profile)
    for thread in profile["threads"]:
        for row in rows(profile["shared"], thread, sys.argv[2]):
            print(thread["tid"], *row, sep="|")


if __name__ == "__main__":
    main()
