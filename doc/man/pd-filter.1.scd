pd-filter(1)

# NAME

pd-filter - keep the samples that match your conditions

# SYNOPSIS

*pd-filter* [_OPTION_...] [*-b*] [_FILE_...]

# DESCRIPTION

*pd-filter* copies a stream, and leaves out the samples that do not match. This
reports on the time that one program spends in or under malloc and free:

```
pd-filter --comms server --through malloc,free perf.data | pd-hist
```

A sample is kept if it passes every option. It passes an option if it matches
any item in that option's list. Records other than samples are passed on.

Each sample is tested on its own, before anything is counted. So the sort keys
of a later report have no effect on which samples are kept.

For each event, pd-filter adds up the samples and periods that it left out, and
writes the sums in #dropped lines. *pd-hist --percentage absolute* uses them to
show percentages of the whole recording.

Some options need symbols: *--symbols*, *--through*, *--hide-unresolved*, the
options that edit stacks, and a *--where* that names a field such as *symbol*.
With any of these, pd-filter resolves samples as *pd-resolve*(1) does, so give
your symbol options to pd-filter and not to a later command. The other options
do not open any binaries.

# OPTIONS

## Choosing samples

*-c*, *-C*, *--comms* _LIST_
	Keep a sample if its thread had one of these names at the time.

*-d*, *--dsos* _LIST_
	Keep a sample if it is in one of these binaries or shared objects. Give the
	path or the short name.

*-S*, *--symbols* _LIST_
	Keep a sample if it is in one of these functions. Callers do not count. An
	item is always a name, even one like add that could be read as a hex
	address.

*--through* _LIST_
	Keep a sample if one of these functions is anywhere in its call stack. If it
	has no call stack, only its own function is tested.

*-e*, *--events* _LIST_
	Keep the samples of these events. Items may be short names or globs. See
	*EVENTS* in *pd*(7).

*--pids*, *--tids*, *--cpus* _LIST_
	Keep the samples of these processes, threads or CPUs. The list has numbers
	and ranges, such as 0,4-7.

*--modes* _LIST_
	Keep the samples taken in these modes: u (user), k (kernel), h (hypervisor),
	gu (guest user) or gk (guest kernel).

*--time* _FROM_,_TO_
	Keep the samples in this range of time, including both ends. Either end may
	be left empty. An end can be written in three ways:

	- as a timestamp in seconds, as *pd-cat*(1) prints it: 812.5,813
	- as a time after the first sample of each recording: +1s,+2s
	- as a percentage of the time from its first sample to its last: 10%,20%.
	  perf's spellings 10%-20% and 10%/2 mean the same

	If _TO_ is a percentage below 100, that end is excluded, so that adjacent
	ranges share no sample. With percentages the input is read twice, so it must
	be a file.

*--since* _DATE_, *--until* _DATE_
	Keep the samples whose time of day is in this range. See *DATES* in *pd*(7).

*-U*, *--hide-unresolved*
	Keep a sample only if its symbol is not [unknown].

*--where* _EXPR_
	Keep a sample if the expression is true. See *pd-fields*(7). If you repeat
	this option, all the expressions must be true.

Repeating an option that takes a list adds to that list, and repeating *--time*
adds a range. perf's singular spellings, such as *--pid* and *--cpu*, work too.

## Changing how they apply

*--invert*
	Keep exactly the samples that would otherwise be left out.

*-E*, *--regex*
	Treat each argument of *--comms*, *--dsos*, *--symbols*, *--through* and
	*--events* as one extended regular expression instead of a list. It may
	match any part of a name. With file://, each line of the file is one
	expression.

*--prune*
	Also remove the information that the kept samples do not need, so that you
	can give the output to someone else. See *SHARING A RECORDING*.

## Editing stacks

These options remove frames from the call stacks of the samples that are kept.
They are applied in the order shown here, after the options above have tested
the original stack. Each _REGEX_ is an extended regular expression for a
function's name, or file://_PATH_ for a file with one on each line. Each option
may be repeated.

*--root-at* _REGEX_
	Remove the callers of the outermost function that matches. A stack with no
	match is left as it is. Add *--through* to leave out those samples.

*--keep-frames* _REGEX_
	Remove every function that does not match.

*--drop-frames* _REGEX_
	Remove every function that matches.

If the sample's own function is removed, the sample moves to the innermost
remaining frame. Its *symbol*, *path*, *mode* and *ip* become those of that
frame, in every later report. The new *ip* is the return address minus one, so
that it points into the call instruction and gives the source line of the call.
If no frame remains, the symbol and the path become [other].

Editing never drops a sample, so the total of each event stays the same. A
sample with no call stack is treated as having one frame, its own function.

# SHARED OPTIONS

*pd*(7) describes *-i*/*--input*, *--merge*, *-o*/*--output*, *-b*/*--binary*,
*-z*/*--compress*, *-j*/*--jobs*, *-q*/*--quiet*, *-v*/*--verbose*,
*-h*/*--help* and *-V*/*--version*. It also describes the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack* and *--strict*.

# LISTS

The items of a list are separated by commas, and each must match a whole name. A
comma inside <> or () is part of the name, so C++ symbols need no escaping.
Elsewhere, write a comma as \\x2c. The other escapes of *pd-lines*(5) work too.

The item file://_PATH_ reads items from a file, one on each line. Commas in the
file are part of the names. Blank lines, CRLF line endings and a byte-order mark
are ignored. An empty file causes a warning.

An item matches both with and without the spaces around it. So *-S 'parse,
emit'* works, and so does a comm that really begins or ends with a space. To
require the space, write it as \\x20, or give that comm as the only item, as in
*-c 'app '*. Spaces around a regular expression in a file are removed, so write
such a space as [ ].

# SHARING A RECORDING

Normally pd-filter removes only samples, so its output still describes every
process that was recorded. *--prune* also removes:

- the processes and threads that have no kept sample, with their names,
  arguments, forks and context switches. A parent remains, as just a pid, if its
  child runs code that the parent mapped
- the memory mappings, build-ids and inodes of the files that no kept sample or
  caller is in
- the recorder's command line

The host name and the other #info lines remain. So do the #dropped totals, and
everything in a kept sample, such as the fields of a tracepoint.

A stack copied by *--call-graph dwarf* contains part of the process's memory,
and needs all of that process's mappings. To avoid sharing those, unwind the
stacks with *pd-resolve*(1) first.

With *--prune*, the records are kept in *$TMPDIR*, and nothing is written until
the input ends.

# EXIT STATUS

The statuses are those of *pd*(7). In particular:

- An item that matches no sample of the input causes only a warning.
- If a sample does not have the field that an option tests, it fails that
  option, and the status is 3.
- If a list file cannot be read, the status is 1.
- An empty argument or a malformed item gives status 2.

# EXAMPLES

Show chosen functions of one program, as percentages of the whole recording:

```
pd-filter --comms server --symbols file://hot.txt perf.data |
	pd-hist --percentage absolute
```

Keep the calls of one program that were slow or failed:

```
pd-span calls.data | pd-filter --where 'comm == "nginx" && (f.ret < 0 || period > 5ms)'
```

Show only the Python functions, in a recording of python -X perf:

```
pd-filter --keep-frames '^py::' perf.data | pd-hist --children
```

Show everything except the idle task:

```
pd-filter --invert --pids 0 perf.data | pd-hist
```

Show everything that happens under the allocator:

```
pd-filter -E --through '^(malloc|free|operator new)' perf.data | pd-hist -g
```

Pass one process on to perf:

```
pd-filter --pids 4242 -b perf.data | perf report -i -
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-hist*(1), *pd-resolve*(1), *pd-lines*(5)
