pd-resolve(1)

# NAME

pd-resolve - name the function and the stack of each sample

# SYNOPSIS

*pd-resolve* [*--srcline*] [*--trace*] [*--inline*] [*-b*] [_FILE_...]

# DESCRIPTION

Fills fields 12 to 15 of each sample (*pd-lines*(5)), so that its line stands
alone and can go through grep, sort or split. Copied stacks are unwound, and the
copies dropped with their registers. All other records are passed on.

Names that the input has are kept, but [unknown] is tried again, so a stream can
be resolved on one machine and completed on another.

Code with unwind information but no symbol is named by its function's start in
the file, such as 0x41a0. Anything else is [unknown].

# OPTIONS

*--srcline*
	Add srcline=_FILE_:_LINE_ for the sample's own address, and
	stack_srclines= with a line for each frame; see *pd-fields*(7).

*--trace*
	Add trace=_TEXT_: a tracepoint as its print format spells it, such as
	prev_state=S. Lines hold no formats, so the input must be a recording. See
	*pd-fields*(7).

*--list-symbols*
	Instead, print every function in the files that the input maps, whether it was
	sampled or not: its symbol, a tab, and the file's path. This tells a function
	that never ran from one that is misspelt or stripped.

*-z*, *--compress*
	With *-b*, compress it with zstd.

*-b*, *--binary*
	Write perf.data, as *pd-cat*(1) does, with the names carried inside and call
	chains in place of copied stacks. It gives the same reports on a machine that
	has no binaries at all. perf reads it too: it skips the names and looks the
	addresses up.

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *--merge*, *-o*/*--output*, *-q*/*--quiet*,
*-v*/*--verbose*, *-h*/*--help*, *-V*/*--version*; the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack*, *--strict*; and the exit statuses.

# EXAMPLES

The samples that have malloc anywhere in them:

```
pd-resolve perf.data | grep -w malloc | pd-hist -g
```

A small recording to send to someone:

```
pd-resolve --inline --srcline -b -o portable.data perf.data
```

A recording from another machine, whose files are mounted here:

```
pd-resolve --symfs /mnt/web1 --kallsyms web1.kallsyms --strict perf.data
```

# SEE ALSO

*pd*(7), *pd-cat*(1), *pd-archive*(1), *pd-lines*(5)
