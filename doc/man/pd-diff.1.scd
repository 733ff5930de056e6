pd-diff(1)

# NAME

pd-diff - compare profiles from before and after a change

# SYNOPSIS

*pd-diff* [*-s* _KEY_,...] [*--fail-above* _PERCENT_] [*--format* _FORMAT_] _BEFORE_ _AFTER_

*pd-diff* [_OPTION_...] *--before* _FILE_... *--after* _FILE_...

# DESCRIPTION

*pd-diff* shows which functions became more or less expensive between two
recordings. It groups the samples of each side into rows, as *pd-hist*(1) does.
For each event, it then prints the rows with the largest change in cost first:

```
$ pd-diff --top 2 old.data new.data
# Before: 532 samples of event 'cpu-clock', period 133000000 (133.000 ms), in old.data
# After:  787 samples of event 'cpu-clock', period 196750000 (196.750 ms), in new.data
# Change: +63750000, +47.93%
#
#    Change  Relative  Before   After   Shift   Note  Symbol
# .........  ........  ......  ......  ......  .....  ......
  +62250000   +70.34%  66.54%  76.62%  +10.08         parse
   +1250000    +2.99%  31.39%  21.86%   -9.54  noise  emit
```

Here parse takes 70% more CPU time than before. The change in emit is small enough
to be sampling noise, although its share of the total fell.

The cost of a row is the sum of its samples' periods. pd-diff compares costs as
well as shares, so a function that takes twice as long shows as +100%. This assumes
that both sides ran the same job. If they did different amounts of work, use *--per*
or *--normalize*. pd-diff warns about this if the samples of one side cover at least
1.5 times as much time as those of the other.

Two runs of the same program usually differ by much more than sampling noise. For a
result that you can trust, and whenever you use *--fail-above* or *--fail-shift*,
record about ten runs of each side, alternating between the sides. Then pass each
run with *--before* or *--after*; see *EXAMPLES*.

An input can be a recording, or totals saved by *pd-hist --format lines*. One of
the inputs can be -, for standard input.

# OPTIONS

## Runs and amounts of work

*--before* _FILE_, *--after* _FILE_
	Add one run to that side. Repeat the option for each run, up to 1000 times for
	each side. pd-diff then reports medians, and uses the variation between runs to
	decide which changes are real; see *NOISE*.

*--per* _BEFORE_,_AFTER_
	Compare the cost per unit of work, such as per request. _BEFORE_ and _AFTER_
	are the numbers of units that one run of each side completed. If the numbers
	differ from run to run, repeat the option for each pair of runs, in the order
	in which you gave the runs.

*--normalize*
	Compare shares instead of costs, by scaling every run to the total of the
	before side. This option cannot be combined with *--per*.

*--min-samples* _N_
	Exit with status 3 if either side has fewer than _N_ samples in all. The
	default is 1 with *--before* and *--after*, and 0 otherwise.

## Grouping samples

*-s*, *--sort* _KEY_,...; *-p*, *--parent* _REGEX_; *--time-quantum* _TIME_
	Choose the keys that samples are grouped by, as in *pd-hist*(1). The default
	key is *symbol*.

*-e*, *--event* _LIST_
	Compare only these events.

*--children*, *--no-children*
	Include the cost of everything that a function calls in that function's row.
	Both sides need call stacks, so if you save totals for this, make them with
	*-s symbol,stack*. See also *HOW THE SIDES ARE MATCHED*.

*--weight* _FIELD_
	Compare the sums of _FIELD_ instead of the period, as in *pd-hist*(1).

## Failing on a regression

*--fail-above* _PERCENT_
	Exit with status 4 if an event's total, or any of its rows, grew by more than
	_PERCENT_ of that event's total on the before side. Rows that are not shown are
	checked too. If the growth is within the noise, pd-diff only warns.

	A function that was renamed or inlined can look like growth in one row. To
	check only the total, give *-s event*.

*--fail-shift* _POINTS_
	Like *--fail-above*, but for shares. Exit with status 4 if a row's share of the
	total grew by more than _POINTS_ percentage points.

## Output

*--order* *period*|*key*
	Put the largest changes first (*period*, the default), or sort the rows by
	their keys, as in *pd-hist*(1).

*--top* _N_
	For each event, show only the _N_ rows that changed most.

*--percent-limit* _P_
	Show only the rows that changed by at least _P_ percent of the total on the
	before side.

*--format* *table*|*tsv*|*json*|*folded*
	*table* (the default), *tsv* and *json* follow the same rules as in
	*pd-hist*(1), and have the columns listed under *COLUMNS*. On a terminal, the
	table shows times with units. Changes that exceed the noise are red for growth
	and green for a reduction.

	*folded* writes one line for each call stack, with the cost on both sides:
	_root_;...;_leaf_ _BEFORE_ _AFTER_. *pd-flame*(1) draws this as a differential
	flame graph. Only one event is shown; *EVENTS* in *pd*(7) explains which.
	With several runs, _BEFORE_ is the sum over the before runs. _AFTER_ is scaled
	to the same number of runs and the same amount of work.

# SHARED OPTIONS

*pd*(7) describes the options that this command shares with the others.

Input and output: *-i*/*--input*, *--merge*, *-o*/*--output*.

Selecting samples: *--where*, *--since*, *--until*.

Symbols: *--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*,
*--debuginfod*, *--inline*, *--no-demangle*, *--max-stack*, *--strict*.

General: *-j*/*--jobs*, *-q*/*--quiet*, *-v*/*--verbose*, *-h*/*--help*,
*-V*/*--version*.

# COLUMNS

In tsv and json, the event comes first and the keys come last. These columns lie
between them. A - means that the table has no such column.

[[ *tsv and json*
:[ *table*
:< *meaning*
|  before_overhead, after_overhead
:  Before, After
:  The row's share of that side's total.
|  overhead_change
:  Shift
:  The change in that share, in percentage points.
|  before_samples, after_samples
:  -
:  The number of samples.
|  before_period, after_period
:  -
:  The cost: the sum of the samples' periods.
|  period_change
:  Change
:  The cost after minus the cost before.
|  relative_change
:  Relative
:  That change as a percentage of the row's cost before. A new row has no value.
|  noise
:  Note
:  Whether the change is within the noise: true or false.
|  change_low, change_high
:  Interval
:  The 95% confidence interval of the change. Only with *--before*.
|  p_value
:  -
:  The p-value, not corrected for the number of rows. Only with *--before*.

# NOISE

## With several runs of each side

With *--before* and *--after*, pd-diff tests each row and the total with the
Mann-Whitney U test, as benchstat does. The test uses only how the runs rank against
each other, so a single outlier does not distort the result.

If nothing changed, the chance that pd-diff reports any real change for an event is
at most 5%. It divides that chance up by Holm's method: 3% goes to the total, and
the rest goes to the rows in proportion to their size.

Small rows therefore need more runs. Four runs of each side can show a change in the
total. A row with 5% of the samples needs seven, and more with *--children*. If the
runs vary a lot, you need more still.

pd-diff exits with status 3 if you gave too few runs, in either of these senses:

- The test could not detect any change at all with so few runs.
- A row grew past the limit of *--fail-above* or *--fail-shift* in every run, but
  there are too few runs to rule out chance.

## With one run of each side

pd-diff marks a change as noise if it is within two standard deviations of what
sampling alone would cause. If the sides have _n1_ and _n2_ samples, with mean
periods _p1_ and _p2_, the threshold is 2 \* sqrt((_n1_ + _n2_) \* _p1_ \* _p2_).

For example, 100 samples must grow to 131 to count as a real change, and 10,000 must
grow to 10,285. About one unchanged row in twenty exceeds the threshold by chance.

If every occurrence of a tracepoint was recorded, it has no sampling noise. With one
run of each side, pd-diff cannot account for the way that the program or the machine
varies from run to run.

# HOW THE SIDES ARE MATCHED

## Functions

By default, rows are matched by function name alone. You can therefore compare
programs that were rebuilt or renamed.

A function without a symbol is named by its address, such as 0x1300. An address is
comparable only within one build, so pd-diff matches such a function only if every
input has the same build-id for its binary. Totals do not hold build-ids. All such
functions that cannot be matched are counted in a single row, [unnamed]. With
*--children* they are left out.

## Events

Events are matched by name. If each side then has an unmatched event, and the two
differ only in modifiers or terms, pd-diff compares them and warns. An example is
cpu-clock and cpu-clock:u.

pd-diff warns about an event that only one side has. If the sides have no event in
common, it exits with status 3.

## Call stacks

If only one side has call stacks, every caller looks as if it had appeared or
disappeared. With *--children*, pd-diff then exits with status 3 if any key varies
from frame to frame, as *symbol* and *dso* do. With the key *stack* or *parent*, and
without *--children*, it only warns.

# EXIT STATUS

0 on success, 1 on failure, 2 for a usage error, and 3 if the result is incomplete.
See *pd*(7) for details.

The status is 4 if the limit of *--fail-above* or *--fail-shift* was exceeded, and
none of 1, 2 and 3 applies. With either option, the status is 3 if there is no event
to compare. An event that was recorded on the after side but has no samples there
counts as having shrunk to zero, so it passes.

# EXAMPLES

Fail a CI job if the new build is more than 5% slower, using ten runs of each build:

```
for run in {1..10}; do
	pd-record -o old$run.data -- ./old/job
	pd-record -o new$run.data -- ./new/job
done
pd-diff --fail-above 5 --before=old{1..10}.data --after=new{1..10}.data
```

Compare two servers that ran for the same time, and completed 81000 and 143000
transactions:

```
pd-diff --per 81000,143000 old.data new.data
```

List only the changes that exceed the noise:

```
pd-diff --format json old.data new.data | jq 'select(.noise | not)'
```

Draw a differential flame graph:

```
pd-diff --format folded old.data new.data | pd-flame > change.svg
```

# SEE ALSO

*pd*(7), *pd-fields*(7), *pd-hist*(1), *pd-flame*(1)
