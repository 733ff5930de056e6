pd-annotate(1)

# NAME

pd-annotate - show the cost of each source line or instruction of a function

# SYNOPSIS

*pd-annotate* [*-S* _LIST_] [*--source*] [*--asm*] [*--source-dir* _DIR_] [*--format* _FORMAT_] [_FILE_...]

# DESCRIPTION

*pd-annotate* shows where the time goes inside a function. Use it after
*pd-hist*(1) has told you which functions are expensive:

```
pd-record -g -o perf.data -- ./server
pd-annotate -S parse perf.data
```

Without *-S*, pd-annotate shows the five hottest functions, ranked by their own
cost. It lists a function's source lines if it can find the source file, and its
instructions otherwise. Each event gets its own section. The input can be any
stream that pd reads.

Samples from all processes and inputs that ran the same build are added together.
Different builds of a function are listed separately, each with its own code. So
are overloads, and static functions that have the same name.

A sample tends to land just after the instruction that was slow, unless you record
with a precise event such as *-e cycles:pp*.

## Source lines

```
#Children     Self  Samples
# /home/me/server/parse.c
    2.10%    2.10%       21  40          while (*at) {
   81.30%                    41                  sum += digit(*at++);
   16.60%    0.40%        4  42                  note(sum);
                             ... 12 lines
#
# /home/me/server/text.h: digit, inlined
   81.30%   81.30%      813  7          return table[byte];
```

*Self* is the cost of the line's own instructions, as in *pd-hist -s srcline*.
*Children* also includes the functions that the line calls, whether or not they
were inlined. Both are percentages of the function's cost including its calls. In
this example, line 41 accounts for 81.30%, all of it in the inlined function digit.

The function's own lines come first. They are followed by the lines of each inlined
function that had any cost.

Calls that were not inlined count only if the recording has call stacks, as from
*pd-record -g*. A sample counts once for a line, even if the function is recursive.

## Instructions

```
#    Self  Samples
    3.11%       11  server.c:3  1152:  mov    -0x8(%rbp), %rax
   20.06%       71  server.c:3  1156:  add    %rdx, %rax
                             ...
    4.80%       17  server.c:3  116d:  jl     0x114b <+0x12>
```

Each row shows the instruction's share of the function's own cost, its number of
samples, its source line, and its address as *objdump*(1) would show it. A call or
jump is followed by the name of its target, or by an offset if the target is in the
same function.

pd-annotate can disassemble 32-bit x86, 64-bit x86 and AArch64, whatever machine it
runs on. Bytes that it cannot decode, such as x86's APX or AArch64's SVE instructions,
are shown as _.byte_ or _.inst_. Decoding restarts at every sampled address.

# OPTIONS

## Choosing functions

*-S*, *--symbols* _LIST_
	Show these functions. _LIST_ has the same form as in *pd-filter*(1), and you can
	repeat the option. A function that has no samples of its own, but appears as a
	caller, is shown too, except with *--asm*.

	An inlined function is shown as part of the functions that it was inlined into,
	so name those instead. *pd-hist -s inlined,symbol* lists them.

*-E*, *--regex*
	Treat each _LIST_ given to *-S* as one extended regular expression.

*--top* _N_
	Show the _N_ hottest functions of each event. The default is 5, or with *-S*,
	all the functions that match.

*-e*, *--event* _LIST_
	Show only these events. *pd*(7) explains how to name events.

*--weight* _FIELD_
	Sum _FIELD_ instead of the period, as in *pd-hist*(1).

## Output

*--source*
	List source lines, even if the source file cannot be found.

*--asm*
	List instructions. This does not need call stacks, so it is faster. If you also
	give *--source*, the text of each source line appears above its instructions.

*--source-dir* _DIR_
	Look for source files under _DIR_ first. You can repeat the option.

	For a file that was compiled as /build/src/a.c, pd-annotate tries
	_DIR_/build/src/a.c, _DIR_/src/a.c and _DIR_/a.c. It then tries the original path
	under *--symfs*, and finally the original path itself. It uses the first file that
	exists, unless that one has the wrong checksum and a later one has the right one.

*--syntax* att|intel
	Choose the syntax of x86 instructions. The default is att.

*--percent-limit* _P_
	Treat a row as hot if it has at least _P_ percent of its function's cost, either
	with or without calls. The default is 0.5.

	A table shows the hot rows and their context. It collapses each run of other rows
	into a single row, which shows their combined samples. Give 0 to show every row.
	tsv and json include every row by default, and only the hot rows if you give this
	option.

*--context* _N_
	Show _N_ rows before and after each hot row. The default is 3.

*--format* table|tsv|json
	Choose the output format. The default is table. On a terminal, rows of 5% or more
	are red and rows of 0.5% or more are green, unless *$NO_COLOR* is set. tsv and json
	follow the same rules as in *pd-hist*(1); see *COLUMNS*.

# SHARED OPTIONS

*pd*(7) describes the options that this command shares with the others.

Input and output: *-i*/*--input*, *--merge*, *-o*/*--output*.

Selecting samples: *--where*, *--since*, *--until*.

Symbols: *--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*,
*--debuginfod*, *--inline*, *--no-demangle*, *--max-stack*, *--strict*.

General: *-j*/*--jobs*, *-q*/*--quiet*, *-v*/*--verbose*, *-h*/*--help*,
*-V*/*--version*.

# COLUMNS

tsv and json output has the columns below. In a script, always give *--source* or
*--asm*. Otherwise the set of columns depends on whether pd-annotate chose source lines
or instructions for the functions.

[[ *Column*
:< *Meaning*
|  event, overhead, samples, period
:  The event, and the row's own cost. overhead is a share of the event's total.
|  children_overhead, children_period
:  The cost including calls. Only for source lines.
|  dso, build_id, symbol
:  The binary, its build-id, and the function.
|  inlined
:  The innermost inlined function at this point, or the function itself if there is none.
|  srcline
:  _FILE_:_LINE_, or [unknown].
|  address, instruction
:  Only for instructions. The address is in hexadecimal, without 0x.
|  source
:  The text of the source line. Left out if you give *--asm* without *--source*.

# MISSING OR CHANGED FILES

pd-annotate takes code and line numbers only from the exact build that was recorded. It
finds and checks that build in the same way as for symbols; see *pd*(7). If something is
missing, pd-annotate shows what it can, and a warning says how to get the rest.

[[ *What is missing*
:< *What is still shown*
|  The source file
:  Instructions. With *--source*, line numbers and their costs.
|  DWARF debug information
:  Instructions.
|  The machine code, as when you have only a debug file
:  Source lines, or the sampled addresses.
|  The whole binary, when the input is already resolved
:  The sampled offsets, and any source lines that the input has.

pd-annotate also warns if a source file may differ from the one that was compiled, but
still shows the file. This happens in two cases:

- The file does not match the MD5 checksum in the DWARF 5 debug information. clang writes
  this checksum, and gcc does not.
- There is no checksum, and the file was modified after the program was built or recorded.

With *--strict*, these cases also make the exit status 3.

# KERNEL AND JIT CODE

pd-annotate reads the kernel's machine code from the first of these that is available:

. The copy in a directory written by *perf record --kcore*. It includes the modules.
. /proc/kcore, if you have permission to read it, and the recorded kernel is running at the
  same address as when it was recorded.
. The kernel's vmlinux file. It lacks the changes that the kernel makes to its own code at
  run time.

The first two have been tested only with synthetic files. To show kernel source lines,
pd-annotate needs a vmlinux with DWARF. The vdso is treated like any other library.

JIT-compiled code is read from a jitdump file, because a perf map contains no machine code.
It has no source lines, and is shown at the addresses where it ran. The recording must use
the monotonic clock, which is the default in *pd-record* and needs *-k mono* in perf.
Otherwise pd-annotate leaves out code whose address was reused for other code.

# EXIT STATUS

0 on success, 1 on failure, 2 for a usage error, and 3 if the result is incomplete.
See *pd*(7) for details.

# EXAMPLES

Show the five hottest functions:

```
pd-annotate perf.data
```

Show one function of a program that was built in another directory:

```
pd-annotate -S parse --source-dir ~/src/server perf.data
```

Show the instructions of the hottest function:

```
pd-annotate --asm --top 1 perf.data
```

Count only the samples taken during calls of handle_request:

```
pd-filter --through handle_request perf.data | pd-annotate
```

Find the most expensive instruction in the hottest functions:

```
pd-annotate --asm --format json perf.data | jq -s 'max_by(.period)'
```

# SEE ALSO

*pd*(7), *pd-hist*(1), *pd-filter*(1), *pd-archive*(1), *objdump*(1)
