pd-resolve(1)

# NAME

pd-resolve - turn the addresses in samples into function names

# SYNOPSIS

*pd-resolve* [*--srcline*] [*--trace*] [*--inline*] [*-b*] [_FILE_...]

# DESCRIPTION

*pd-resolve* looks up the function and the call stack of each sample, and prints
the recording as lines with those filled in (fields 12 to 15 in *pd-lines*(5)).
Each sample's line is then self-contained, so you can pass it through grep, sort
or split. This reports on the samples that mention malloc anywhere:

```
pd-resolve perf.data | grep -w malloc | pd-hist -g
```

Other pd commands resolve samples themselves when they need to. Use *pd-resolve*
before a tool that is not part of pd, or to save a recording together with its
symbols.

Stacks that were copied by *--call-graph dwarf* are unwound, and the copies and
their registers are then dropped. Records other than samples are passed on.

Symbols that the input already has are kept, but [unknown] is looked up again.
So you can resolve a stream on one machine and fill in the rest on another.

If code has unwind information but no symbol, it is named after the address in
the file at which its function starts, such as 0x41a0. Any other address without
a symbol is [unknown].

# OPTIONS

*--srcline*
	Add source lines: srcline=_FILE_:_LINE_ for the sample's own address, and
	stack_srclines= for the frames of its call stack. See *pd-fields*(7).

*--trace*
	Add trace=_TEXT_ to each tracepoint sample. The text follows the
	tracepoint's print format, as in prev_state=S. The input must be a
	recording, because lines do not contain the formats. See *pd-fields*(7).

*--list-symbols*
	Instead of resolving samples, list every function in the files that the
	input maps, whether or not it was sampled. Each line has the symbol, a tab
	and the file's path. Use this to tell a function that never ran from one
	that is misspelled or was stripped.

*-b*, *--binary*
	Write perf.data, as *pd-cat*(1) does. The symbols are stored in the file,
	and copied stacks are replaced by the unwound call stacks. The file gives
	the same reports on a machine that has none of the binaries. perf can read
	it too, but ignores the stored symbols and looks up the addresses itself.

*-z*, *--compress*
	With *-b*, compress the output with zstd.

# SHARED OPTIONS

*pd*(7) describes *-i*/*--input*, *--merge*, *-o*/*--output*, *-j*/*--jobs*,
*-q*/*--quiet*, *-v*/*--verbose*, *-h*/*--help* and *-V*/*--version*. It also
describes the symbol options *--buildid-dir*, *--symfs*, *--kallsyms*,
*-k*/*--vmlinux*, *--debuginfod*, *--inline*, *--no-demangle*, *--max-stack* and
*--strict*.

# EXIT STATUS

See *pd*(7).

# EXAMPLES

Make a small recording that someone else can read without your binaries:

```
pd-resolve --inline --srcline -b -o portable.data perf.data
```

Resolve a recording from another machine, whose file system is mounted here:

```
pd-resolve --symfs /mnt/web1 --kallsyms web1.kallsyms --strict perf.data
```

# SEE ALSO

*pd*(7), *pd-cat*(1), *pd-archive*(1), *pd-lines*(5)
