pd(7)

# NAME

pd - small filters that record and read Linux perf.data

# DESCRIPTION

[[ *pd-record*(1)
:< samples a command, processes or CPUs
|  *pd-cat*(1)
:  converts between perf.data, lines and other tools' formats
|  *pd-resolve*(1)
:  names functions and stacks
|  *pd-filter*(1)
:  keeps some samples
|  *pd-span*(1)
:  times calls, from their beginnings and ends
|  *pd-hist*(1)
:  ranks them
|  *pd-annotate*(1)
:  shows them by source line or instruction
|  *pd-diff*(1)
:  compares two streams
|  *pd-flame*(1)
:  draws a flame graph
|  *pd-buildids*(1)
:  lists the files that a recording needs
|  *pd-archive*(1)
:  packs those files, and looks after the build-id directory
|  *pd-collect*(1)
:  records a host from cron or a timer

They keep four laws.

. *One stream, two forms.* Every command that reads a stream takes perf.data or
  lines (*pd-lines*(5)), and lines carry all that a report can show. The
  same fields (*pd-fields*(7)) work in every command.
. *Every route gives the same answer.* A command resolves what it needs and the
  input lacks, and keeps what the input says. Symbol options belong on the first
  command that resolves; one that comes too late warns.
. *No wrong name.* A symbol never comes from a file known to differ from the one
  that ran, and an unchecked one is said to be.
. *No silent loss.* What was cut, lost or left unresolved is said. A stream cut
  anywhere upstream shows in the last command's status, as long as its start and
  end marks are passed along.

# INPUT

Input is _FILE_... or *-i* _FILE_. With - or no file it is standard input, or
perf.data if that is a terminal. Its first bytes tell its form, and suffixes
decide nothing:

- perf.data in file or pipe layout, of any version of perf since 2009 or of
  simpleperf, in either byte order, compressed by *perf record -z* or not
- the directory that *perf record --threads* or *--kcore* makes
- lines
- folded stacks, the text of *perf script*, or pprof; see *pd-formats*(5)
- any of those files in gzip or zstd

Several inputs are read in turn, each with its own processes and kernel; events
of one name add up. Files of one form that were joined with *cat* mean the same.

perf.data is put in time order by its round markers. Lines are never reordered.
Output is flushed whenever the input stalls, so live pipelines are live. File
layout keeps names at its end, so from a pipe, gzip or zstd it is first copied
into *$TMPDIR*.

A recording that was cut, or whose recorder was killed, gives every whole
record, a message with the offset, and status 3. perf's own pipe layout has no
end mark, so a cut exactly between two of its records cannot be told; nor can
the loss of the last file of a directory. Records of unknown types, hardware
traces and the counts of *perf stat record* are skipped, with a warning.

There is also a warning where perf or the kernel marked data as missing: a list
of mappings that perf gave up on, and gaps, collisions or decoding errors in a
hardware trace.

The periods of *perf record --off-cpu* are nanoseconds. Its sums of short sleeps
have no time, so *--time* leaves them out.

A file that is overwritten, cut or touched while it is read gives a message and
status 1. It may grow at its end, and it may be removed or renamed over. In any
text, a block of NUL bytes is damage: its line is lost, with status 3. A list of
names or kernel symbols that has one is refused.

All text that pd writes is valid UTF-8. Other bytes appear as \\xHH.

# OPTIONS

*-i*, *--input* _FILE_
	Read _FILE_. It may be repeated.

*--merge*
	Interleave the inputs by time, instead of reading them in turn. It is for
	recordings made side by side, on one host and with one clock, and they share
	their processes. Inputs that name different hosts are refused.

*-o*, *--output* _FILE_
	Write _FILE_, which is renamed into place when it is finished. It may be
	the input, but a recording is replaced only with *-b*, and the files of a
	directory recording never.

*-b*, *--binary*
	Write perf.data instead of lines; see *pd-cat*(1).

*-z*, *--compress*
	With *-b*, compress it with zstd.

*--where* _EXPR_
	Keep only the samples for which _EXPR_ is true; see *pd-fields*(7). If it is
	repeated, all must be true. On any command, it gives what *pd-filter*(1)
	with that option would give in front of it.

*--since* _DATE_, *--until* _DATE_
	Keep only the samples from _DATE_ on, or before it; see *DATES*. They go
	wherever *--where* does.

*-q*, *--quiet*
	Leave out warnings and progress. Errors, and what makes the status 3, stay.

*-v*, *--verbose*
	Also say which files gave names, and warn of shares below 1%.

*-h*, *--help*
	Show the options and examples.

*-V*, *--version*
	Show the version.

Results go to standard output. All else goes to standard error, as
_COMMAND_: _FILE_: offset 0x1f8: _what is wrong_, or with _FILE_:_LINE_. Work
that lasts over a second shows progress on a terminal. The locale changes
nothing.

# DATES

[[ 2026-12-25 14:00
:< local time, by *$TZ*. Seconds and a fraction may follow, and T may stand for the
   space. With no time it is midnight
|  2026-12-25T14:00Z
:  UTC. An offset such as +01:00 may stand for the Z
|  Fri, 25 Dec 2026 14:00:00 +0100
:  as *date -R* prints it, or *date -u* in the C locale
|  14:00, yesterday 14:00
:  today, or the day before
|  -10m, 10m ago, now
:  in s, m, h or d
|  @1798207200
:  seconds since 1970

An ambiguous date is bad usage: 01/02/2026, a zone such as CST, or a local time
that came twice or never as the clocks changed.

*pd-record*(1) always stores the time of day, and *perf record* does with *-k*. A
recording that has none is named and left out, with status 3.

# MANY RECORDINGS

Among several inputs, a file that *pd-record*(1) finished is not read if its header
shows that *--since*, *--until*, or a *--where* on *host* or labels, keeps none of
it. Its samples still count as dropped, so shares are the same, but its tasks,
losses and any damage within it go unseen. *-v* says how many files that was.
Other files are always read: perf's, those of *-b*, and those made with
*--off-cpu* or *--switch-events*.

An input that is unreadable, foreign or empty is named, and commands that take
*--where* go on with the others. The status is still 1, so *-o* leaves no file.

# EVENTS

Each event has its own total, and two are never added together unless you ask. A
view that shows one event, such as a flame graph or folded stacks, picks it by
one rule. *pd-hist* and *pd-diff* put the same event's table first, and it is the
default in a pprof export.

. The event that a pprof input marks as its default.
. Otherwise cycles or a clock, before other events.
. Otherwise the first by name.

Events with no samples do not count. A hybrid CPU has one event for each kind of
core, such as cpu_core/cycles/ and cpu_atom/cycles/: the one with more samples is
picked. A notice gives the samples of each event that was left out.

*-e* _LIST_ narrows the choice. An item matches an event by its whole name, or
without its modifiers, terms, PMU or subsystem: cycles matches cycles:ppu and
cpu/cycles,period=9/, and sched_switch matches sched:sched_switch. It may be a
glob, as in 'syscalls:sys_enter\_\*'. Where *-e* matches the same event on several
kinds of core, as *-e cycles* does, a view of one event shows them together.

Naming *off-cpu* or *wall* works out the time that threads waited; see
*pd-waiting*(7).

# SYMBOLS

A file is used only if its build-id is the recorded one. Where the recording has
none, a file that has changed since is refused, and one that cannot be checked
is used with a warning. One closing warning for each file says what share of
samples it left unresolved, why, and what would mend it. doc/symbols.md lists
where files are sought.

*--buildid-dir* _DIR_
	The directory of copies by build-id, in perf's layout. The default is
	*$PERF_BUILDID_DIR*, then ~/.debug.

*--symfs* _DIR_
	Look for recorded paths under _DIR_. Like the next two, it vouches for
	files that have no recorded build-id.

*--kallsyms* _FILE_
	Take kernel symbols from this copy of /proc/kallsyms.

*-k*, *--vmlinux* _FILE_
	Take kernel symbols from this ELF file.

*--debuginfod*
	Fetch missing files from the servers in *$DEBUGINFOD_URLS*. Nothing touches
	the network without it.

*--inline*
	Add a frame to stacks for each inlined call.

*--no-demangle*
	Leave C++ and Rust names as they are in the file.

*--max-stack* _N_
	Keep the innermost _N_ frames of each stack, not counting those that
	*--inline* adds. By default all are kept.

*--strict*
	Make the status 3 if a file that was hit is missing, mismatched or
	unchecked.

# EXIT STATUS

The first that applies. *pd-record*(1) has its own, and *pd-diff*(1) adds 4. A
closed pipe ends a command by SIGPIPE.

[[ 2
:< Bad usage.
|  1
:  Failed: input that is unreadable, foreign or empty, or a failed write. *-o*
   leaves no file.
|  3
:  Partial, and all the rest was done and written: cut or malformed input, a
   filter or key on a field that the input lacks, a file missing from an archive,
   or *--strict*.
|  0
:  Complete, also with no samples. Samples that the kernel lost or throttled,
   and filter items that matched nothing, only warn.

# LIMITS

[[ *What*
:< *Limit*
:< *Past it*
|  events in one input
:  65536
:  status 1
|  a line
:  16 MiB
:  status 1
|  text with nothing of use, in a row
:  about 1000000 lines or 32 MiB
:  status 1 at the start; later 3, though a plain file is read on
|  frames in a stack
:  65536
:  a line is malformed; a longer unwound stack keeps its innermost
|  a feature, such as tracepoint formats
:  256 MiB
:  status 3
|  decompression
:  256 MiB plus 10000 times the input
:  status 3
|  records held for sorting, from a pipe or *-z*
:  1 GiB
:  they are let go early, with a warning

A pprof input is held in memory, within the limits in *pd-formats*(5). Otherwise
memory does not grow with the length of a recording that has round markers. One
without them is sorted whole.

# COMPATIBILITY

Commands, flags, columns and statuses stay as they are in later releases, and
what one release has stored opens in every later one. Lines and pd's own records
in perf.data carry a version, now 1; a higher one is refused.

# EXAMPLES

```
pd-record -g -o perf.data -- ./server
pd-hist perf.data
pd-cat perf.data | pd-resolve | pd-filter --comms server | pd-hist -s dso,symbol
pd-buildids --with-hits perf.data | pd-archive > symbols.tar.gz
```

# SEE ALSO

*pd-fields*(7), *pd-waiting*(7), *pd-lines*(5), *pd-formats*(5), *perf*(1)
