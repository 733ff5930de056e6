pd-filter(1)

# NAME

pd-filter - keep the samples that pass every option

# SYNOPSIS

*pd-filter* [_OPTION_...] [*-b*] [_FILE_...]

# DESCRIPTION

Passes on the samples that pass every option, and all other records. A sample
passes an option if it matches any of its items. Each sample is tested by itself
before anything is counted, so a later report's keys do not change what is kept.

The samples and periods that were left out are summed for each event in #dropped
lines, which *pd-hist --percentage absolute* uses.

*--symbols*, *--through*, *--hide-unresolved*, the options that edit stacks, and a
*--where* that names a field such as *symbol* resolve samples as *pd-resolve*(1)
does, so symbol options belong on this command then. The other options open no
file.

# OPTIONS

*-c*, *-C*, *--comms* _LIST_
	The thread's name, at the time of the sample, is in the list.

*-d*, *--dsos* _LIST_
	The path of the sample's file, or its short name, is in the list.

*-S*, *--symbols* _LIST_
	The sample's own function is in the list. An item is always a name, even
	one like add that could be hex.

*--through* _LIST_
	A function anywhere in the sample's stack is in the list. With no call
	chain, that is the sample's own.

*-e*, *--events* _LIST_
	The event is in the list. Items may be short names or globs; see *EVENTS* in
	*pd*(7).

*--pids*, *--tids*, *--cpus* _LIST_
	The process, thread or CPU is in the list of numbers and ranges, such as
	0,4-7.

*--modes* _LIST_
	The mode is in the list: u (user), k (kernel), h (hypervisor), gu or gk
	(a guest's).

*--time* _FROM_,_TO_
	The time is in this span, ends included. They are seconds as *pd-cat*(1)
	shows them, and either may be empty. An end may also be a time after each
	recording's first sample, as in +1s,+2s, or a share of the way to its last,
	as in 10%,20%. perf's 10%-20% and 10%/2 mean the same. A span leaves out an end
	that is a percentage below 100. Percentages need a file, which is read twice.

*--since* _DATE_, *--until* _DATE_
	The time of day is in this span; see *pd*(7).

*-U*, *--hide-unresolved*
	The symbol is not [unknown].

*--where* _EXPR_
	The expression is true; see *pd-fields*(7). Each *--where* must be.

*--invert*
	Keep exactly the samples that would have been left out.

*--prune*
	Also leave out all that the kept samples do not need, so that the output can
	be handed to someone else: other processes and threads, with their names,
	arguments, forks and switches; the maps, build-ids and inodes of files that
	no sample or caller is in; and the recorder's command line. A parent stays as
	a bare pid if its child runs code that it mapped.

	The host's name and other #info lines stay, as do #dropped totals and all
	that is in a kept sample, such as a tracepoint's fields. A copied stack is
	part of its process's memory, and needs all of its maps: unwind it first
	with *pd-resolve*(1). Nothing is written until the input ends, and the
	records wait in *$TMPDIR*.

*-E*, *--regex*
	Each argument of *--comms*, *--dsos*, *--symbols*, *--through* and
	*--events* is one extended regular expression, which may match any part
	of a name. With file://, each line is one.

Any other option that is repeated adds to its items. perf's singular spellings, such as
*--pid* and *--cpu*, work too.

# EDITING STACKS

These take frames out of the stacks of the samples that are kept, in this order.
Each _REGEX_ is an extended regular expression for a function's name, or
file://_PATH_ with one on each line, and each option may be repeated. The options
above test the stack as it was before.

*--root-at* _REGEX_
	Take out the callers of the outermost function that matches. A stack with
	no match stays whole; add *--through* to leave such samples out.

*--keep-frames* _REGEX_
	Take out every function that does not match.

*--drop-frames* _REGEX_
	Take out every function that matches.

If a sample's own function is taken out, the innermost frame that is left becomes
its own: *symbol*, *path*, *mode* and *ip* are that frame's, in every later view.
A caller's *ip* is then one less than its return address, so that it lies in the
call and gives the call's source line. If no frame is left, the symbol and path
are [other]. No sample is dropped, so totals do not change. A sample with no call
chain has a stack of its own function.

# LISTS

Items are separated by commas and match whole names. A comma inside <> or (), or
written \\x2c, belongs to the name; the other escapes of *pd-lines*(5) work too.

The item file://_PATH_ stands for the lines of that file, one item each, commas
and all. Blank lines, CRLF and a byte-order mark are ignored. An empty file warns.

An item matches with or without the blanks around it, so *-S 'parse, emit'* works,
and so does a comm that has such spaces. To insist on a space, write it \\x20, or
give the comm alone, as in *-c 'app '*. A regular expression in a file loses the
blanks around it; write one as [ ].

# EXIT STATUS

As in *pd*(7). An item that matches no sample of the input only warns. A sample
that lacks an option's field fails that option, and makes the status 3. A list
file that cannot be read is status 1; an empty argument or a malformed item is
status 2.

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *--merge*, *-o*/*--output*, *--where*,
*-b*/*--binary*, *-z*/*--compress*,
*-q*/*--quiet*, *-v*/*--verbose*, *-h*/*--help*, *-V*/*--version*; the symbol
options *--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*,
*--debuginfod*, *--inline*, *--no-demangle*, *--max-stack*, *--strict*; and the
exit statuses.

# EXAMPLES

Chosen functions of one program, as shares of the whole recording:

```
pd-filter --comms server --symbols file://hot.txt perf.data |
	pd-hist --percentage absolute
```

Slow or failed calls of one program:

```
pd-filter --where 'comm == "nginx" && (f.ret < 0 || period > 5ms)' perf.data
```

The Python functions alone, from python -X perf:

```
pd-filter --keep-frames '^py::' perf.data | pd-hist --children
```

Everything but the idle task:

```
pd-filter --invert --pids 0 perf.data | pd-hist
```

All that happens under the allocator:

```
pd-filter -E --through '^(malloc|free|operator new)' perf.data | pd-hist -g
```

One process, for perf:

```
pd-filter --pids 4242 -b perf.data | perf report -i -
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-hist*(1), *pd-resolve*(1), *pd-lines*(5)
