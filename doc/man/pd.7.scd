pd(7)

# NAME

pd - small filters that record and read Linux perf.data

# DESCRIPTION

pd is a set of commands that record profiles on Linux and report on them. They
read and write the same perf.data files as *perf*(1). This records a program
with its call stacks, and then lists the functions that used the most CPU time:

```
pd-record -g -o perf.data -- ./server
pd-hist perf.data
```

Each command does one job, and you combine them with pipes. Between commands, a
profile travels as perf.data or as text with one record on each line, so grep
and awk can be part of the pipeline:

```
pd-resolve perf.data | grep -w malloc | pd-flame > malloc.svg
```

This page describes what the commands have in common. Each also has its own
page:

[[ *pd-record*(1)
:< samples a command, running processes or CPUs
|  *pd-cat*(1)
:  converts between perf.data, text and other tools' formats
|  *pd-resolve*(1)
:  turns addresses into function names
|  *pd-filter*(1)
:  keeps the samples that match your conditions
|  *pd-span*(1)
:  measures how long each call took
|  *pd-hist*(1)
:  counts samples by function, or by any other field
|  *pd-annotate*(1)
:  shows the cost of each source line or instruction
|  *pd-diff*(1)
:  compares two profiles
|  *pd-flame*(1)
:  draws a flame graph
|  *pd-buildids*(1)
:  lists the binaries that a recording needs
|  *pd-archive*(1)
:  packs those binaries, and manages the build-id directory
|  *pd-collect*(1)
:  records a host from cron or a systemd timer

All the commands follow four rules.

. *Text and binary input are interchangeable.* Every command that reads a
  profile accepts both perf.data and pd's text format (*pd-lines*(5)). The text
  holds everything that a report can show. The same field names (*pd-fields*(7))
  work in every command.
. *The result does not depend on how you split up the pipeline.* A command looks
  up the symbols that it needs, unless its input already has them. So give
  symbol options to the first command that looks up symbols. A command warns if
  it is given them too late to have an effect.
. *Symbols never come from the wrong build.* pd does not use a binary that is
  known to differ from the one that ran. If it cannot check a binary, it warns.
. *Missing data is always reported.* That includes truncated input, lost samples
  and addresses with no symbol. If the data is truncated anywhere in a pipeline,
  the exit status of the last command shows it, provided that the commands in
  between pass on the start and end marks (in text, the #pd and #end lines).

# TERMS

The manual uses these words in the following senses.

*recording*
	A perf.data file or pipe, as *pd-record* or *perf record* writes it.

*lines*
	pd's text format, which has one record on each line. See *pd-lines*(5).

*stream*
	The records that a command reads or writes, in any format.

*record*
	One item of a stream. Most records are samples. Others describe a memory
	mapping, a thread's new name, a fork, an exit, and so on.

*field*
	A named value of a sample, such as *comm*, *symbol* or *period*. See
	*pd-fields*(7).

*resolve*
	To turn the addresses of a sample and its call stack into symbols (function
	names).

*totals*
	A report that was saved with *pd-hist --format lines*. Each of its lines
	sums many samples, and other commands can read it as input. The _#dropped
	totals_ are something else: they are the sums of the samples that a filter
	removed.

*build-id directory*
	The directory that holds copies of binaries, indexed by build-id, so that a
	recording can still be resolved after the originals have changed. By default
	it is ~/.debug, which perf uses too.

*hit*
	A file or an address is hit if a sample fell in it.

*slice*
	One file of a recording that is rotated with *pd-record --switch-output*.

*wait*
	One stretch of time that a thread spent off the CPU. See *pd-waiting*(7).

*span*
	The time between two paired samples, such as the entry to a system call and
	the return from it. See *pd-span*(1).

*label*
	A field that you add to every sample with *--label* _KEY_=_VALUE_, such as
	the name or the version of a service.

*round marker*
	perf's FINISHED_ROUND record. A recorder copies out one CPU's ring buffer
	after another, so its records are not in time order. A round marker tells
	the reader that earlier records can now be sorted by time.

# OPTIONS

Most commands take these options. Each command's page lists the ones that it
takes. The options for finding symbols are under *SYMBOLS*.

*-i*, *--input* _FILE_
	Read _FILE_. This is the same as giving _FILE_ as an argument, and it may be
	repeated.

*--merge*
	Interleave the inputs by time, instead of reading one after another. Use it
	for recordings that were made at the same time, on one host and with the
	same clock. A pid then means the same process in all the inputs. It is an
	error if the inputs name different hosts.

*-o*, *--output* _FILE_
	Write to _FILE_ instead of standard output. The output goes to a temporary
	file, which is renamed to _FILE_ when it is complete. _FILE_ may be one of
	the inputs, with two exceptions that protect recordings: a perf.data input
	can be replaced only with *-b*, and the files of a directory recording
	cannot be replaced at all.

*-b*, *--binary*
	Write perf.data instead of lines. See *pd-cat*(1).

*-z*, *--compress*
	With *-b*, compress the output with zstd.

*--where* _EXPR_
	Keep only the samples for which _EXPR_ is true, as in *--where 'comm ==
	"nginx"'*. *pd-fields*(7) describes the expressions. If you repeat the
	option, all of them must be true. On any command, the result is the same as
	piping the input through *pd-filter --where* first.

*--since* _DATE_, *--until* _DATE_
	Keep only the samples taken at or after _DATE_ (*--since*), or before _DATE_
	(*--until*). See *DATES*. Every command that takes *--where* takes these
	too.

*-j*, *--jobs* _N_
	Use at most _N_ threads, from 1 to 1024. The default is *$PD_JOBS* if that
	is set, and otherwise the number of CPUs that the command may run on (its
	affinity mask). The output, the warnings and the exit status are the same
	for any _N_. Under *ulimit -v*, each thread after the first needs 1 GiB of
	that limit.

	A command that takes this option runs under *SCHED_BATCH* (see *sched*(7))
	if its standard input or output is a pipe, so that the commands of a
	pipeline interrupt each other less. It keeps its share of the CPU, and any
	other policy set with *chrt*(1).

	Up to 16 threads share the samples of a perf.data input. They do so for
	*pd-hist* with the common sort keys, *--children*, *-g*, folded stacks,
	*pd-flame*, pprof, and the lines that *pd-cat* and *pd-resolve* write.

	The records of a recording made with *-z* are decompressed on one more
	thread. If the inputs are many small ones, several are decompressed at once.

	Other work gains little from more threads. That includes text input,
	*--merge*, any selection or edit, *--stats*, *--weight*, off-CPU time,
	*pd-diff*, *pd-span*, most of *pd-annotate* and JIT code. It also includes
	recordings that have an mmap or a fork every few hundred samples, though
	for a plain report of those, other threads load the symbols and add up the
	samples.

	Every command that reads a stream takes this option. In *pd-record*, *-j* is
	the branch filter instead, as it is in *perf record*.

*-q*, *--quiet*
	Do not print warnings or progress. Errors are still printed, and so are the
	messages that explain exit status 3.

*-v*, *--verbose*
	Also print which files the symbols came from, and warn about problems that
	affect less than 1% of the samples.

*-h*, *--help*
	Print the options and some examples.

*-V*, *--version*
	Print the version.

# INPUT

Name the inputs as arguments, or with *-i*. The name - means standard input. If
you name no input, a command reads standard input, or the file perf.data if
standard input is a terminal.

pd recognises the format from the first bytes, and ignores the file's name. It
reads:

- perf.data from *pd-record*, from any version of perf since 2009, or from
  simpleperf. It may be in file layout or pipe layout (*perf record -o -*), in
  either byte order, and compressed with *perf record -z*
- a directory recording, as *perf record --threads* or *--kcore* makes
- lines
- folded stacks, the output of *perf script*, and pprof; see *pd-formats*(5)
- any of these files, compressed with gzip or zstd

Several inputs are read one after another. Each has its own processes and its
own kernel, and events with the same name are added together. Joining files of
one format with *cat* has the same effect as naming them all, except for pprof.

The records of perf.data are sorted by time as they are read, with the help of
its round markers. Lines are never reordered.

A perf.data file in file layout keeps event names and other details at its end.
So if it arrives through a pipe, or is compressed with gzip or zstd, pd first
copies it to *$TMPDIR*.

In a recording by *perf record --off-cpu*, the periods are in nanoseconds. perf
adds up short sleeps into samples that have no timestamp, so *--time* leaves
those out.

## Truncated or damaged input

If a recording is truncated, or its recorder was killed, pd reads every complete
record, prints the offset at which the data stops, and exits with status 3. Two
cases cannot be detected. One is a recording in perf's own pipe layout, which
has no end mark, that stops exactly between two records. The other is a
directory recording whose last file is missing.

*perf record -z* sometimes ends without writing all of its compressed data. perf
then reads the file without a warning, but the last records are missing from it.
pd treats such a file as truncated. *pd-record -z* always writes everything.

pd warns when it skips records of unknown types, hardware traces, or the counts
of *perf stat record*. It also warns when perf or the kernel marked data as
missing: a list of memory mappings that perf did not finish, or gaps, collisions
and decoding errors in a hardware trace.

If a file is overwritten, truncated or touched while pd is reading it, pd prints
an error and exits with status 1. It is safe to append to the file, to remove
it, or to rename another file over it.

In any text input, a block of NUL bytes counts as damage. pd skips the line that
contains it and exits with status 3. A list of names or of kernel symbols that
contains such a block is rejected.

# OUTPUT

Results go to standard output, and messages go to standard error. A message
about an input gives the offset or the line number:

```
COMMAND: FILE: offset 0x1f8: what is wrong
COMMAND: FILE:LINE: what is wrong
```

If standard error is a terminal, a command that runs for more than a second
shows its progress there.

A command flushes its output whenever it has to wait for input, so a pipeline
can show samples while they are being recorded.

All text that pd writes is valid UTF-8. Any other byte is written as \\xHH. The
output does not depend on the locale.

# EVENTS

Each event has its own total. pd never adds two events together unless you ask
it to.

Some views, such as a flame graph or folded stacks, show only one event. They
show the _default event_, and print a warning with the number of samples of each
event that they left out. *pd-hist* and *pd-diff* print the default event's
table first, and a pprof export marks it as its default. Among the events that
have samples, the default event is:

. the one that a pprof input marks as its default, if there is one;
. otherwise cycles, or a clock such as cpu-clock;
. otherwise the first in order of name.

Use *-e* _LIST_ to choose other events. An item of the list matches an event by
its full name, or by its name without the modifiers, terms, PMU or subsystem.
For example, cycles matches cycles:ppu and cpu/cycles,period=9/, and
sched_switch matches sched:sched_switch. An item may also be a glob, such as
'syscalls:sys_enter\_\*'.

If you name *off-cpu* or *wall* with *-e*, pd calculates the time that threads
spent waiting. See *pd-waiting*(7).

A hybrid CPU has a separate event for each kind of core, such as
cpu_core/cycles/ and cpu_atom/cycles/. The one with more samples is the default.
If *-e* matches the same event on several kinds of core, as *-e cycles* does, a
view of one event shows them together.

# SYMBOLS

To resolve a sample, pd needs the binary that was running. It searches the
build-id directory, the system's debug directories and the recorded path.
doc/symbols.md has the full list.

pd uses a file only if its build-id matches the recorded one. If the recording
has no build-id for a file, pd rejects the file if it has changed since the
recording, and uses it with a warning if that cannot be checked.

At the end, pd prints one warning for each file that left samples unresolved.
The warning gives the share of samples, the reason and the remedy.

*--buildid-dir* _DIR_
	Use _DIR_ as the build-id directory. It has the same layout as perf's. The
	default is *$PERF_BUILDID_DIR* if that is set, and otherwise ~/.debug.

*--symfs* _DIR_
	Look for the recorded paths under _DIR_, such as the mounted root file
	system of another machine. If the recording has no build-id for a file, pd
	trusts the file that this option, *--kallsyms* or *--vmlinux* provides.

*--kallsyms* _FILE_
	Read kernel symbols from _FILE_, which is a copy of /proc/kallsyms.

*-k*, *--vmlinux* _FILE_
	Read kernel symbols from the ELF file _FILE_.

*--debuginfod*
	Download missing files from the servers in *$DEBUGINFOD_URLS*. Without this
	option, pd never uses the network.

*--inline*
	Add a frame to call stacks for each inlined call.

*--no-demangle*
	Do not demangle C++ and Rust symbols.

*--max-stack* _N_
	Keep only the innermost _N_ frames of each call stack. Frames that
	*--inline* adds do not count towards _N_. By default all frames are kept.

*--strict*
	Exit with status 3 if a file that was hit is missing, is the wrong build, or
	could not be checked.

# DATES

*--since* and *--until* accept these forms:

2026-12-25 14:00
	Local time, according to *$TZ*. You may add seconds and a fraction, and
	write T in place of the space. A date with no time means midnight.

2026-12-25T14:00Z
	UTC. You may write an offset such as +01:00 in place of the Z.

Fri, 25 Dec 2026 14:00:00 +0100
	The output of *date -R*. The output of *date -u* in the C locale works too.

14:00, yesterday 14:00
	That time today, or yesterday.

10m ago, -10m, now
	A time relative to the present. The units are s, m, h and d.

@1798207200
	Seconds since 1970.

An ambiguous date is a usage error. Examples are 01/02/2026, a zone name such as
CST, and a local time that occurred twice, or not at all, because the clocks
changed.

These options need a recording that stores the time of day. *pd-record*(1)
always stores it, but *perf record* does so only with *-k*. If a recording does
not have it, pd reports that recording, leaves out its samples and exits with
status 3.

# MANY RECORDINGS

You can search a large collection of recordings without reading all of them:

```
pd-hist --since 14:00 --until 14:05 --where 'host == "web2"' fleet/*.data
```

When *pd-record*(1) finishes a file, it stores a summary in it. Given several
inputs, pd skips a file if the summary shows that no sample can pass *--since*,
*--until*, or a *--where* on *host* or on labels. *-v* prints how many files
were skipped.

The samples of a skipped file still count in the #dropped totals, so percentages
are the same as if it had been read. But pd does not see its threads, its lost
samples or any damage inside it.

Some files are never skipped: those written by perf or by *-b*, and those
recorded with *--off-cpu* or *--switch-events*.

If one of several inputs is unreadable, empty or in an unknown format, pd
reports it. Commands that take *--where* then continue with the other inputs.
The exit status is still 1, so *-o* does not create its file.

# LIMITS

[[ *What*
:< *Limit*
:< *Beyond the limit*
|  events in one input
:  65536
:  status 1
|  length of a line
:  16 MiB
:  status 1
|  consecutive text with no usable record
:  about 1000000 lines or 32 MiB
:  status 1 at the start of the input; later, status 3, and pd reads on only in
   a regular file (past the line limit, only if it is uncompressed)
|  frames in a call stack
:  65536
:  a line counts as malformed; an unwound stack keeps its innermost frames
|  one header section of perf.data, such as the tracepoint formats
:  256 MiB
:  status 3
|  decompressed size
:  256 MiB plus 10000 times the compressed size
:  status 3
|  records buffered for sorting, from a pipe or a *-z* recording
:  1 GiB
:  pd warns and passes them on early, so they may be out of order

Memory use does not grow with the length of a recording that has round markers.
A recording without them has to be sorted as a whole. A pprof input is held in
memory, within the limits given in *pd-formats*(5).

# COMPATIBILITY

Later releases will keep the existing commands, options, columns and exit
statuses. Every later release can read what an earlier one has stored.

Lines, and the records that pd adds to perf.data, carry a format version, which
is now 1. pd rejects input with a higher version.

# ENVIRONMENT

*PD_JOBS*
	The default for *--jobs*.

*PERF_BUILDID_DIR*
	The default for *--buildid-dir*.

*DEBUGINFOD_URLS*
	The servers that *--debuginfod* uses.

*TMPDIR*
	The directory for temporary files.

*TZ*
	The time zone of a date that does not give one.

# EXIT STATUS

*0*
	Success, even if there were no samples. Samples that the kernel lost or
	throttled cause only a warning, and so do filter items that matched nothing.

*1*
	Failure. An input was unreadable, empty or in an unknown format, or a write
	failed. *-o* does not create its file.

*2*
	Usage error.

*3*
	Partial result. Something was missing, but everything else was processed and
	written. The causes are truncated or malformed input, a filter or sort key
	that uses a field which the input does not have, a file that is missing from
	an archive, and *--strict*.

If several apply, 2 takes precedence over 1, and 1 over 3. *pd-record*(1) has
its own exit statuses, and *pd-diff*(1) adds status 4. A command that writes to
a closed pipe is ended by SIGPIPE.

# EXAMPLES

Record a program, and draw a flame graph:

```
pd-record -g -o perf.data -- ./server
pd-flame perf.data > cpu.svg
```

Convert to lines, resolve, filter and count, with one command for each step:

```
pd-cat perf.data | pd-resolve | pd-filter --comms server | pd-hist -s dso,symbol
```

Pack the binaries that another machine needs to resolve the recording:

```
pd-buildids --with-hits perf.data | pd-archive > symbols.tar.gz
```

# SEE ALSO

*pd-fields*(7), *pd-waiting*(7), *pd-lines*(5), *pd-formats*(5), *perf*(1)
