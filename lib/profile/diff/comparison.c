#include "profile/diff/comparison.h"

#include "model/event.h"

#include <math.h>

#define NOISE_DEVIATIONS 2
/* The chance that any of an event's rows, or its total, is wrongly called real. */
#define FALSE_ALARMS 0.05
/* The total's part of that chance: just enough for four runs a side to show something. */
#define TOTALS_PART 0.6

static struct pd_tally tally_in(const struct pd_diff_run *run, pd_name event, uint32_t row)
{
	return row == PD_TOTAL_ROW ? pd_diff_event(run, event)->counted : run->weights.items[row];
}

static struct pd_compared_event *compared(const struct pd_comparison *comparison, pd_name event)
{
	return &comparison->events.items[event];
}

/* Leaves each side's values in `values`, sorted. */
static struct pd_change measure(const struct pd_comparison *comparison, pd_name event, uint32_t row)
{
	const struct pd_diff *diff = comparison->diff;
	struct pd_change change = { 0 };

	for (size_t i = 0; i < diff->runs.count; i++) {
		struct pd_tally tally = tally_in(&diff->runs.items[i], event, row);
		uint64_t *samples =
			i < diff->before_count ? &change.before_samples : &change.after_samples;

		comparison->values[i] = tally.period * compared(comparison, event)->scales[i];
		*samples += PD_MIN(tally.samples, UINT64_MAX - *samples);
		/*
		 * Scaling leaves errors in the last digits, which must not tell equal runs apart.
		 */
		if (compared(comparison, event)->scales[i] != 1)
			comparison->values[i] = (double)comparison->values[i];
	}
	change.before = pd_sort_to_median(comparison->values, diff->before_count);
	change.after = pd_sort_to_median(comparison->values + diff->before_count,
					 diff->runs.count - diff->before_count);
	return change;
}

static pd_number work_of(const struct pd_comparison *comparison, size_t run)
{
	const struct pd_comparison_options *options = comparison->options;
	size_t before_count = comparison->diff->before_count;

	if (!options->work.count)
		return 1;
	return run < before_count
		       ? options->work.items[run % options->work.count].before
		       : options->work.items[(run - before_count) % options->work.count].after;
}

static void scale_runs(struct pd_comparison *comparison, pd_name event)
{
	const struct pd_diff *diff = comparison->diff;
	pd_number *scales = pd_alloc(diff->runs.count, sizeof(*scales));

	PD_SLOT(comparison->events, event)->scales = scales;
	for (size_t i = 0; i < diff->runs.count; i++)
		scales[i] = comparison->work / work_of(comparison, i);
	pd_number whole = measure(comparison, event, PD_TOTAL_ROW).before;

	for (size_t i = 0; comparison->options->normalizes && whole > 0 && i < diff->runs.count;
	     i++) {
		uint64_t total = tally_in(&diff->runs.items[i], event, PD_TOTAL_ROW).period;

		scales[i] = total ? whole / total : 1;
	}
}

/* What one sample of a side weighs, going by the row, else its total, else the other side's. */
static double mean_period(struct pd_change change, struct pd_change total, bool is_after)
{
	const pd_number periods[] = { is_after ? change.after : change.before,
				      is_after ? total.after : total.before,
				      total.before + total.after };
	const uint64_t samples[] = { is_after ? change.after_samples : change.before_samples,
				     is_after ? total.after_samples : total.before_samples,
				     total.before_samples | total.after_samples };

	for (size_t i = 0; i < PD_COUNT(samples); i++)
		if (samples[i])
			return (double)periods[i] / (double)samples[i];
	return 0;
}

/*
 * If nothing changed, the two numbers of samples are Poisson counts of one true period. With that
 * period estimated from both, the difference has a variance of their sum times both weights.
 */
static bool is_sampling_noise(const struct pd_comparison *comparison, pd_name event,
			      struct pd_change change)
{
	const struct pd_diff_run *runs = comparison->diff->runs.items;
	struct pd_change total = measure(comparison, event, PD_TOTAL_ROW);
	double variance = ((double)change.before_samples + (double)change.after_samples) *
			  mean_period(change, total, false) * mean_period(change, total, true);

	/* With the totals fixed, a row that has nearly all of them can hardly vary. */
	if (comparison->options->normalizes)
		variance *= fmax(
			0, 1 - pd_share(change.before + change.after, total.before + total.after) /
					   100);
	/* Every occurrence was recorded, so there was no sampling. */
	if (tally_in(&runs[0], event, PD_TOTAL_ROW).period == total.before_samples &&
	    tally_in(&runs[1], event, PD_TOTAL_ROW).period == total.after_samples &&
	    pd_event_is_tracepoint(pd_name_text(runs->profile->keys->names, event)))
		variance = 0;
	return (double)fabsl(change.after - change.before) <= NOISE_DEVIATIONS * sqrt(variance);
}

struct trial {
	uint32_t row;
	double p_value, part;
};

static int compare_trials(const void *first, const void *second)
{
	const struct trial *a = first, *b = second;

	return PD_ORDER(a->p_value * b->part, b->p_value * a->part);
}

static struct trial try_row(const struct pd_comparison *comparison, pd_name event, uint32_t row)
{
	struct trial trial = { .row = row, .part = 1e-9 };

	measure(comparison, event, row);
	trial.p_value = pd_p_value(&comparison->test, comparison->values);
	for (size_t i = 0; i < comparison->diff->runs.count; i++)
		trial.part += (double)comparison->values[i];
	return trial;
}

/*
 * Holm's correction, with weights: each row has a part of the chance of a false alarm by its size
 * over all runs, and those that are found real pass theirs on. So a thousand tiny rows do not keep
 * a large one from being found.
 */
static void judge_runs(struct pd_comparison *comparison, const struct pd_event_rows *section)
{
	struct pd_compared_event *event = compared(comparison, section->event);
	bool has_rows = pd_diff_rows(comparison->diff)->keys->list.count;
	double totals_part = !has_rows ? 1 : comparison->options->normalizes ? 0 : TOTALS_PART;
	double least = pd_least_p_value(&comparison->test), sizes = 0, left = 1;
	PD_VEC(struct trial) trials = { 0 };
	bool goes_on = true;

	for (size_t i = 0; has_rows && i < section->count; i++) {
		PD_PUSH(trials, try_row(comparison, section->event, section->ranks[i].row));
		sizes += trials.items[i].part;
	}
	PD_EACH (trial, trials)
		trial->part *= (1 - totals_part) / sizes;
	if (totals_part > 0) {
		PD_PUSH(trials, try_row(comparison, section->event, PD_TOTAL_ROW));
		trials.items[trials.count - 1].part = totals_part;
	}
	PD_SORT(trials, compare_trials);
	PD_EACH (trial, trials) {
		event->has_enough_runs |= least <= FALSE_ALARMS * trial->part;
		goes_on &= trial->p_value * left <= FALSE_ALARMS * trial->part;
		left -= goes_on ? trial->part : 0;
		enum pd_significance significance = goes_on                   ? PD_IS_REAL
						    : trial->p_value <= least ? PD_NEEDS_MORE_RUNS
									      : PD_IS_NOISE;

		if (trial->row == PD_TOTAL_ROW)
			event->significance = significance;
		else
			comparison->significances.items[trial->row] = significance;
	}
	if (!has_rows && section->count)
		comparison->significances.items[section->ranks->row] = event->significance;
	free(trials.items);
}

struct pd_comparison *pd_comparison_new(const struct pd_diff *diff,
					const struct pd_comparison_options *options)
{
	struct pd_comparison *comparison = PD_NEW(pd_comparison);

	comparison->diff = diff;
	comparison->options = options;
	comparison->test =
		pd_rank_test_of(diff->before_count, diff->runs.count - diff->before_count);
	comparison->values = pd_alloc(diff->runs.count, sizeof(*comparison->values));
	for (size_t i = 0; i < diff->before_count; i++)
		comparison->values[i] = work_of(comparison, i);
	comparison->work = pd_sort_to_median(comparison->values, diff->before_count);
	PD_SLOT(comparison->significances, pd_diff_rows(diff)->self.count);
	PD_EACH (section, diff->ranking.sections) {
		scale_runs(comparison, section->event);
		if (options->by_runs)
			judge_runs(comparison, section);
	}
	return comparison;
}

void pd_comparison_free(struct pd_comparison *comparison)
{
	PD_EACH (event, comparison->events)
		free(event->scales);
	free(comparison->events.items);
	free(comparison->significances.items);
	free(comparison->values);
	pd_rank_test_release(&comparison->test);
	free(comparison);
}

struct pd_change pd_compare(const struct pd_comparison *comparison, pd_name event, uint32_t row)
{
	struct pd_change change = measure(comparison, event, row);

	if (!comparison->options->by_runs)
		change.significance =
			is_sampling_noise(comparison, event, change) ? PD_IS_NOISE : PD_IS_REAL;
	else
		change.significance = row == PD_TOTAL_ROW
					      ? compared(comparison, event)->significance
					      : comparison->significances.items[row];
	return change;
}

struct pd_spread pd_spread_of(const struct pd_comparison *comparison, pd_name event, uint32_t row)
{
	struct pd_spread spread = { .p_value = try_row(comparison, event, row).p_value };

	spread.has_interval = pd_change_interval(&comparison->test, comparison->values, &spread.low,
						 &spread.high);
	return spread;
}

void pd_sum_runs(const struct pd_comparison *comparison, pd_name event, uint32_t row,
		 uint64_t pair[2])
{
	const struct pd_diff *diff = comparison->diff;
	pd_number sums[2] = { 0 };

	measure(comparison, event, row);
	for (size_t i = 0; i < diff->runs.count; i++)
		sums[i >= diff->before_count] += comparison->values[i];
	pair[0] = pd_whole_period(sums[0]);
	pair[1] = pd_whole_period(sums[1] * diff->before_count /
				  (diff->runs.count - diff->before_count));
}
