#include "view/view.h"

#include "view/table.h"
#include "view/trees.h"

#include <inttypes.h>

#define LATENCY_FIGURES "latency\toverhead\tsamples\tperiod\tlatency_period"

struct report {
	struct pd_table table;
	struct pd_trees *trees;
	uint64_t whole; /* of the event being written */
};

static void report_release(struct report *report)
{
	pd_table_release(&report->table);
	pd_trees_cleanup(&report->trees);
}

static const char *figure_names(const struct pd_profile *profile, enum pd_report_format format)
{
	if (profile->with_plain_periods && format == PD_AS_TABLE)
		return profile->with_children ? "Children\tLatency\tOverhead\tSamples"
					      : "Latency\tOverhead\tSamples";
	if (profile->with_plain_periods)
		return profile->with_children ? LATENCY_FIGURES
			       "\tchildren_latency\tchildren_latency_period"
					      : LATENCY_FIGURES;
	if (format == PD_AS_TABLE)
		return profile->with_children ? "Children\tSelf\tSamples" : "Overhead\tSamples";
	return profile->with_children
		       ? "overhead\tsamples\tperiod\tchildren_overhead\tchildren_period"
		       : "overhead\tsamples\tperiod";
}

/* The count of samples, amid what the row would show without --latency if it was asked for. */
static void put_samples(const struct report *report, uint32_t row, struct pd_buf *out)
{
	const struct pd_profile *profile = report->table.profile;
	uint64_t samples = profile->self.items[row].samples;
	bool is_table = report->table.format == PD_AS_TABLE;

	if (!profile->with_plain_periods)
		return pd_put_decimal(out, samples);
	const struct pd_event_total *event =
		pd_profile_event(profile, pd_run_at(&profile->rows, row).names[0]);
	uint64_t period = profile->plain_periods.items[row];
	double share = pd_percent(period, event->plain_period);

	if (event->lacks_plain_periods)
		pd_putf(out, "-\t%" PRIu64 "%s", samples, is_table ? "" : "\t-");
	else if (is_table)
		pd_putf(out, "%.2f%%\t%" PRIu64, share, samples);
	else
		pd_putf(out, "%.2f\t%" PRIu64 "\t%" PRIu64, share, samples, period);
}

/* As "%.2f" and then `after`, but printf takes as long as all the rest of a row. */
static void put_share(struct pd_buf *out, double share, const char *after)
{
	double hundredths = share * 100 + 0.5;
	uint64_t whole = hundredths < 1e9 ? (uint64_t)hundredths : 0;
	double fraction = hundredths - (double)whole;

	if (fraction < 1e-6 || fraction > 1 - 1e-6)
		return pd_putf(out, "%.2f%s", share, after);
	pd_put_decimal(out, whole / 100);
	pd_put(out, (char[]){ '.', (char)('0' + whole / 10 % 10), (char)('0' + whole % 10) }, 3);
	pd_put_string(out, after);
}

static enum pd_colour put_figures(void *context, uint32_t row, struct pd_buf *out)
{
	const struct report *report = context;
	const struct pd_profile *profile = report->table.profile;
	struct pd_tally self = profile->self.items[row], weight = pd_profile_weight(profile, row);
	double own_share = pd_percent(self.period, report->whole);
	double share = pd_percent(weight.period, report->whole);

	if (report->table.format == PD_AS_TABLE) {
		if (profile->with_children)
			put_share(out, share, "%\t");
		put_share(out, own_share, "%\t");
		put_samples(report, row, out);
	} else {
		put_share(out, own_share, "\t");
		put_samples(report, row, out);
		pd_putf(out, "\t%" PRIu64, self.period);
		if (profile->with_children)
			pd_putf(out, "\t%.2f\t%" PRIu64, share, weight.period);
	}
	return pd_colour_of_share(share);
}

static void put_tree(void *context, uint32_t row)
{
	struct report *report = context;

	pd_trees_put(report->trees, row, &report->table.output->buf);
}

static void put_heading(const struct report *report, const struct pd_view *view, pd_name name)
{
	const struct pd_event_total *event = pd_profile_event(report->table.profile, name);
	struct pd_text text = pd_name_field(report->table.profile->keys->names, name);
	struct pd_buf *out = &report->table.output->buf;

	pd_putf(out, "# Samples: %" PRIu64 " of event '%.*s'\n# Total %s: ", event->counted.samples,
		PD_TEXT_ARGS(text), pd_profile_measure(report->table.profile, name));
	pd_put_period(out, pd_profile_unit(report->table.profile, name), event->counted.period);
	pd_put_char(out, '\n');
	if (event->dropped.samples && event->weight)
		pd_putf(out, "# Filtered out: %" PRIu64 " samples\n", event->dropped.samples);
	else if (event->dropped.samples)
		pd_putf(out, "# Filtered out: %" PRIu64 " samples, %.2f%% of the period (%s)\n",
			event->dropped.samples,
			pd_percent(event->dropped.period,
				   event->dropped.period + event->counted.period),
			view->is_absolute ? "shares are of all" : "shares are of the rest");
	if (report->trees)
		pd_trees_put_heading(report->trees, out);
}

static bool write_table(struct pd_profile *profile, const struct pd_view *view,
			const struct pd_ranking *ranking, struct pd_output *output)
{
	PD_LOCAL(report) report = {
		.table = { .output = output,
			   .format = view->format,
			   .profile = profile,
			   .figure_names = figure_names(profile, view->format),
			   .put_figures = put_figures,
			   .put_below = profile->with_traces ? put_tree : NULL,
			   .context = &report,
			   .crew = profile->crew },
		.trees = profile->with_traces
				 ? pd_trees_new(profile, view, ranking, pd_terminal_of(output))
				 : NULL,
	};

	pd_table_start(&report.table);
	PD_EACH (section, ranking->sections) {
		report.whole = pd_view_whole(view, profile, section->event);
		if (view->format == PD_AS_TABLE) {
			pd_put_repeated(&output->buf, '\n', section > ranking->sections.items);
			put_heading(&report, view, section->event);
		}
		if (!pd_table_put(&report.table, section))
			return false;
	}
	return true;
}

bool pd_write_report(struct pd_profile *profile, const struct pd_view *view,
		     struct pd_output *output)
{
	/* Totals are kept for later, and lose nothing by a key that this input lacks. */
	if (view->format != PD_AS_LINES && pd_has_unknown_key(profile))
		return true;
	PD_LOCAL(pd_ranking) ranking = pd_rank_by_keys(profile, pd_view_key_order(view));

	if (view->format != PD_AS_FOLDED || view->top || view->has_percent_limit)
		PD_EACH (rank, ranking.ranks)
			rank->weight = pd_profile_weight(profile, rank->row).period;
	PD_EACH (section, ranking.sections)
		pd_view_arrange(view, section, pd_view_whole(view, profile, section->event));
	if (view->format == PD_AS_FOLDED)
		return pd_write_folded(profile, &ranking, NULL, output);
	if (view->format == PD_AS_LINES)
		return pd_write_totals(profile, &ranking, output);
	pd_ranking_lead_with(&ranking, pd_default_event(profile));
	return write_table(profile, view, &ranking, output);
}
