pd-diff(1)

# NAME

pd-diff - compare two streams

# SYNOPSIS

*pd-diff* [*-s* _KEY_,...] [*--fail-above* _PERCENT_] [*--format* _FORMAT_] _BEFORE_ _AFTER_

*pd-diff* [_OPTION_...] *--before* _FILE_... *--after* _FILE_...

# DESCRIPTION

Counts both inputs as *pd-hist*(1) does and prints, for each event, the rows
whose period changed most first. It shows the change in period as well as in
share, so twice the work reads as +100%. That assumes the same job on both
sides. If they did different amounts of work, give *--per* or *--normalize*; a
warning says so when one side's samples span 1.5 times as long as the other's.

Runs of one program differ far more than sampling explains. For a verdict that can
be trusted, and for any gate, record about ten runs of each side in turn, and name
each with *--before* or *--after*.

Rows are matched by symbol alone, so that renamed and rebuilt programs line up.
A function that has only an address for a name, such as 0x1300, is matched only if
every input shows the same build-id for its file, which totals do not. Otherwise
all such functions count as one row, [unnamed], or are left out with *--children*.
One input may be -, and either may be totals from *pd-hist --format lines*.

Events are matched by name. Two that are left over and differ only in modifiers
or terms, such as cpu-clock and cpu-clock:u, are compared with a warning. An
event that only one side has is named in a warning; if there is none in common,
the status is 3.

# OPTIONS

*--before* _FILE_, *--after* _FILE_
	One run of that side. Repeat them, up to 1000 times each. Figures are then
	medians, and are judged by the spread between runs; see *NOISE*.

*--per* _BEFORE_,_AFTER_
	Compare the cost of each unit of work, such as a request, given how many a
	run of each side did. If runs differ in that, repeat it for each pair of runs,
	in their order.

*--normalize*
	Compare shares: every run is scaled to the total before.

*--min-samples* _N_
	Make the status 3 if a side has fewer than _N_ samples in all. The default is
	1 with *--before*, and otherwise 0.

*-s*, *--sort* _KEY_,...; *-p*, *--parent* _REGEX_; *--time-quantum* _TIME_
	The keys, as in *pd-hist*(1). The default is *symbol*.

*-e*, *--event* _LIST_
	Compare only these events.

*--children*, *--no-children*
	Compare each row's samples together with those of all that it calls.
	Both sides need stacks, so keep totals with *-s symbol,stack*. If only one
	side has callers and a key differs between frames, as symbol and dso do,
	the status is 3. The keys stack and parent then only warn.

*--weight* _FIELD_; *--order* *period*|*key*
	Compare sums of this field, or sort by the keys, as in *pd-hist*(1).

*--top* _N_
	Show the _N_ rows of each event that changed most.

*--percent-limit* _P_
	Show the rows that changed by at least _P_ percent of the total before.

*--fail-above* _PERCENT_
	Exit with status 4 if an event's total or any row, shown or not, grew by
	more than _PERCENT_ of that event's total in _BEFORE_. Growth that is
	within noise passes with a warning. With *-s event* there are no rows but the
	total, so that a function that was renamed or inlined passes.

*--fail-shift* _POINTS_
	The same for shares: exit with status 4 if a row's share grew by more than so
	many percentage points.

*--format* *table*|*tsv*|*json*|*folded*
	*table*, *tsv* and *json* are written as by *pd-hist*(1), with the columns
	below. On a terminal, growth beyond noise is red and shrinkage green, and
	times have units.
	*folded* is _root_;...;_leaf_ _BEFORE_ _AFTER_, with both periods, for one
	event, picked as in *pd*(7); *pd-flame*(1) draws it as a differential graph.
	Its numbers are sums over the runs before, and those after are scaled to as
	many runs and as much work.

# COLUMNS

The event comes first and the keys last.

[[ *tsv and json*
:[ *table*
:< *meaning*
|  before_overhead, after_overhead
:  Before, After
:  the share of that side's total
|  overhead_change
:  Shift
:  in percentage points
|  before_samples, after_samples
:  -
:  the number of samples
|  before_period, after_period
:  -
:  the sum of their periods
|  period_change
:  Change
:  after less before
|  relative_change
:  Relative
:  in percent of the row before; none if it is new
|  noise
:  Note
:  true or false
|  change_low, change_high
:  Interval
:  with *--before*: where the change lies, with 95% confidence
|  p_value
:  -
:  with *--before*: before the correction for the number of rows

# NOISE

## With several runs

Each row, and the total, is judged by the Mann-Whitney U test, as in benchstat. It
looks only at the order of the runs, so one wild run does no harm. The chance that
anything in an unchanged event is called real is at most 5%. Holm's method shares
that chance out: 3% to the total, and the rest to the rows by their size.

Four runs a side can show a change in the total. A row with a twentieth of the
samples takes seven, and more with *--children*. Noisy runs take more than that.
If the runs are too few for the test to find anything, the status is 3. So it is
if a row grew past a gate's limit in every run, and the runs are too few to call
that real.

## With one run a side

A change in period is marked as noise if it is within two standard deviations of
what sampling alone gives: 2 \* sqrt((_n1_ + _n2_) \* _p1_ \* _p2_), for _n1_
and _n2_ samples of mean period _p1_ and _p2_. So 100 samples must become 131 to
count, and 10,000 must become 10,285. By chance, about one unchanged row in
twenty is not marked.

A tracepoint whose every hit was recorded has no sampling noise. Variation of
the program or the machine from run to run is not modelled.

# EXIT STATUS

As in *pd*(7), and 4 if none of those applies and a gate was exceeded.
With a gate, having no event to compare is status 3. An event that was
recorded but has no samples in _AFTER_ has shrunk to nothing, and passes.

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *--merge*, *-o*/*--output*, *--where*,
*--since*, *--until*,
*-q*/*--quiet*,
*-v*/*--verbose*, *-h*/*--help*, *-V*/*--version*; the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack*, *--strict*; and the exit statuses.

# EXAMPLES

Fail a CI job that is 5% slower, by ten runs of each build:

```
for run in {1..10}; do
	pd-record -o old$run.data -- ./old/job
	pd-record -o new$run.data -- ./new/job
done
pd-diff --fail-above 5 --before=old{1..10}.data --after=new{1..10}.data
```

Two servers that ran equally long, and did 81000 and 143000 transactions:

```
pd-diff --per 81000,143000 old.data new.data
```

The changes that are more than noise:

```
pd-diff --format json old.data new.data | jq 'select(.noise | not)'
```

A differential flame graph:

```
pd-diff --format folded old.data new.data | pd-flame > change.svg
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-hist*(1), *pd-flame*(1)
