/* What a comparison says besides its rows: its doubts, and the growth that fails a gate. */
#include "profile/diff/comparison.h"

#include <inttypes.h>
#include <math.h>

#define MUCH_LONGER 1.5

static struct pd_diag *diag_of(const struct pd_comparison *comparison)
{
	return pd_diff_rows(comparison->diff)->keys->diag;
}

static const char *text_of(const struct pd_comparison *comparison, pd_name name)
{
	return pd_name_text(pd_diff_rows(comparison->diff)->keys->names, name).bytes;
}

static void say_few_samples(const struct pd_comparison *comparison)
{
	pd_number samples[2] = { 0 };

	PD_EACH (section, comparison->diff->ranking.sections) {
		struct pd_change total = pd_compare(comparison, section->event, PD_TOTAL_ROW);

		samples[0] += total.before_samples;
		samples[1] += total.after_samples;
	}
	for (size_t side = 0; side < PD_COUNT(samples); side++)
		if (samples[side] < comparison->options->least_samples)
			pd_say(diag_of(comparison), PD_LOSS,
			       "the %s side has %.0Lf samples, fewer than --min-samples "
			       "%" PRIu64 "; record for longer, or more often",
			       side ? "after" : "before", samples[side],
			       comparison->options->least_samples);
}

/* How many times as long the side after is, by the times of its samples. 1 if it has none. */
static double stretch_of(const struct pd_comparison *comparison)
{
	const struct pd_diff *diff = comparison->diff;

	for (size_t i = 0; i < diff->runs.count; i++)
		comparison->values[i] = pd_time_range_length(diff->runs.items[i].times);
	pd_number before = pd_sort_to_median(comparison->values, diff->before_count);
	pd_number after = pd_sort_to_median(comparison->values + diff->before_count,
					    diff->runs.count - diff->before_count);

	return before > 0 && after > 0 ? (double)(after / before) : 1;
}

static void say_few_runs(const struct pd_comparison *comparison, const char *option)
{
	PD_EACH (section, comparison->diff->ranking.sections)
		if (comparison->options->by_runs &&
		    !comparison->events.items[section->event].has_enough_runs) {
			pd_say(diag_of(comparison), PD_LOSS,
			       "%s%s%zu and %zu runs are too few to tell any change in %s from "
			       "chance; give at least %s runs on each side, and ten to test "
			       "single rows",
			       option, *option ? ": " : "", comparison->test.before_count,
			       comparison->test.after_count, text_of(comparison, section->event),
			       comparison->options->normalizes ? "five" : "four");
			return;
		}
}

void pd_say_doubts(const struct pd_comparison *comparison, bool minds_length)
{
	say_few_samples(comparison);
	say_few_runs(comparison, "");
	if (!minds_length || comparison->options->normalizes || comparison->options->work.count)
		return;
	double stretch = stretch_of(comparison);

	if (fmax(stretch, 1 / stretch) >= MUCH_LONGER)
		pd_say(diag_of(comparison), PD_WARNING,
		       "the %s side is %.1f times as long as the other; if they did different "
		       "amounts of work, give the amounts with --per BEFORE,AFTER, or compare "
		       "shares with --normalize",
		       stretch > 1 ? "after" : "before", fmax(stretch, 1 / stretch));
}

struct growth {
	double percent;
	uint32_t row;
};

/* Keeps the largest growth of each significance. */
static void weigh_growth(const struct pd_comparison *comparison, pd_name event, uint32_t row,
			 pd_number whole, struct growth *largest)
{
	struct pd_change change = pd_compare(comparison, event, row);
	double percent = whole > 0 ? pd_share(change.after - change.before, whole) : INFINITY;

	if (change.after > change.before && percent > largest[change.significance].percent)
		largest[change.significance] = (struct growth){ percent, row };
}

static void put_growth(struct pd_buf *out, const struct pd_comparison *comparison,
		       struct growth growth)
{
	const struct pd_profile *profile = pd_diff_rows(comparison->diff);

	if (growth.row != PD_TOTAL_ROW && profile->keys->list.count) {
		struct pd_run row = pd_run_at(&profile->rows, growth.row);

		pd_put_stack(out, profile->keys->names,
			     (struct pd_run){ row.names + 1, row.count - 1 });
	} else {
		pd_put_string(out, "the total");
	}
	if (isinf(growth.percent))
		pd_put_string(out, " grew from nothing");
	else if (comparison->options->normalizes)
		pd_putf(out, " grew by %.2f percentage points", growth.percent);
	else
		pd_putf(out, " grew by %.2f%% of the total before", growth.percent);
}

static bool event_exceeds(const struct pd_comparison *comparison,
			  const struct pd_event_rows *section, const char *option, double percent)
{
	pd_number whole = pd_compare(comparison, section->event, PD_TOTAL_ROW).before;
	struct growth largest[PD_NEEDS_MORE_RUNS + 1] = { 0 };
	PD_LOCAL(pd_buf) what = { 0 };

	for (size_t i = 0; i < section->count; i++)
		weigh_growth(comparison, section->event, section->ranks[i].row, whole, largest);
	weigh_growth(comparison, section->event, PD_TOTAL_ROW, whole, largest);
	enum pd_significance worst = largest[PD_IS_REAL].percent > percent ? PD_IS_REAL
				     : largest[PD_NEEDS_MORE_RUNS].percent > percent
					     ? PD_NEEDS_MORE_RUNS
					     : PD_IS_NOISE;

	if (largest[worst].percent <= percent)
		return false;
	put_growth(&what, comparison, largest[worst]);
	pd_say(diag_of(comparison), worst == PD_NEEDS_MORE_RUNS ? PD_LOSS : PD_WARNING,
	       "%s: %s: %s%s", option, text_of(comparison, section->event), pd_buf_string(&what),
	       worst == PD_IS_REAL ? ""
	       : worst == PD_NEEDS_MORE_RUNS
		       ? " in every run, but the runs are too few to tell that from chance"
	       : comparison->options->by_runs
		       ? ", but that is within the spread between runs; give more runs to tell"
		       : ", but that is within sampling noise; record more samples to tell");
	return worst == PD_IS_REAL;
}

bool pd_comparison_exceeds(const struct pd_comparison *comparison, const char *option,
			   double percent)
{
	bool exceeds = false;

	if (!comparison->diff->ranking.sections.count)
		pd_say(diag_of(comparison), PD_LOSS, "%s: there is nothing to compare", option);
	if (comparison->options->normalizes && !pd_diff_rows(comparison->diff)->keys->list.count)
		pd_say(diag_of(comparison), PD_LOSS,
		       "%s: the total's share is always 100%%, so this could never fail; give -s a key",
		       option);
	if (!diag_of(comparison)->partial)
		say_few_runs(comparison, option);
	PD_EACH (section, comparison->diff->ranking.sections)
		exceeds |= event_exceeds(comparison, section, option, percent);
	return exceeds;
}
