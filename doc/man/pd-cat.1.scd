pd-cat(1)

# NAME

pd-cat - convert and join recordings

# SYNOPSIS

*pd-cat* [*-F* _FIELD_,... | *--info* | *--list-fields* | *--format* _FORMAT_ | *-b*] [_FILE_...]

# DESCRIPTION

Writes its inputs in turn as lines (*pd-lines*(5)), with all that the recording
itself knows, and opens no other file. It resolves only for an export, or for a
field such as *symbol*, *srcline* or *stack* that *-F* or *--where* names.

# OPTIONS

*-F*, *--fields* _FIELD_,...
	Print samples only, these fields only (*pd-fields*(7)), in this order and
	separated by tabs. A missing value is -. With *--format json*, print an
	object for each sample instead, in which numbers are numbers, addresses are
	strings, lists are arrays and a missing value is null. *count* is a line's
	count=, else its f.count=, else 1. Asking for a list of the stack unwinds
	it, which uses up *regs* and *ustack*. A name that no sample has makes the
	status 3.

*--header*
	With *-F*, print a line of the fields' names first.

*--list-fields*
	Print each field's name, type and meaning, separated by tabs. If inputs are
	named, list their own fields too, and leave out those that are recorded only
	on request, such as *addr*, if they lack them.
	Standard input is read only if it is named, as -.

*--diff*, *--no-diff*
	Take two numbers from the end of each line of folded stacks, or one; see
	*pd-formats*(5).

*--label* _KEY_=_VALUE_
	Give every sample the field _KEY_, in place of any that it has. It may be
	repeated. Of pd's own fields, only *host* can be set.

*--info*
	Summarise each input as lines of a key, a tab and a value: where and how it
	was recorded, each event's samples, period and losses, its duration, its
	labels, the date at which *pd-record* started it, and whether it is complete. A blank line parts the inputs.

*--format* *lines*|*json*|*perf-script*|*pprof*|*firefox*|*llvm-profgen*|*bolt*
	See *EXPORTS*.

*--dso* _FILE_
	The program or library that *llvm-profgen* or *bolt* is for: its recorded
	path, its short name, or 8 or more digits of its build-id. A path to a file
	here also matches whatever has that file's build-id.

*-e*, *--event* _LIST_
	With *--dso*, narrow the choice of the one event that is used; see *pd*(7).

*-b*, *--binary*
	Write perf.data; see *WRITING PERF.DATA*.

*-z*, *--compress*
	Compress it with zstd, as *perf record -z* does.

# WRITING PERF.DATA

*-b* writes a recording in time order, compressed only with *-z*, in this
machine's byte order, in a form that perf 6.1 and 7.2 read. That is file layout
if the output can seek, else pipe layout, and never to a terminal. *-o* gives mode 0600.

From perf.data it keeps every record of the kernel's and the features that still
apply. Hardware traces and unknown records are left out, with a warning. A
tracepoint whose format is lost, as in a killed recording, becomes a raw event.
A cut recording stays marked as cut: perf reads it, and pd still gives status 3.

From lines, or when pd adds an event of its own, the file is built anew. It keeps
all that lines hold, and warns of what perf will not see. pd shows the names,
name=value fields and event details of the lines. perf looks the addresses up and
unwinds copied stacks, but sees no tracepoint's fields. The records wait in
*$TMPDIR* until their end.

Several inputs are joined into one such file. pd reads its parts in turn, each
with its own processes, kernel, build-ids and #info lines, and so reports the same
as from the inputs. perf takes the file for one machine's. So that it shows no
wrong name, it sees these changes:

- A pid or tid that an earlier part has used becomes one above 4194304.
- A second build under one path gets another spelling of it, such as /./bin/app.
- There is one kernel, the first. Code of the same build from another boot is moved
  to its addresses. Other kernels, and other boots' modules, have no names.

Recordings that were joined with *cat* have to pass through *pd-cat* as lines first.

# EXPORTS

*json*
	Without *-F*, an object for each sample, one a line, with all that its line
	has; - is null.
	*stack*, *stack_paths*, *stack_ips*, *stack_modes* and *stack_srclines*
	are arrays, root first;
	an inlined function's ip is null. *count* is always there. Addresses are
	strings, and so are name=value fields other than weights and page sizes (name them with *-F* to get numbers). A byte that is not UTF-8 becomes the text \\xHH.

*perf-script*
	The text of *perf script -F comm,pid,tid,cpu,time,period,event,ip,sym,dso*,
	for FlameGraph, speedscope and the Firefox Profiler. A sample's *trace* follows
	its event, after *pd-resolve --trace*. So that importers drop
	nothing, a sample with no call chain gets a stack of one frame, a space in a
	path is \\x20, and a missing task or time is 0. Addresses are virtual. A
	*count=* line becomes one sample, with a warning.

*pprof*
	A gzipped profile for *go tool pprof*. Each of at most 1024 events has the
	sample types _EVENT_ and _EVENT_\_samples; the default follows the
	rule in *pd*(7). A last type, *samples*, repeats the default event's, for
	*go build -pgo*. Samples carry the labels comm, pid, tid, host, buildid,
	cgroup_path and state where they have them, input if there are several, and all
	fields that *--label* or awk added.

	It holds what *pprof -list* and *-disasm* need: each frame's line, each
	function's first line, and mappings with their build-ids. For these, lines must
	come with their mmap lines. Inlined calls are there even without *--inline*;
	*pprof -noinlines* hides them. A caller's address lies in its call. The period is
	the default event's mean, and the time is the first sample's, if the recording
	tells the date, as one made with *-k mono* does.

*firefox*
	A time line for the Firefox Profiler, in its processed JSON, version 60. It
	holds the names, so the viewer needs no symbol server. See *THE TIME LINE*.

*llvm-profgen*
	For *llvm-profgen --unsymbolized-profile* _FILE_ *--use-offset=0*: the ranges
	of code that ran, and the branches taken. A plain sample is a range of one
	instruction. See *PROFILES FOR COMPILERS*.

*bolt*
	For *llvm-bolt -data* _FILE_. From plain samples it is an .fdata file, which
	starts with no_lbr and needs the file's symbols. From branches it is BOLT's
	pre-aggregated form: add *--pa*.

# PROFILES FOR COMPILERS

Both formats count by ELF address, in one build of the file that *--dso* names,
over all the inputs. Each sample or branch counts once, whatever its period.
doc/compilers.md has the commands for clang, BOLT and Go.

The status is 1, and nothing is written, if *--dso* matches no sample or more than
one build; the message lists the files with their build-ids. It is also 1 if the
file is not found. Samples in it that cannot be placed, as in totals or in lines
without their mmap lines, are left out with status 3.

If any sample has branches in the file, plain samples are left out, with a
warning. So is a range between two branches that would run backwards or out of its
function. Branches that are a call stack (*--call-graph lbr*), or only of some kinds
(*-j any_call*), do not tell what ran, so their samples count as plain ones.

# THE TIME LINE

Each thread that has samples gets a track, under its process. Both begin and end
at their fork and exit, and show their last name.

The track holds the thread's time, in milliseconds: the samples of the input's
first clock, and its waits. Those come from *pd-record --off-cpu*, or from the
switch records of any recording. The totals are those of *pd-hist -e wall*.

[[ *Samples of*
:< *Become*
|  a wait
:  weight along its whole length that uses no CPU, and a marker named blocked or preempted
|  *span*
:  a marker named after its *call*, with its stack and fields, and no weight
|  any other event
:  a track of their own, _COMM_ [_EVENT_], weighed by their periods
|  a tracepoint
:  the same, and a marker for each, with its stack and fields

So no track adds two events up, though the viewer does if you select several
tracks. It calls any count that is not of time or bytes "samples". A selected
range gets its part of a wait to within 0.5% of the time line, or 1 ms.

Each input has its own processes. An id that is in use already gets a suffix, as
in 812.2. Inputs are lined up by the wall clock if all of them have it, and else
by their times as recorded. Samples with no time, as in folded stacks, weigh at
the start, with a warning.

The whole time line is held in memory, here and in the browser. Cut a long
recording down with *--where* or *pd-filter*(1).

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *--merge*, *-o*/*--output*, *--where*,
*--since*, *--until*,
*-q*/*--quiet*,
*-v*/*--verbose*, *-h*/*--help*, *-V*/*--version*; the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack*, *--strict*; and the exit statuses.

# EXAMPLES

Who reads how much:

```
pd-cat -F comm,f.fd,f.count reads.data
```

Failed calls, for jq:

```
pd-cat -F time,comm,f.ret --where 'f.ret < 0' --format json calls.data
```

Make a killed recording, or a newer perf's, readable by perf:

```
pd-cat -b -o mended.data perf.data
```

Edit a recording with awk:

```
pd-cat perf.data | awk -F'\t' '$1 != "sample" || $2 > 812.5' | pd-cat -b -o late.data
```

A time line with waits, for the Firefox Profiler's "Load a profile from file":

```
pd-record --off-cpu -g -- make -j8
pd-cat --format firefox -o timeline.json perf.data
```

For pprof:

```
pd-cat --format pprof -o cpu.pb.gz perf.data
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-resolve*(1), *pd-lines*(5)
