pd-hist(1)

# NAME

pd-hist - show which functions, or other groups of samples, cost the most

# SYNOPSIS

*pd-hist* [*-s* _KEY_,...] [*--children*] [*-g*] [*--format* _FORMAT_] [_FILE_...]

# DESCRIPTION

*pd-hist* groups the samples of a recording into rows and prints the most
expensive rows first, much like *perf report --stdio*. By default there is one
row for each combination of command, shared object and function:

```
$ pd-hist --top 2 perf.data
# Samples: 532 of event 'cpu-clock'
# Total period: 133000000 (133.000 ms)
#
# Overhead  Samples  Command  Shared Object  Symbol
# ........  .......  .......  .............  ......
    66.54%      354  server   server         parse
    31.39%      167  server   server         emit
```

The cost of a row is the sum of its samples' periods. A sample's period is the
amount of the event that it stands for, such as a number of cycles or
nanoseconds. The Overhead column shows that sum as a share of the event's total.

The fields that samples are grouped by are called keys, and *-s* chooses them.
Add *--children* to include the cost of what each function calls, or *-g* to see
call trees. To count only some of the samples, use *--where*, or pipe the
recording through *pd-filter*(1) first.

Each event has its own table and its own total. pd-hist never adds two events
together. The default event (see *EVENTS* in *pd*(7)) comes first, then cycles
and clock events, then the others by name. The order of the input files therefore
does not affect the report.

# OPTIONS

## Grouping samples

*-s*, *--sort* _KEY_,...
	Group samples by these keys; see *KEYS*. The default is *comm,dso,symbol*.
	You can repeat the option, up to 64 keys in all.

*-p*, *--parent* _REGEX_
	Add the key *parent*. Its value is the innermost function in the call stack
	that matches the extended regular expression _REGEX_.

*--time-quantum* _TIME_
	Add the key *time*, which groups samples into intervals of length _TIME_.
	_TIME_ is a number of seconds, or a number followed by ns, us, ms, s, m, h
	or d. If you give *-s time* without this option, the interval is 100ms.

	With *-s date*, the option sets the interval of the key *date* instead. Those
	intervals are 1s by default, and are counted from midnight UTC on
	1 January 1970.

*-e*, *--event* _LIST_
	Report only these events. *pd*(7) explains how to name events. If you name
	one that the input does not have, pd-hist lists the events that it does have
	and exits with status 3.

*--branches*
	Count the branches recorded in each sample instead of the samples, as
	*perf report -b* does. The default keys become comm, dso_from, symbol_from,
	symbol_to and cycles; see *pd-fields*(7). A recording made with
	*--call-graph lbr* holds calls that have not yet returned, not a history of
	branches. pd-hist leaves those out and exits with status 3.

## Measuring cost

*--children*, *--no-children*
	Count each sample in the row of every function in its call stack, and rank
	the rows by that sum. A sample counts once in a row, even if the function is
	recursive. Unlike in perf, this is off by default. It cannot be combined with
	the key *stack*.

	For a caller, *srcline* is the line that makes the call. If you use the key
	*srcline* or *inlined*, also give *--inline*. Otherwise a line or function is
	not charged for the code that was inlined into it.

*-g*, *--call-graph*=*caller*|*callee*
	Show a call tree under each row of a table; see *CALL TREES*.

*--weight* _FIELD_
	Sum _FIELD_ instead of the period. For example, on a recording of read system
	calls, *--weight f.count -s f.fd* shows the bytes requested from each file
	descriptor. The column names do not change. Fractions are rounded.

	pd-hist leaves out samples that lack the field, and warns. If no sample has the
	field, it exits with status 3. It also leaves out samples whose value is
	negative or not a number, and then exits with status 3.
	This option cannot be combined with *--percentage absolute*.

*--stats*
	Show how the periods (or weights) of each row's samples are distributed, in
	the columns *min*, *p50*, *p90*, *p99* and *max*; see *PERCENTILES*.

*--latency*
	Rank by elapsed time instead of CPU time; see *LATENCY*. This option cannot be
	combined with *--weight* or *--percentage absolute*.

## Output

*--order* *period*|*key*
	With *period*, the default, the rows with the largest sums come first. Rows
	with equal sums are ordered by the bytes of their keys. With *key*, rows are
	sorted by their keys: first numbers, addresses and times by value, then text
	by its bytes, then missing values.

*--top* _N_
	For each event, show only the _N_ rows with the largest sums. The hidden rows
	still count in the event's total.

*--percent-limit* _P_
	Show only the rows, and the branches of call trees, that have at least _P_
	percent of the event's total. The hidden rows still count in that total.

*--percentage* *relative*|*absolute*
	Choose what 100% means. With *relative*, the default, it is the samples that
	passed all filters. With *absolute*, it also includes the samples that
	*pd-filter* or *--where* removed.

*--format* *table*|*tsv*|*json*|*folded*|*lines*
	Choose the output format; see *FORMATS*. The default is *table*.

# SHARED OPTIONS

*pd*(7) describes the options that this command shares with the others.

Input and output: *-i*/*--input*, *--merge*, *-o*/*--output*.

Selecting samples: *--where*, *--since*, *--until*.

Symbols: *--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*,
*--debuginfod*, *--inline*, *--no-demangle*, *--max-stack*, *--strict*.

General: *-j*/*--jobs*, *-q*/*--quiet*, *-v*/*--verbose*, *-h*/*--help*,
*-V*/*--version*.

# KEYS

You can use any field of a sample as a key. *pd-fields*(7) describes the fields,
and *pd-cat --list-fields* lists them. Functions that have the same name and are
in the same binary share a row.

These keys need more explanation:

*event*
	This key is always in effect, whether or not you name it.

*time*
	The start of the interval that holds the sample, in seconds. See
	*--time-quantum*.

*stack*
	The whole call stack. For a sample that has no call stack, it is the sample's
	symbol.

*parent*
	The innermost function that matches *-p*, or [other] if none does.

*period*
	The period of an individual sample. The column is named *sample_period*, because
	the column *period* holds the row's sum.

*log2(*_FIELD_*)*
	The field's value rounded down to a power of two, which gives a histogram.
	Zero stays 0, and negative values are grouped as the mirror image of positive
	ones. A table shows each group as a range, such as [1.02 us, 2.05 us). This
	key is preserved in totals (see *FORMATS*).

*count*
	A tracepoint's field f.count. If the input has no such field, the value is 1.

## Missing fields

A sample that lacks a key's field is counted under the value -, and pd-hist exits
with status 3. There are two exceptions:

- If the key is one of the default keys, pd-hist only warns.
- A field that the input itself defines, such as a tracepoint's field, may be
  missing from some samples, for example from those of other events. The status is
  3 only if no sample has it.

If neither pd nor the input knows the name of a key, pd-hist suggests the closest
known name and exits with status 3. It then prints no report, except with
*--format lines*.

# CALL TREES

*-g* prints a tree under each row. The recording must have call stacks, as from
*pd-record -g*. In this example, two thirds of the time in parse came from calls
by main, and one third from calls by load, which main called:

```
30.00%        3  parse
      `-  30.00% parse
         |-  20.00% main
         `-  10.00% load
                    main
```

Each percentage is a share of the event's total. A line without a percentage has
the same share as the line above it. Branches below 0.5% are hidden, unless you
set another limit with *--percent-limit*.

*--call-graph* chooses the direction of the tree:

*callee*
	The tree starts at the row's function and shows what called it.

*caller*
	The tree starts at the outermost function of the stack. With *--children*, it
	starts at the row's function and shows what that function called.

As in perf, *-g* alone means *callee*, and *-g* with *--children* means *caller*.

# PERCENTILES

*--stats* is most useful when a period is a duration, as in the output of
*pd-span*(1):

```
pd-span calls.data | pd-hist -s call --stats
```

*p90* is the smallest value that 90% of the row's samples do not exceed, and *p50*
and *p99* are defined in the same way. They are accurate to within 1%. With
*--children*, the statistics cover all the samples counted in the row, including
those in the functions that it calls.

A table shows the values in the event's unit, to three significant digits. tsv and
json give whole numbers, after the other figures, and their *min* and *max* are
exact. pd-hist keeps at most a few thousand counters for a row, however many
samples the row has.

Totals and folded stacks hold sums, not single samples, so percentiles cannot be
computed from them. A row that includes such a sum shows -, and pd-hist exits with
status 3. To avoid this, make the totals with the key *period*. With *--format
folded* or *--format lines*, *--stats* has no effect and pd-hist warns.

# LATENCY

In a parallel job, CPU time does not show what you are waiting for. One second of
linking while the other CPUs are idle delays a build as much as eight CPU-seconds
of compiling spread over eight CPUs.

*--latency* corrects for this. It divides each sample's period by the sample's
*parallelism*, which is the number of recorded threads that were running on a CPU
at that moment.

```
pd-record --latency -g -o perf.data -- make -j8
pd-hist --latency -s comm perf.data
pd-hist --latency -s parallelism perf.data
pd-hist --where 'parallelism <= 2' perf.data
pd-flame --weight period/parallelism perf.data > latency.svg
```

The recording must contain context switches. Make it with *pd-record --latency*,
*pd-record --off-cpu* or *perf record --latency*. If an input has no context
switches, pd-hist leaves out its samples and exits with status 3.

The table gains a Latency column and is sorted by it. The Overhead column is the
same as without the option. The figures of *--children* and of call trees measure
latency. In tsv and json, the figures are *latency*, *overhead*, *samples*,
*period* and *latency_period*. *--children* adds *children_latency* and
*children_latency_period*.

Folded stacks and totals made with *--latency* hold only the latency. To keep both
latency and CPU time, make the totals without the option and add the key
*parallelism*. To get the same weighting in another command, give it
*--weight period/parallelism*.

Three details affect the result:

- Time during which no thread ran is not in any sample. *pd-waiting*(7) explains
  how to measure it.
- The idle task does not count as a running thread, so system-wide recordings work
  too.
- If a thread was already running when the recorder attached, it counts in the
  parallelism of other threads only from its next context switch.

# FORMATS

*table*
	Aligned columns for people to read. Heading lines start with # and give the
	event, its number of samples and its total period.

	On a terminal, pd-hist fits the table to the terminal's width, or to
	*$COLUMNS* if that is set. It shortens a long name by removing template
	arguments, innermost first, and then the middle of the name. Rows of 5% or
	more are red and rows of 0.5% or more are green, unless *$NO_COLOR* is set or
	*$TERM* is dumb. Output to a file or pipe is never shortened or coloured.

*tsv*
	Tab-separated values with one header row. The columns are *event*, *overhead*,
	*samples* and *period*, followed by the keys. *--children* adds
	*children_overhead* and *children_period* before the keys. Values are escaped
	as in *pd-lines*(5). A " at the start of a value is written as \\x22, so that
	programs that import the file do not treat it as a quote.

*json*
	One JSON object per line, with the same rows and names as tsv. The figures are
	JSON numbers, and so are built-in keys that hold numbers or times. A missing
	value is null, and all other values are strings. Strings do not use the escapes
	of *pd-lines*(5), except for *stack*, which keeps them so that you can split it
	at each semicolon.

*folded*
	Folded stacks, as read by *pd-flame*(1) and other flame graph tools. Each line
	is _comm_;_root_;...;_leaf_ _PERIOD_, and the lines are sorted. Only one event
	is shown; *EVENTS* in *pd*(7) explains which. If you give *-s*, those keys
	replace _comm_. Use *-s stack* to get the stacks alone.

*lines*
	Totals: the report written in pd's text format, *pd-lines*(5), so that any pd
	command can read it again. See *TOTALS*.

# TOTALS

Totals are a compact summary that you can store, merge or compare later:

```
pd-hist --format lines -s comm,dso,symbol,stack -o monday.totals monday.data
pd-hist monday.totals tuesday.totals
```

Each row becomes one sample line, whose *count=* field holds the row's number of
samples. Fields that are not keys are written as -, so choose the keys for the
reports that you will want later. Call trees, *--children* and flame graphs need
*-s comm,dso,symbol,stack*. When *stack* is a key, the key *dso* or *path* is stored
for every frame.

You can merge totals that have the same keys in any order and in any grouping, and
the result is the same, byte for byte.

Totals also preserve what is missing from them. Rows hidden by *--top* or
*--percent-limit* are added to the #dropped line, and the count of lost samples is
kept. If the input was truncated, a command that reads the totals reports them as
truncated too.

Some keys and options are stored in a special way:

- With *--weight*, the totals hold the sums of that field, and record its name.
- The key *dso* is stored as a short file name in the path field.
- The key *srcfile* is stored as srcline=FILE:0.
- If *parent* is a key and *stack* is not, the stored value is valid only for the
  *-p* pattern that the totals were made with.

# LIMITS

Memory use grows with the number of rows. With *-g*, the key *stack* or folded
output, it grows with the number of distinct call stacks.

For each event, the number of samples and the sum of their periods must both be
less than 2^64. pd-hist leaves out samples beyond that and exits with status 3.

# EXIT STATUS

0 on success, 1 on failure, 2 for a usage error, and 3 if the result is incomplete.
See *pd*(7) for details.

# EXAMPLES

Show the ten most expensive functions, including everything that they call:

```
pd-hist --children -s symbol --top 10 perf.data
```

Find out what calls malloc:

```
pd-filter --symbols malloc perf.data | pd-hist -g -s symbol
```

Show how long system calls take, as percentiles and then as a histogram:

```
pd-span calls.data | pd-hist -s call --stats
pd-span calls.data | pd-hist -s 'log2(period)' --order key
```

Show the cost of each second, in time order:

```
pd-hist -s time --time-quantum 1s --order key perf.data
```

Summarise many recordings, four at a time, and combine them into one report:

```
ls *.data | xargs -P 4 -I {} pd-hist --format lines -o {}.totals {}
pd-hist *.totals
```

Load a report into SQLite:

```
pd-hist --format tsv -o rows.tsv perf.data
sqlite3 profile.db '.mode tabs' '.import rows.tsv hist'
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-filter*(1), *pd-annotate*(1), *pd-diff*(1), *pd-flame*(1), *pd-lines*(5)
