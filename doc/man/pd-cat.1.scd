pd-cat(1)

# NAME

pd-cat - print, convert and join recordings

# SYNOPSIS

*pd-cat* [*-F* _FIELD_,... | *--info* | *--list-fields* | *--format* _FORMAT_ |
*-b*] [_FILE_...]

# DESCRIPTION

*pd-cat* reads its inputs one after another and prints them as text, with one
record on each line (*pd-lines*(5)). It can also print chosen fields, as *perf
script -F* does, or convert a recording for another tool:

```
pd-cat perf.data | less
pd-cat -F time,comm,symbol perf.data
pd-cat --format pprof -o cpu.pb.gz perf.data
```

By default it prints everything that the recording itself contains, and opens no
other file, so the samples have addresses but no symbols. It resolves samples
only for an export, or when *-F* or *--where* names a field such as *symbol*,
*srcline* or *stack*. To get lines with symbols, use *pd-resolve*(1).

# OPTIONS

*-F*, *--fields* _FIELD_,...
	Print only samples, and only these fields (*pd-fields*(7)), in this order
	and separated by tabs. A missing value is printed as -. If no sample has one
	of the fields, the exit status is 3.

	With *--format json*, print an object for each sample instead. Numbers are
	JSON numbers, addresses are strings, lists are arrays, and a missing value
	is null.

	The field *count* is the line's count= if it has one, otherwise the
	tracepoint field f.count, and otherwise 1. Asking for *stack* or another
	per-frame field unwinds copied stacks, and *regs* and *ustack* are then no
	longer available.

*--header*
	With *-F*, first print a line with the names of the fields.

*--list-fields*
	Print the name, type and meaning of each field, separated by tabs. If you
	name inputs, the list includes their own fields, and omits optional fields
	such as *addr* that they did not record. Standard input is read only if you
	name it, as -.

*--info*
	Print a summary of each input. It shows where and how the input was
	recorded, the date at which *pd-record* started it, its duration, its
	labels, the samples, period and lost samples of each event, and whether it
	is complete. Each line has a key, a tab and a value, and a blank line
	separates the inputs.

*--label* _KEY_=_VALUE_
	Add the field _KEY_ to every sample, replacing any value that it already
	has. You may repeat this option. The only built-in field that you can set is
	*host*.

*--format* *lines*|*json*|*perf-script*|*pprof*|*firefox*|*llvm-profgen*|*bolt*
	Choose the output format. The default is *lines*. See *EXPORTS*.

*--dso* _FILE_
	With *--format llvm-profgen* or *bolt*, name the program or library to make
	the profile for. Give its recorded path, its short name, or at least 8
	digits of its build-id. If _FILE_ is the path of an existing file, it also
	matches any recorded file with the same build-id.

*-e*, *--event* _LIST_
	With *--dso*, choose the event. Only one is used. See *EVENTS* in *pd*(7).

*-b*, *--binary*
	Write perf.data. See *WRITING PERF.DATA*.

*-z*, *--compress*
	With *-b*, compress the output with zstd, as *perf record -z* does.

*--diff*, *--no-diff*
	Say whether each line of a folded-stacks input ends in two numbers, before
	and after (*--diff*), or in one (*--no-diff*). See *pd-formats*(5).

# SHARED OPTIONS

*pd*(7) describes *-i*/*--input*, *--merge*, *-o*/*--output*, *--where*,
*--since*, *--until*, *-j*/*--jobs*, *-q*/*--quiet*, *-v*/*--verbose*,
*-h*/*--help* and *-V*/*--version*. It also describes the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack* and *--strict*.

# EXPORTS

*json*
	One JSON object for each sample, each on its own line. Without *-F*, the
	object has every field of the sample's line, with null in place of -, and
	always has *count*.

	*stack*, *stack_paths*, *stack_ips*, *stack_modes* and *stack_srclines* are
	arrays, outermost frame first. The address of an inlined function is null.
	Addresses are strings. So are the _name_=_value_ fields, except for weights
	and page sizes. Name them with *-F* to get them as numbers. A byte that is
	not valid UTF-8 becomes the text \\xHH.

*perf-script*
	The format of *perf script -F
	comm,pid,tid,cpu,time,period,event,ip,sym,dso*, which FlameGraph, speedscope
	and the Firefox Profiler can import. A tracepoint's text is included, after
	the event, only if the input came through *pd-resolve --trace*. Addresses
	are virtual addresses.

	Some details differ from perf's output, so that importers do not drop
	samples. A sample with no call stack gets a stack of one frame, a space in a
	path is written as \\x20, and a missing pid, tid or time is written as 0. A
	line with *count=* becomes a single sample, with a warning.

*pprof*
	A gzipped profile for *go tool pprof*. See *THE PPROF EXPORT*.

*firefox*
	A timeline for the Firefox Profiler, in version 60 of its processed JSON
	format. It includes the symbols, so the viewer needs no symbol server. See
	*THE TIMELINE*.

*llvm-profgen*
	Input for *llvm-profgen --unsymbolized-profile* _FILE_ *--use-offset=0*. It
	lists the ranges of code that ran and the branches that were taken. A sample
	without branches is a range of one instruction. See *PROFILES FOR
	COMPILERS*.

*bolt*
	Input for *llvm-bolt -data* _FILE_. If the samples have no branches, it is
	an .fdata file that starts with no_lbr, and making it needs the binary's
	symbols. If they have branches, it is in BOLT's pre-aggregated format, so
	add *--pa* to the llvm-bolt command. See *PROFILES FOR COMPILERS*.

# THE PPROF EXPORT

Each event gets two sample types, _EVENT_ and _EVENT_\_samples. There may be at
most 1024 events. The default type is that of the default event (see *EVENTS* in
*pd*(7)). A final type, *samples*, repeats the default event's sample counts,
because *go build -pgo* needs that name.

Samples carry the labels comm, pid, tid, host, buildid, cgroup_path and state,
if they have those fields. They also carry input if there are several inputs,
and every field that was added by *--label* or awk.

The profile has what *pprof -list* and *-disasm* need: the source line of each
frame, the first line of each function, and the memory mappings with their
build-ids. If the input is lines, it must include its mmap lines for this.
Inlined calls are included even without *--inline*, and *pprof -noinlines* hides
them. The address of a caller points into its call instruction.

If the input is a regular file, source lines are read after its last sample. A
binary that is overwritten before then can lose its source lines, and a warning
says so.

The profile's period is the mean period of the default event. Its start time is
that of the first sample, if the recording has the time of day, as one made with
*-k mono* does.

# THE TIMELINE

In the *firefox* export, each thread that has samples gets a track, grouped
under its process. Threads and processes begin at their fork, end at their exit,
and are shown with the last name that they had.

A thread's track shows its time in milliseconds. That time consists of the
samples of the input's first clock event, and the thread's waits. The waits come
from *pd-record --off-cpu*, or from the context-switch records of any recording.
The sums agree with *pd-hist -e wall*.

[[ *Sample*
:< *Appears as*
|  a wait
:  Time with no CPU use, spread over the length of the wait, and a marker named
   blocked or preempted.
|  *span*
:  A marker named after its *call*, with its stack and fields. It adds no time
   to the track.
|  any other event
:  A sample in a separate track named _COMM_ [_EVENT_], weighted by its period.
|  a tracepoint
:  The same as any other event, and also a marker with its stack and fields.

So no track adds two events together, although the viewer does if you select
several tracks. The viewer calls every quantity "samples" unless it is time or
bytes. If you select a range that covers part of a wait, that part is accurate
to 0.5% of the timeline, or to 1 ms.

Each input has its own processes. An id that is already in use gets a suffix, as
in 812.2. Inputs are aligned by the time of day if all of them have it, and
otherwise by their recorded timestamps. Samples with no timestamp, such as those
from folded stacks, are placed at the start, with a warning.

Both pd-cat and the browser hold the whole timeline in memory. Use *--where* or
*pd-filter*(1) to reduce a long recording.

# PROFILES FOR COMPILERS

The *llvm-profgen* and *bolt* formats count samples by ELF address, over all the
inputs, in one build of the file that *--dso* names. Each sample or branch
counts once, whatever its period. doc/compilers.md has the commands for clang,
BOLT and Go.

If any sample has branches in that file, pd-cat uses only the branches, and
warns that it left out the samples without them. It also warns about, and leaves
out, a range between two branches that would run backwards or leave its
function.

Some branch records do not show which code ran: those that form a call stack
(*--call-graph lbr*), and those limited to some kinds of branch (*-j any_call*).
Their samples count as samples without branches.

If *--dso* matches no sample, or matches more than one build, pd-cat writes
nothing, lists the files with their build-ids, and exits with status 1. The
status is also 1 if the file cannot be found. Samples whose ELF address cannot
be determined are left out, with status 3. That happens with totals, and with
lines that have lost their mmap lines.

# WRITING PERF.DATA

*-b* writes a recording that perf 6.1 and 7.2 can read. It is sorted by time, is
in this machine's byte order, and is compressed only with *-z*. It uses file
layout if the output is seekable, and pipe layout otherwise. pd-cat does not
write it to a terminal. A file created with *-o* has mode 0600.

## From one perf.data input

All the kernel's records are kept, and so are the header sections (perf's
"features") that still apply. Hardware traces and records of unknown types are
left out, with a warning.

If a tracepoint's format is missing, as it is when the recorder was killed, the
tracepoint becomes a raw event. A truncated recording stays marked as truncated:
perf can read the result, but pd still exits with status 3 on it.

## From lines

If the input is lines, or pd adds an event of its own such as *span*, the
records are built from scratch. They are kept in *$TMPDIR* until the input ends.

The file keeps everything that the lines held, so pd shows the same symbols,
_name_=_value_ fields and event details. perf sees less, and pd-cat warns about
what it will miss. perf looks up the addresses itself and unwinds copied stacks,
but does not see the fields of tracepoints.

## From several inputs

Several inputs are joined into one file, which is built in the same way. pd
reads its parts one after another, each with its own processes, kernel,
build-ids and #info lines, so reports are the same as from the separate inputs.

perf assumes that the whole file comes from one machine. To stop it from showing
wrong symbols, pd-cat changes what perf sees:

- A pid or tid that an earlier part has used is replaced by a number above
  4194304.
- If two builds have the same path, the second gets a different spelling of it,
  such as /./bin/app.
- Only the first kernel is described. Addresses from another boot of the same
  build are moved to match it. Other kernels, and the modules of other boots,
  have no symbols.

*-b* cannot directly convert recordings that were joined with *cat*. Convert
them to lines first, as in *pd-cat joined.data | pd-cat -b -o out.data*.

# EXIT STATUS

See *pd*(7).

# EXAMPLES

Show how many bytes each program asked to read, and from which file descriptor:

```
pd-cat -F comm,f.fd,f.count reads.data
```

Print the system calls that failed, as JSON for jq:

```
pd-cat -F time,comm,f.ret --where 'f.ret < 0' --format json calls.data
```

Make a recording readable by perf, if its recorder was killed or was a newer
perf:

```
pd-cat -b -o repaired.data perf.data
```

Edit a recording with awk:

```
pd-cat perf.data | awk -F'\t' '$1 != "sample" || $2 > 812.5' | pd-cat -b -o late.data
```

Make a timeline that includes waits. Open it with "Load a profile from file" in
the Firefox Profiler:

```
pd-record --off-cpu -g -- make -j8
pd-cat --format firefox -o timeline.json perf.data
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-resolve*(1), *pd-lines*(5)
