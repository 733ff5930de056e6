"""Reduces what pd and perf print to counts that can be compared, with names left mangled.

Each function takes one side's command and gives a Counter of periods.
"""

import collections
import json
import re

from measure import lines_of

LEAST_ANNOTATED = 0.2  # percent; perf would take minutes for every function
FRAME = re.compile(r"\t *[0-9a-f]+ (.*) \((.*)\)")


def plain(name):
    """Code with no symbol is named differently by design, perf 6.1 misnames PLT entries, and pd escapes
    a backslash."""
    is_unnamed = name.startswith(("0x", "[unknown]", "00000000")) or name.endswith("@plt")
    return "?" if is_unnamed else name.replace("\\", "")


def agreement(ours, theirs):
    return sum((ours & theirs).values()) / max(sum(ours.values()), sum(theirs.values()), 1)


def our_rows(command):
    """With --children, that column; else the row's own."""
    rows = collections.Counter()
    lines = lines_of(command + " --format tsv")
    head = next(lines).split("\t")
    for line in lines:
        row = dict(zip(head, line.split("\t")))
        rows[row["comm"], row["dso"], plain(row["symbol"])] += int(row.get("children_period", row["period"]))
    return rows


def their_rows(command):
    rows = collections.Counter()
    for line in lines_of(command + " -t ';' -w 20,64,64,999 -F period,comm,dso,sym"):
        if line and not line.startswith("#"):
            period, *names = (cell.strip() for cell in line.split(";"))
            comm, dso, symbol = names if len(names) == 3 else ("app-fp", *names)
            rows[comm, dso, plain(symbol[4:])] += int(period)
    return rows


def named(rows):
    """In code with no symbol, perf has a row for each return address and pd one for each function. A stack
    counts in each of its rows, so the two sums cannot be compared."""
    return collections.Counter({row: period for row, period in rows.items() if row[2] != "?"})


def our_children(command):
    return named(our_rows(command))


def their_children(command):
    """perf prints this column only as a share of the total, with two decimals."""
    rows, total = collections.Counter(), 0
    for line in lines_of(command + " -t ';' -w 10,10,64,64,999"):
        if count := re.match(r"# Event count \(approx.\): (\d+)", line):
            total = int(count[1])
        elif line and not line.startswith("#"):
            share, _, comm, dso, symbol = (cell.strip() for cell in line.split(";"))
            rows[comm, dso, plain(symbol[4:])] += float(share.rstrip("%")) * total / 100
    return named(rows)


def our_folded(command):
    stacks = collections.Counter()
    for line in lines_of(command):
        stack, period = line.rsplit(" ", 1)
        stacks[tuple(map(plain, stack.split(";")[1:]))] += int(period)
    return stacks


def our_stacks(command):
    stacks = collections.Counter()
    for line in lines_of(command + " | pd-cat -F stack,period"):
        stack, period = line.split("\t")
        stacks[tuple(map(plain, stack.split(";")))] += int(period)
    return stacks


def their_stacks(command):
    stacks, frames, period = collections.Counter(), [], 0
    for line in lines_of(command + " -F period,ip,sym,dso"):
        if frame := FRAME.fullmatch(line):
            # perf ends a stack that it could not finish with this address.
            if not line.startswith("\tffffffffffffffff"):
                frames.append(plain(frame[1]))
        elif line.strip():
            period = int(line)
        else:
            stacks[tuple(reversed(frames))] += period
            frames = []
    return stacks


def cxx_frames(stacks):
    """With --inline perf names even the outer function from DWARF, which knows no clone's suffix
    and calls the C library's functions by their inner names. So C++ frames alone are compared."""
    reduced = collections.Counter()
    for stack, period in stacks.items():
        reduced[tuple(name.split(".")[0] for name in stack if name.startswith("_Z"))] += period
    return reduced


def our_inlined(command):
    return cxx_frames(our_folded(command))


def their_inlined(command):
    return cxx_frames(their_stacks(command))


def plain_line(place):
    """perf leaves out the directory, and has several ways to say that there is no line."""
    return place.rsplit("/", 1)[-1] if re.fullmatch(r"[^?]+:[1-9]\d*", place) else "?"


def our_source_lines(command):
    places = collections.Counter()
    for row in map(json.loads, lines_of(command + " --format json")):
        places[plain_line(row["srcline"])] += row["period"]
    return places


def their_source_lines(command):
    places = collections.Counter()
    for line in lines_of(command + " -t ';' -w 20,999 -F period,srcline"):
        if line and not line.startswith("#"):
            period, place = (cell.strip() for cell in line.split(";")[:2])
            places[plain_line(place)] += int(period)
    return places


def our_events(command):
    return collections.Counter(tuple(line.split("\t")) for line in lines_of(command + " | pd-cat -F time,event,f.count"))


def their_events(command):
    events = collections.Counter()
    for line in lines_of(command + " --ns -F time,event,trace"):
        time, event = (word.rstrip(":") for word in line.split()[:2])
        count = re.search(r"count: (0x\w+)", line)
        events[time, event, str(int(count[1], 16)) if count else "-"] += 1
    return events


def our_instructions(command):
    """Samples at each address of the program itself, in the functions that perf is asked for."""
    total = sum(map(int, lines_of(f"pd-cat -F period {re.search(r'[a-z]+[.]data', command)[0]}")))
    samples, periods = collections.defaultdict(collections.Counter), collections.Counter()
    for row in map(json.loads, lines_of(command + " --format json")):
        if row["dso"].startswith("app-"):
            samples[row["symbol"]][row["address"]] += row["samples"]
            periods[row["symbol"]] += row["period"]
    return sum((samples[name] for name in samples if 100 * periods[name] / total >= LEAST_ANNOTATED),
               collections.Counter())


def their_instructions(command):
    samples, dso = collections.Counter(), ""
    for line in lines_of(command):
        if heading := re.search(r"Disassembly of (\S+) for ", line):
            dso = heading[1]
        elif dso.startswith("app-") and (row := re.match(r" *(\d+) : +([0-9a-f]+):", line)):
            samples[row[2]] += int(row[1])
    return samples
