#include "view/view.h"

#include "base/escape.h"
#include "model/event.h"
#include "view/table.h"

#include <inttypes.h>
#include <math.h>

#define TABLE_FIGURES(interval) "Change\tRelative\t" interval "Before\tAfter\tShift\tNote"
#define FIGURES                                                                                    \
	"before_overhead\tafter_overhead\toverhead_change\tbefore_samples\tafter_samples\t"        \
	"before_period\tafter_period\tperiod_change\trelative_change\tnoise"
#define FIGURES_OF_RUNS FIGURES "\tchange_low\tchange_high\tp_value"

enum {
	SIGNIFICANT_DIGITS = 6,
	MOST_DECIMALS = 18,
};

struct writing {
	const struct pd_comparison *comparison;
	bool is_table, shows_times;
	pd_name event;
	struct pd_change total;
};

/* Never "-0.00". */
static double tidied(double percent)
{
	return fabs(percent) < 0.005 ? 0 : percent;
}

static double relative(pd_number change, pd_number before)
{
	return tidied(pd_share(change, before));
}

/* A whole number of periods or, for each unit of work, as many decimals as it takes. */
static void put_amount(struct pd_buf *out, const struct writing *writing, pd_number amount,
		       bool with_plus)
{
	pd_number size = fabsl(amount) / writing->comparison->work;
	int decimals = 0;

	if (!writing->comparison->options->work.count)
		size = pd_whole_period(size);
	if (size > 0 && size != rintl(size))
		decimals = PD_MIN(PD_MAX(SIGNIFICANT_DIGITS - 1 - (int)floorl(log10l(size)), 0),
				  MOST_DECIMALS);
	pd_put_string(out, size == 0 ? "" : amount < 0 ? "-" : with_plus ? "+" : "");
	if (writing->shows_times)
		pd_put_duration(out, pd_whole_period(size));
	else
		pd_putf(out, "%.*Lf", decimals, size);
}

static void put_table_change(struct pd_buf *out, const struct writing *writing, uint32_t row,
			     struct pd_change change, const char *separator)
{
	put_amount(out, writing, change.after - change.before, true);
	pd_put_string(out, separator);
	if (change.after > 0 && change.before <= 0)
		pd_put_string(out, "new");
	else
		pd_putf(out, "%+.2f%%", relative(change.after - change.before, change.before));
	if (!writing->comparison->options->by_runs)
		return;
	struct pd_spread spread = pd_spread_of(writing->comparison, writing->event, row);

	pd_put_string(out, separator);
	if (spread.has_interval && change.before > 0)
		pd_putf(out, "%+.1f%%..%+.1f%%", relative(spread.low, change.before),
			relative(spread.high, change.before));
	else
		pd_put_string(out, row == PD_TOTAL_ROW ? "no interval" : "-");
}

static void put_cell(struct pd_buf *out, const struct writing *writing, bool is_known,
		     pd_number amount)
{
	pd_put_string(out, is_known ? "\t" : "\t-");
	if (is_known)
		put_amount(out, writing, amount, false);
}

static void put_exact_change(struct pd_buf *out, const struct writing *writing, uint32_t row,
			     struct pd_change change)
{
	pd_putf(out, "%" PRIu64 "\t%" PRIu64, change.before_samples, change.after_samples);
	put_cell(out, writing, true, change.before);
	put_cell(out, writing, true, change.after);
	put_cell(out, writing, true, change.after - change.before);
	if (change.before > 0)
		pd_putf(out, "\t%.2f", relative(change.after - change.before, change.before));
	else
		pd_put_string(out, "\t-");
	pd_put_string(out, change.significance == PD_IS_REAL ? "\tfalse" : "\ttrue");
	if (!writing->comparison->options->by_runs)
		return;
	struct pd_spread spread = pd_spread_of(writing->comparison, writing->event, row);

	put_cell(out, writing, spread.has_interval, spread.low);
	put_cell(out, writing, spread.has_interval, spread.high);
	pd_putf(out, "\t%.3g", spread.p_value);
}

static enum pd_colour put_figures(void *context, uint32_t row, struct pd_buf *out)
{
	const struct writing *writing = context;
	struct pd_change change = pd_compare(writing->comparison, writing->event, row);
	double before = pd_share(change.before, writing->total.before);
	double after = pd_share(change.after, writing->total.after);
	bool is_real = change.significance == PD_IS_REAL;

	if (writing->is_table) {
		put_table_change(out, writing, row, change, "\t");
		pd_putf(out, "\t%.2f%%\t%.2f%%\t%+.2f\t%s", before, after, tidied(after - before),
			is_real ? "" : "noise");
	} else {
		pd_putf(out, "%.2f\t%.2f\t%.2f\t", before, after, tidied(after - before));
		put_exact_change(out, writing, row, change);
	}
	return !is_real || change.after == change.before ? PD_NO_COLOUR
	       : change.after > change.before            ? PD_RED
							 : PD_GREEN;
}

/* As it was recorded, and not scaled. */
static void put_side(struct pd_buf *out, const struct writing *writing, bool is_after)
{
	const struct pd_diff *diff = writing->comparison->diff;
	const struct pd_diff_run *runs = diff->runs.items + (is_after ? diff->before_count : 0);
	size_t count = is_after ? diff->runs.count - diff->before_count : diff->before_count;
	const struct pd_profile *side = runs->profile;
	pd_name event = pd_diff_event(runs, writing->event)->name;
	pd_number *periods = writing->comparison->values;

	for (size_t i = 0; i < count; i++)
		periods[i] = pd_diff_event(&runs[i], writing->event)->counted.period;
	pd_putf(out, "# %s %" PRIu64 " samples of event '%s', %s%s ",
		is_after ? "After: " : "Before:",
		is_after ? writing->total.after_samples : writing->total.before_samples,
		pd_name_field(side->keys->names, event).bytes, count > 1 ? "median " : "",
		pd_profile_measure(side, event));
	pd_put_period(out, pd_profile_unit(side, event),
		      pd_whole_period(pd_sort_to_median(periods, count)));
	pd_put_string(out, ", in ");
	if (count > 1)
		pd_putf(out, "%zu runs", count);
	else
		pd_put_escaped(out, pd_text_of(side->input_name), PD_ESCAPE_FIELD);
	pd_put_char(out, '\n');
}

static void put_heading(struct pd_buf *out, const struct writing *writing)
{
	const struct pd_comparison_options *options = writing->comparison->options;

	put_side(out, writing, false);
	put_side(out, writing, true);
	if (options->normalizes) {
		pd_put_string(out, "# Shares are compared: all is scaled to the total before\n");
		return;
	}
	pd_put_string(out, options->work.count ? "# Change for each unit of work: " : "# Change: ");
	put_table_change(out, writing, PD_TOTAL_ROW, writing->total, ", ");
	pd_put_string(out, writing->total.significance == PD_IS_REAL ? "\n" : ", within noise\n");
}

static bool write_table(const struct pd_comparison *comparison, enum pd_report_format format,
			struct pd_output *output)
{
	const struct pd_ranking *ranking = &comparison->diff->ranking;
	bool by_runs = comparison->options->by_runs;
	struct writing writing = { comparison, .is_table = format == PD_AS_TABLE };
	PD_LOCAL(pd_table) table = { .output = output,
				     .format = format,
				     .profile = pd_diff_rows(comparison->diff),
				     .figure_names = !writing.is_table
							     ? by_runs ? FIGURES_OF_RUNS : FIGURES
						     : by_runs ? TABLE_FIGURES("Interval\t")
							       : TABLE_FIGURES(""),
				     .put_figures = put_figures,
				     .context = &writing };

	pd_table_start(&table);
	PD_EACH (section, ranking->sections) {
		writing.event = section->event;
		writing.total = pd_compare(comparison, section->event, PD_TOTAL_ROW);
		writing.shows_times = writing.is_table && output->is_terminal &&
				      pd_text_is(pd_profile_unit(table.profile, section->event),
						 PD_UNIT_NANOSECONDS);
		if (writing.is_table) {
			pd_put_repeated(&output->buf, '\n', section > ranking->sections.items);
			put_heading(&output->buf, &writing);
		}
		if (!pd_table_put(&table, section))
			return false;
	}
	return true;
}

static bool write_folded(const struct pd_comparison *comparison, struct pd_output *output)
{
	const struct pd_profile *rows = pd_diff_rows(comparison->diff);
	PD_AUTO_FREE uint64_t *pairs = pd_alloc(rows->self.count + 1, 2 * sizeof(*pairs));

	PD_EACH (section, comparison->diff->ranking.sections)
		for (const struct pd_rank *rank = section->ranks;
		     rank < section->ranks + section->count; rank++)
			pd_sum_runs(comparison, section->event, rank->row,
				    &pairs[2 * (size_t)rank->row]);
	return pd_write_folded(rows, &comparison->diff->ranking, pairs, output);
}

bool pd_write_diff(struct pd_diff *diff, const struct pd_comparison *comparison,
		   const struct pd_view *view, struct pd_output *output)
{
	bool has_unknown_key = true;

	PD_EACH (run, diff->runs)
		has_unknown_key &= pd_has_unknown_key(run->profile);
	if (has_unknown_key)
		return true;
	PD_EACH (section, diff->ranking.sections) {
		struct pd_change total = pd_compare(comparison, section->event, PD_TOTAL_ROW);

		for (size_t i = 0; i < section->count; i++) {
			struct pd_change change =
				pd_compare(comparison, section->event, section->ranks[i].row);

			section->ranks[i].weight =
				pd_whole_period(fabsl(change.after - change.before));
		}
		pd_view_arrange(view, section,
				pd_whole_period(total.before > 0 ? total.before : total.after));
	}
	return view->format == PD_AS_FOLDED ? write_folded(comparison, output)
					    : write_table(comparison, view->format, output);
}
