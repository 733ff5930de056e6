pd-hist(1)

# NAME

pd-hist - rank samples by their summed period

# SYNOPSIS

*pd-hist* [*-s* _KEY_,...] [*--children*] [*-g*] [*--format* _FORMAT_] [_FILE_...]

# DESCRIPTION

Counts the samples of its inputs into one row for each value of the
keys, and prints the rows with the largest sum of periods first. Ties are in the
order of the keys' bytes.

Each event has its own table and total; two events are never added together.
The default event (see *EVENTS* in *pd*(7)) comes first, then cycles and clocks,
then the rest by name, so that the order of the inputs changes nothing. To count
only some samples, give *--where* or put *pd-filter*(1) in front.

Memory grows with the number of rows. With *-g*, the key *stack* or folded
output, it grows with the number of distinct stacks.

# OPTIONS

*-s*, *--sort* _KEY_,...
	What tells rows apart; see *KEYS*. The default is *comm,dso,symbol*. It
	may be repeated, for up to 64 keys.

*-p*, *--parent* _REGEX_
	Add the key *parent*, for this extended regular expression.

*--time-quantum* _TIME_
	Add the key *time*, in steps of _TIME_: a number with ns, us, ms, s, m, h
	or d, or of seconds. With *-s time* alone the step is 100ms. With *-s date*
	the steps are that key's instead, counted from midnight UTC in 1970, and 1s by
	default.

*-e*, *--event* _LIST_
	Report only these events, named as in *pd*(7). Naming one that
	the input does not have gives status 3 and a list of those it has.

*--children*, *--no-children*
	Also add each sample to the row of every function in its stack, once
	for each row however deep the recursion, and rank by that sum. It is
	off by default, unlike in perf. A caller's *srcline* is the line of
	its call. With the keys *srcline* and *inlined*, add *--inline*, or a line
	or function gets nothing of what was inlined into it. It cannot go with
	the key *stack*.

*-g*, *--call-graph*=*caller*|*callee*
	Show a call tree under each row of a table; see *CALL TREES*.

*--branches*
	Count each branch that the samples hold, as *perf report -b* does; see
	*pd-fields*(7). The default keys are then comm, dso_from, symbol_from,
	symbol_to and cycles. The open calls of *--call-graph lbr* are left out, with
	status 3.

*--weight* _FIELD_
	Sum this field in place of the period, as in *--weight f.count -s f.fd* for
	the bytes asked of each descriptor. The columns keep their names. Samples
	that lack the field are left out, with a warning. So are those where it is
	negative or not a number, with status 3. Fractions are rounded. It cannot go
	with *--percentage absolute*.

*--stats*
	Add the columns *min*, *p50*, *p90*, *p99* and *max*, of the periods or
	weights of each row's samples. p90 is the least value that 90% of them do not
	exceed, within 1%. With *--children* they are of all the samples under the
	row. A table shows them in the event's unit, to three figures; tsv and json
	give whole numbers, after the other figures and with exact *min* and *max*.
	A row keeps a few thousand counts at most, however many samples it has.

	Totals and folded stacks hold sums. A row that takes in a sum shows -, and the
	status is 3, unless the totals were made with *-s period*. With *--format*
	folded or lines the option only warns.

*--latency*
	Rank by elapsed time instead of CPU time; see *LATENCY*.

*--order* *period*|*key*
	Put the largest sums first (the default), or sort by the keys: numbers,
	addresses and times by value, then text by its bytes, then what is missing.

*--top* _N_
	Show the _N_ rows of each event that have the largest sums.

*--percent-limit* _P_
	Show the rows, and the branches of trees, that have at least _P_ percent.
	Neither this nor *--top* changes the totals.

*--percentage* *relative*|*absolute*
	Give shares of the samples that reached pd-hist (the default), or of
	those and all that *pd-filter* left out on the way.

*--format* *table*|*tsv*|*json*|*folded*|*lines*
	See *FORMATS*.

# KEYS

Any field is a key (*pd-fields*(7)). Functions of one name in one file share a
row. These keys have more to them:

[[ *event*
:< is always implied
|  *time*
:  the start of the sample's step, in seconds
|  *stack*
:  the symbol, if there is no call chain
|  *parent*
:  the innermost function that matches *-p*, or [other]
|  *period*
:  each sample's own; its column is *sample_period*, since *period* holds the sum
|  *log2(*_FIELD_*)*
:  the power of two at or below a number, or 0. A table shows the range, as in
   [1.02 us, 2.05 us). Negative numbers mirror the others. Totals keep it.
|  *count*
:  a tracepoint's f.count or, if the input has none, 1

Samples that lack a key's field are counted under -, and the status is 3. For a
default key that is only a warning. A field of the input's own may be missing from
some samples, as from those of other events, but not from all. A name that neither
pd nor the input knows gives the nearest one that it does, status 3 and no report;
only totals are still written.

# CALL TREES

*callee* order starts at the row's function and shows who called it. *caller*
order starts at the root; with *--children* it starts at the row's function and
shows what that called. *-g* means *callee*, or with *--children* *caller*, as
in perf.

```
30.00%        3  parse
      `-  30.00% parse
         |-  20.00% main
         `-  10.00% load
                    main
```

Shares are of the event's total. A line with no share has all of the one above.
Branches below 0.5% are left out unless *--percent-limit* says otherwise.

# LATENCY

A second of linking, while all other CPUs are idle, delays a build as much as
eight seconds of compiling on eight CPUs. So *--latency* weighs a sample by its
period divided by its *parallelism*: the number of recorded threads that were on
a CPU at that time. Record with *pd-record --latency*, *--off-cpu*, or
*perf record --latency*. Samples of an input with no switch records are left out, with status 3.

```
pd-record --latency -g -- make -j8
pd-hist --latency -s comm perf.data
pd-hist --latency -s parallelism perf.data
pd-hist --where 'parallelism <= 2' perf.data
pd-flame --weight period/parallelism perf.data > latency.svg
```

The table has the column Latency, by which it is sorted, and Overhead as it is
without the option. Children and call trees are of latency. In tsv and json the
figures are *latency*, *overhead*, *samples*, *period* and *latency_period*, and
with *--children* also *children_latency* and *children_latency_period*. Folded
stacks and totals hold only the latency; to keep both, make totals without the
option and with the key *parallelism*. Other commands take the same weight as
*--weight period/parallelism*.

Time when no thread ran is in no sample; see *pd-waiting*(7) for that. The idle
task does not count, so whole CPUs may be recorded too. A thread that was running
when the recorder attached counts for other threads' samples only from its next
switch.

# FORMATS

*table*
	Aligned columns under lines that start with # and give the event, its
	samples and its total period. On a terminal the table is fitted to the
	width (*COLUMNS* overrides it): long names lose their template arguments,
	innermost first, and then their middle. Rows from 5% are red and from 0.5%
	green, unless *NO_COLOR* is set or *TERM* is dumb. Other output is never
	cut or coloured.

*tsv*
	One header row, then *event*, *overhead*, *samples*, *period*, with
	*--children* also *children_overhead* and *children_period*, and the keys.
	Values are escaped as in *pd-lines*(5), and a leading " is \\x22 so that
	no importer takes it for a quote.

*json*
	The same rows and names, one object a line. Figures and the built-in keys
	that are numbers or times are numbers, a missing value is null, and the rest are
	strings. Only *stack* keeps its escapes, so that it can be split at ;.

*folded*
	_comm_;_root_;...;_leaf_ _PERIOD_, sorted, for *pd-flame*(1). It shows one
	event, picked as in *pd*(7). With *-s*, those keys take
	the place of _comm_, and *-s stack* gives the bare stacks.

*lines*
	A stream with one *count=* sample for each row, and - in the fields that
	are not keys. Any command reads it again. Totals made with the same keys
	merge to the same bytes in any grouping and order. Rows cut by *--top* or
	*--percent-limit* go into #dropped; lost samples are carried, and the
	totals of a cut stream are a cut stream. Keep *-s comm,dso,symbol,stack* for
	later trees, children or flame graphs: with *stack*, the key *dso* or *path* is
	kept for every frame. Totals made with *--weight* say so, and hold its sums.
	*dso* puts the short name in the
	path's field, and *srcfile* is written as srcline=FILE:0. A *parent* with
	no *stack* holds only for the *-p* that it was made with.

# EXIT STATUS

As in *pd*(7). An event's samples and periods must each sum to less than 2^64;
samples beyond that are left out, with status 3.

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *--merge*, *-o*/*--output*, *--where*,
*--since*, *--until*,
*-q*/*--quiet*,
*-v*/*--verbose*, *-h*/*--help*, *-V*/*--version*; the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack*, *--strict*; and the exit statuses.

# EXAMPLES

The ten functions that cost most, with all that they call:

```
pd-hist --children -s symbol --top 10 perf.data
```

Who calls malloc:

```
pd-filter --symbols malloc perf.data | pd-hist -g -s symbol
```

How long system calls take, and a histogram of that:

```
pd-span calls.data | pd-hist -s call --stats
pd-span calls.data | pd-hist -s 'log2(period)' --order key
```

Each second in turn:

```
pd-hist -s time --time-quantum 1s --order key perf.data
```

One report of many recordings, four at a time:

```
ls *.data | xargs -P 4 -I {} pd-hist --format lines -o {}.totals {}
pd-hist *.totals
```

Into SQLite:

```
pd-hist --format tsv -o rows.tsv perf.data
sqlite3 profile.db '.mode tabs' '.import rows.tsv hist'
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-filter*(1), *pd-annotate*(1), *pd-diff*(1), *pd-flame*(1), *pd-lines*(5)
