pd-diff(1)

# NAME

pd-diff - compare two streams

# SYNOPSIS

*pd-diff* [*-s* _KEY_,...] [*--fail-above* _PERCENT_] [*--format* _FORMAT_] _BEFORE_ _AFTER_

# DESCRIPTION

Counts both inputs as *pd-hist*(1) does and prints, for each event, the rows
whose period changed most first. It shows the change in period as well as in
share, so twice the work reads as +100%. Record the same job on both sides for
that to mean something; for runs of different lengths, read the shares.

Rows are matched by symbol alone, so that renamed and rebuilt programs line up.
One input may be -, and either may be totals from *pd-hist --format lines*.

Events are matched by name. Two that are left over and differ only in modifiers
or terms, such as cpu-clock and cpu-clock:u, are compared with a warning. An
event that only one side has is named in a warning; if there is none in common,
the status is 3.

# OPTIONS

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
	within noise passes with a warning.

*--format* *table*|*tsv*|*json*|*folded*
	*table*, *tsv* and *json* are written as by *pd-hist*(1), with the columns
	below. On a terminal, growth beyond noise is red and shrinkage green.
	*folded* is _root_;...;_leaf_ _BEFORE_ _AFTER_, with both periods, for one
	event, picked as in *pd*(7); *pd-flame*(1) draws it as a differential graph.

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

# NOISE

A change in period is marked as noise if it is within two standard deviations of
what sampling alone gives: 2 \* sqrt((_n1_ + _n2_) \* _p1_ \* _p2_), for _n1_
and _n2_ samples of mean period _p1_ and _p2_. So 100 samples must become 131 to
count, and 10,000 must become 10,285. By chance, about one unchanged row in
twenty is not marked.

A tracepoint whose every hit was recorded has no sampling noise. Variation of
the program or the machine from run to run is not modelled: compare two runs of
one build to see it, and set *--fail-above* higher than that.

# EXIT STATUS

As in *pd*(7), and 4 if none of those applies and *--fail-above* was exceeded.
With *--fail-above*, having no event to compare is status 3. An event that was
recorded but has no samples in _AFTER_ has shrunk to nothing, and passes.

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *-o*/*--output*, *--where*,
*-q*/*--quiet*,
*-v*/*--verbose*, *-h*/*--help*, *-V*/*--version*; the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack*, *--strict*; and the exit statuses.

# EXAMPLES

Keep a small baseline, and fail a CI job that is 5% slower:

```
pd-hist --format lines -s symbol -o baseline.pd old.data
pd-diff --fail-above 5 --top 20 baseline.pd new.data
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
