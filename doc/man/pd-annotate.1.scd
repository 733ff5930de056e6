pd-annotate(1)

# NAME

pd-annotate - show what each source line or instruction of a function cost

# SYNOPSIS

*pd-annotate* [*-S* _LIST_] [*--source*] [*--asm*] [*--source-dir* _DIR_] [*--format* _FORMAT_] [_FILE_...]

# DESCRIPTION

It reads any stream, and lists the five functions with the most samples of their
own, or those named by *-S*. Each event has its own section. A function is shown
as source lines if its source file is found, and otherwise as instructions.

Two builds of a function are listed apart, each with its own code, and so are
overloads and static functions of one name. Processes and inputs that ran the
same build add up.

Without precise sampling, such as *-e cycles:pp*, a sample tends to land just
after the instruction that was slow.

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
*Children* adds what the line calls, whether or not the call was inlined. A
sample counts once for a line, however deep the recursion. Both are shares of
the function's cost with its calls. Calls that were not inlined count only if
stacks were recorded, as with *-g*.

The function's own lines come first, then those of each function that was
inlined into it and had a cost.

## Instructions

Each row has the instruction's share of the function's own cost, its samples,
its source line, and its address as *objdump*(1) shows it. Calls and jumps are
followed by the name of their target, or by an offset if that is in the same
function. x86, in 32 and 64 bits, and AArch64 are decoded, on any machine.

Decoding starts afresh at each sampled address. Bytes that the decoder does not
know, such as x86's APX or AArch64's SVE, are shown as _.byte_ or _.inst_.

# OPTIONS

*-S*, *--symbols* _LIST_
	Show these functions, as *pd-filter*(1) takes them. It may be repeated. A
	function that only calls others is shown too, but not with *--asm*. One
	that was inlined is shown within its callers, so name those;
	*pd-hist -s inlined,symbol* lists them.

*-E*, *--regex*
	Each _LIST_ of *-S* is one extended regular expression.

*--top* _N_
	Show the _N_ hottest functions of each event. With *-S* the default is all.

*-e*, *--event* _LIST_
	Only these events; see *pd*(7).

*--weight* _FIELD_
	Sum this field in place of the period, as in *pd-hist*(1).

*--source*
	List source lines, even where their text is missing.

*--asm*
	List instructions. With *--source* as well, each line's text stands above
	its instructions. It needs no stacks, and so is faster.

*--source-dir* _DIR_
	Look for source files under _DIR_ first. It may be repeated. For
	/build/src/a.c it tries _DIR_/build/src/a.c, _DIR_/src/a.c and _DIR_/a.c,
	then the path under *--symfs*, then the path itself. The first is taken,
	unless only a later one has the right checksum.

*--syntax* att|intel
	How x86 instructions are written. The default is att.

*--percent-limit* _P_
	A row is hot if it has at least _P_ percent of its function's cost, with or
	without calls. The default is 0.5. In a table the other rows are folded
	into one, which keeps their samples; 0 shows all. tsv and json have every
	row, or with this option only the hot ones.

*--context* _N_
	Show _N_ rows on each side of a hot one. The default is 3.

*--format* table|tsv|json
	On a terminal, a table's rows are red from 5% and green from 0.5%, unless
	*$NO_COLOR* is set. tsv and json are written as by *pd-hist*(1).

*-i*, *--input*, *--merge*, *-o*, *--output*, *--where*,
*--since*, *--until*, *-q*, *--quiet*, *-v*, *--verbose*,
*-h*, *--help*, *-V*, *--version*, and the symbol options *--buildid-dir*,
*--symfs*, *--kallsyms*, *-k*, *--vmlinux*, *--debuginfod*, *--inline*,
*--no-demangle*, *--max-stack* and *--strict* are in *pd*(7).

# COLUMNS

A script should give *--source* or *--asm*. Without either, the columns are
those of the views that the functions got.

[[ *Column*
:< *Holds*
|  event, overhead, samples, period
:  the row's own cost; overhead is a share of the event's total
|  children_overhead, children_period
:  for source lines, the same with calls
|  dso, build_id, symbol
:  the function
|  inlined
:  the innermost inlined function there, else the function
|  srcline
:  _FILE_:_LINE_, or [unknown]
|  address, instruction
:  for instructions; the address is in hex, with no 0x
|  source
:  the line's text, unless only *--asm* was given

# WHAT IS MISSING

Code and lines come only from the build that ran, which is found and checked as
for names. What is missing costs only its own part of the view, and a warning
gives the remedy.

[[ *Missing*
:< *What is still shown*
|  the source file
:  instructions, or with *--source* the lines' numbers and costs
|  DWARF
:  instructions
|  the code, as with only a debug file
:  source lines, or the sampled addresses
|  the whole file, if the input has names
:  the offsets that were sampled, and any lines that the input has

A source file that fails the MD5 sum in DWARF 5, which clang writes and gcc does
not, is shown with a warning. So is a file with no sum that was changed after
the program was built or recorded. *--strict* makes the status 3 for these too.

# KERNEL AND GENERATED CODE

The kernel's code comes from the first of these. Its lines need a vmlinux with
DWARF.

. The copy in a directory that *perf record --kcore* made, which also has the
  modules.
. /proc/kcore, if you may read it, and the recorded kernel runs at the recorded
  address.
. Its vmlinux, which lacks what the kernel patched in as it ran.

The first two have been tested only with made-up files.

The vdso is like any library. Generated code comes from a jitdump, has no source
lines, and is shown at the addresses where it ran. Record it with *-k mono*, or
code whose address was reused is left out. A perf map holds no code.

# EXAMPLES

```
pd-annotate perf.data
pd-annotate -S parse --source-dir ~/src/server perf.data
pd-annotate --asm --top 1 perf.data
pd-filter --through handle_request perf.data | pd-annotate
pd-annotate --asm --format json perf.data | jq -s 'max_by(.period)'
```

# SEE ALSO

*pd*(7), *pd-hist*(1), *pd-filter*(1), *pd-archive*(1), *objdump*(1)
